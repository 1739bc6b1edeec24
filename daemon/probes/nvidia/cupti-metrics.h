/* SPDX-License-Identifier: MIT */
/* CUPTI's metrics as counters: the listed ones, and any other by its own name. */
#pragma once

#include "daemon/probes/probe.h"

#define METRIC_PREFIX "nvidia.raw."
#define METRIC_SHORTEST_PERIOD_NS (100 * NS_PER_US)

/* A channel's data. */
struct metric {
	const char *names[2]; /* CUPTI's; the second is for chips that lack the first */
	bool is_inexact; /* combining its samples only approximates a longer interval's value */
};

/* Its name on that chip, or NULL if the chip cannot sample it. */
const char *metric_name_on(const struct metric *metric, const char *chip);

/* Adds the block, and those listed counters that the chip has: all of them if `chip` is NULL. */
void metrics_announce(struct feed *feed, struct lane *lane, const char *chip);

/* The texts of a resolved counter. */
struct resolved_metric {
	struct metric metric;
	char name[NAME_SIZE], description[TEXT_SIZE];
};

/*
 * Describes the feed's `ordinal`th unlisted counter. On failure, returns a negative errno with the
 * reason in ret->description. Either way, `ret` points into `storage`.
 */
int metric_resolve(const char *chip, const char *name, uint32_t ordinal,
		   struct resolved_metric *storage, struct counter_info *ret);
