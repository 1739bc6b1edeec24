/* SPDX-License-Identifier: MIT */
#pragma once

#include "client/client.h"

enum session_state {
	SESSION_OPENING,
	SESSION_RUNNING,
	SESSION_RESTORING, /* the daemon went away, and no other has granted it yet */
	SESSION_ENDED,
};

struct gpuc_session {
	struct gpuc_client *client;
	struct list link;
	uint32_t id;
	enum session_state state;
	bool stopping;
	int result; /* of opening it */

	struct gpuc_request *request; /* with the granted device, to ask again after a restart */
	uint64_t period_ns;
	struct gpuc_list *counters; /* as first granted */
	struct gpuc_list *offered;  /* those of a grant that is under way */

	/* Where each counter is among the present daemon's values, which may differ, or -1. */
	int *positions;
	struct value *values;
};

struct gpuc_session *session_find(struct gpuc_client *client, uint32_t id);

/* These return 0, or a negative errno that should end the connection. */
int session_handle(struct gpuc_session *session, const struct message *message);
int session_restore(struct gpuc_session *session);

/* The connection has ended. With a refusal from the daemon, there is no point in trying again. */
void session_interrupt(struct gpuc_session *session, const struct message *refusal);
