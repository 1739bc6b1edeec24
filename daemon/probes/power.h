/* SPDX-License-Identifier: MIT */
/*
 * Lets a GPU sleep. Most drivers resume a GPU to read a sensor, and restart its autosuspend timer,
 * so it is not enough to leave a sleeping one alone: an idle one needs a rest from being read.
 */
#pragma once

#include "daemon/probes/probe.h"

struct power_guard {
	const char *device; /* its folder in sysfs */
	/* May touch the GPU. NULL where reading does not keep it awake, so no rest is needed. */
	bool (*is_idle)(void *data);
	void *data;

	/* The rest starts as zero. */
	struct file *status; /* asked before every read, so it is kept open */
	uint64_t checks;
	bool was_asleep, has_rested;
	uint64_t settled_ns, next_look_ns, idle_since_ns;
	struct interval rest;
};

/* Ask before each read. Returns ok, or the status to report in place of reading. */
enum gpuc_status power_guard_check(struct power_guard *guard, uint64_t now);
void power_guard_release(struct power_guard *guard);
