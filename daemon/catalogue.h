/* SPDX-License-Identifier: MIT */
/* The counters that one user can name. */
#pragma once

#include "protocol/message.h"

#define CATALOGUE_MAX 4096

struct core;
struct device;
struct user;

/* Its entries are borrowed, and last until the loop next runs. */
struct catalogue {
	const struct counter_info *counters[CATALOGUE_MAX];
	uint32_t count;
};

/*
 * What probes offer on the device, or on all if it is NULL, and what the user's own programs add:
 * their driver may differ from the one that the daemon sees. Another user's programs add nothing,
 * since they could say anything. A name comes once for each scope.
 */
void catalogue_fill(struct catalogue *catalogue, const struct core *core,
		    const struct device *device, const struct user *user);
