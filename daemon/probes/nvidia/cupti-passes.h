/* SPDX-License-Identifier: MIT */
/* The daemon's passes, merged into as few as the chip allows. */
#pragma once

#include "counters/rotation.h"
#include "daemon/probes/probe.h"

struct wanted {
	const char *metric; /* NULL if the chip lacks it */
	float weight;
};

struct passes {
	struct buffer lists;   /* of struct buffer of const char *: each pass's metrics */
	struct buffer weights; /* of float; they add up to 1 */
	struct rotation rotation;
};

/*
 * Replaces the passes. A metric is in every pass that has room for it, and a pass weighs as much as
 * the heaviest metric that opened or joined it first.
 */
void passes_pack(struct passes *passes, const char *chip, const struct wanted *wanted,
		 size_t count);
void passes_release(struct passes *passes);

/* The metrics to sample in a turn, or NULL if there are none. */
const struct buffer *passes_pick(struct passes *passes, uint64_t turn);

/* Its position in a list of metrics, or -1. */
int metrics_find(const struct buffer *metrics, const char *metric);
