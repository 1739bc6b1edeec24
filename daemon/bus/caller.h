/* SPDX-License-Identifier: MIT */
/* A connection to the bus that has jobs with us: who it is, and whether it keeps up. */
#pragma once

#include "daemon/bus/private.h"

struct bus_caller {
	struct bus *bus;
	struct list link;
	struct list jobs;
	unsigned job_count;

	sd_bus_slot *lookup; /* NULL once it is over */
	struct peer peer;
	bool is_known;

	sd_bus_slot *ping;
	size_t unconfirmed; /* bytes of signals that it may not have read yet */
	size_t pinged;      /* those of them that went before the ping */

	char name[];
};

struct bus_caller *bus_caller_find(struct bus *bus, const char *name);

/* Its jobs are submitted when the bus has named its user, and freed when it leaves. */
int bus_caller_new(struct bus *bus, const char *name, struct bus_caller **ret);
void bus_caller_free(struct bus_caller *caller);

void bus_caller_count_signal(struct bus_caller *caller, size_t size);
bool bus_caller_keeps_up(const struct bus_caller *caller);
