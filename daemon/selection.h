/* SPDX-License-Identifier: MIT */
/* Reads a list of counter names and globs, as a person types it. */
#pragma once

#include "protocol/message.h"

struct selector {
	struct core *core;
	const struct device *device; /* NULL for all */
	const struct user *user;
	bool privileged;
	bool for_frames;  /* of two counters of one name, take a frame's rather than the device's */
	bool for_regions; /* add per-region counters if the list has none */
};

/* Its entries are borrowed, and last until the loop next runs. */
struct selection {
	const struct counter_info *counters[SESSION_COUNTERS_MAX];
	uint32_t count;
	bool wants_privilege; /* something was left out or refused for want of it */
};

/*
 * An empty list means nothing for frames. For samples it means the sensors, or the counters of
 * frames on a device that has none. Returns 0, -EINPROGRESS while a probe is being asked for a
 * name, or another negative errno with the reason in `error`.
 */
int selection_make(const struct selector *selector, const char *list, struct selection *selection,
		   char error[TEXT_SIZE]);
