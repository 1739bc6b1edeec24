/* SPDX-License-Identifier: MIT */
/* A client has one event, which it fills again for each message. */
#pragma once

#include "client/regions.h"
#include "protocol/frame.h"

struct gpuc_usage {
	const struct usage_process *process;
	struct gpuc_values values; /* a part of the event's */
};

/* What is set afresh for each event. */
struct event_facts {
	enum gpuc_event_type type;
	struct gpuc_session *session;
	const char *device, *error;
	uint64_t time_ns, duration_ns, lost_count;
	size_t usage_count;
	struct gpuc_regions regions;
};

struct gpuc_event {
	struct event_facts facts;
	struct gpuc_frame frame; /* samples and usages keep their values in it too */
	struct {
		struct gpuc_usage *items;
		size_t capacity;
	} usages;
};

void event_release(struct gpuc_event *event);

/* The event points into the message's buffer. Returns 1 or -ENOMEM. */
int event_load(struct gpuc_event *event, struct gpuc_session *session,
	       const struct message *message);
