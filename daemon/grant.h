/* SPDX-License-Identifier: MIT */
/* Turns what a session asks for into what it gets: a device, counters and a period. */
#pragma once

#include "daemon/selection.h"

struct session;

struct grant {
	struct selection selection;
	const struct device *device; /* NULL for all */
	uint64_t period_ns, tick_ns;
	bool wants_privilege; /* with it, the session would get more */
};

/*
 * Changes nothing in the session. Returns 0, -EINPROGRESS while a probe is being asked for a name,
 * or another negative errno, with the reason in `error`. `wants_privilege` is set in every case.
 */
int grant_work_out(const struct session *session, struct grant *grant, char error[TEXT_SIZE]);
int grant_apply(struct session *session, const struct grant *grant);
