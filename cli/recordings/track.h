/* SPDX-License-Identifier: MIT */
/* A quantity along a run. Neighbours merge as it grows, keeping their mean and their peak. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TRACK_POINTS_MAX 2048

struct point {
	double sum;
	float max;
	uint32_t count;
};

/* Empty when zeroed. */
struct track {
	struct point *points;
	size_t capacity;
	unsigned shift; /* a point covers 1 << shift positions */
};

/* Where a number belongs. */
struct place {
	uint64_t position; /* of its frame or sample, from 0 */
	size_t limit;      /* on the track's points */
};

void track_release(struct track *track);

/* NaN is left out. */
void track_add(struct track *track, struct place place, double number);

/* Makes `length` positions fit in `limit` points, and returns how many they take. */
size_t track_fit(struct track *track, uint64_t length, size_t limit);

/* NaN where nothing was measured. */
double track_mean(const struct track *track, size_t index);
double track_max(const struct track *track, size_t index);

double track_sum(const struct track *track, size_t index);
uint32_t track_count(const struct track *track, size_t index);
