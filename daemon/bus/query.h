/* SPDX-License-Identifier: MIT */
/* Methods that answer with one array, so that a single `busctl call` is enough. */
#pragma once

#include "daemon/bus/job.h"

struct query {
	struct message request;
	const struct encoding *encoding;

	/* Of a stream. A list is always whole. */
	uint32_t skip;
	uint32_t count;
	bool partial; /* when time is up, answer with what there is instead of an error */
};

/* Returns what a method handler returns. */
int query_start(struct bus *bus, sd_bus_message *call, const struct query *query,
		sd_bus_error *error);
