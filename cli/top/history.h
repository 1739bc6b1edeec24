/* SPDX-License-Identifier: MIT */
/* The latest points of a graph, in numbered slots of time. Empty when zeroed. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define HISTORY_LENGTH 512

struct history {
	float points[HISTORY_LENGTH];
	uint64_t end; /* the slot after the latest */
};

/* NaN where nothing was measured. */
static inline float history_get(const struct history *history, uint64_t slot)
{
	bool kept = slot < history->end && history->end - slot <= HISTORY_LENGTH;

	return kept ? history->points[slot % HISTORY_LENGTH] : NAN;
}

/* A slot keeps its highest number, so that a single slow frame stays visible. */
static inline void history_put(struct history *history, uint64_t slot, double number)
{
	if (slot + HISTORY_LENGTH < history->end)
		return;
	if (slot >= history->end + HISTORY_LENGTH)
		history->end = slot + 1 - HISTORY_LENGTH;
	while (history->end <= slot)
		history->points[history->end++ % HISTORY_LENGTH] = NAN;

	float *point = &history->points[slot % HISTORY_LENGTH];

	*point = fmaxf(*point, (float)number);
}
