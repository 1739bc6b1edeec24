/* SPDX-License-Identifier: MIT */
#include "cli/recordings/track.h"

#include <math.h>

#include "cli/base/memory.h"
#include "protocol/util.h"

void track_release(struct track *track)
{
	free(track->points);
}

static void merge(struct point *into, struct point from)
{
	if (from.count == 0)
		return;
	into->max = into->count ? MAX(into->max, from.max) : from.max;
	into->sum += from.sum;
	into->count += from.count;
}

size_t track_fit(struct track *track, uint64_t length, size_t limit)
{
	if (length == 0)
		return 0;
	for (; (length - 1) >> track->shift >= limit; track->shift++) {
		for (size_t i = 1; i < track->capacity; i++) {
			merge(&track->points[i / 2], track->points[i]);
			track->points[i] = (struct point){ 0 };
		}
	}
	return ((length - 1) >> track->shift) + 1;
}

void track_add(struct track *track, struct place place, double number)
{
	if (isnan(number))
		return;

	size_t index = track_fit(track, place.position + 1, place.limit) - 1;

	array_reach(track->points, &track->capacity, index);
	merge(&track->points[index], (struct point){ number, (float)number, 1 });
}

uint32_t track_count(const struct track *track, size_t index)
{
	return index < track->capacity ? track->points[index].count : 0;
}

double track_sum(const struct track *track, size_t index)
{
	return track_count(track, index) ? track->points[index].sum : 0;
}

double track_mean(const struct track *track, size_t index)
{
	uint32_t count = track_count(track, index);

	return count ? track->points[index].sum / count : NAN;
}

double track_max(const struct track *track, size_t index)
{
	return track_count(track, index) ? track->points[index].max : NAN;
}
