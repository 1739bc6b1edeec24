/* SPDX-License-Identifier: MIT */
/* Puts a feed's bindings to the scheduler, which knows only events, blocks and users. */
#pragma once

#include "daemon/feed.h"
#include "daemon/scheduler.h"

/* Zero is empty. */
struct passes {
	struct schedule schedule;
	uint32_t *counter_events; /* the event of each counter of the feed that has a block */
};

/* Also notes which of the feed's derived counters span passes. Release it even on failure. */
int passes_make(struct feed *feed, struct passes *passes);
void passes_release(struct passes *passes);

bool passes_count_counter(const struct passes *passes, uint32_t pass, uint32_t counter);
