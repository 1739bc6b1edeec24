/* SPDX-License-Identifier: MIT */
/* Which pass to measure next, when one pass cannot hold every counter. */
#pragma once

#include <stdint.h>

/* A pass of weight W comes up in any run of this many turns, divided by W and rounded up. */
#define ROTATION_LONGEST_GAP 2.5

/* Zero is at its start. */
struct rotation {
	double *accounts; /* the turns that each pass is owed in each phase, and has waited */
	uint64_t turn;
	uint32_t pass; /* of that turn */
};

/*
 * The pass for a turn, such as a frame's index. Turns may be skipped, and the last may be asked for
 * again. Each pass gets its weight's share of the turns that are asked for, and of every second,
 * third or Nth among them, so a periodic workload does not bias estimates.
 *
 * `count` is at least 1, and the weights add up to 1. Before they change, reset the rotation.
 */
uint32_t rotation_pick(struct rotation *rotation, uint64_t turn, const float *weights,
		       uint32_t count);

/* Also frees its memory. */
void rotation_reset(struct rotation *rotation);
