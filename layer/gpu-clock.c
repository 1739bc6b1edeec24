/* SPDX-License-Identifier: MIT */
#include "layer/gpu-clock.h"
#include "protocol/util.h"

uint64_t ticks_between(uint64_t begin, uint64_t end, uint32_t valid_bits)
{
	return (end - begin) & (UINT64_MAX >> (64 - valid_bits));
}

/* Scales a difference that may be negative, and that a broken driver may make absurd. */
static uint64_t scale(uint64_t difference, double factor)
{
	double scaled = (double)(int64_t)difference * factor;

	return (uint64_t)(int64_t)MAX(MIN(scaled, 0x1p62), -0x1p62);
}

uint64_t gpu_clock_unwrap(const struct gpu_clock *clock, uint64_t timestamp, uint32_t valid_bits,
			  uint64_t near_ns)
{
	uint64_t near = clock->ticks + scale(near_ns - clock->ns, 1 / clock->ns_per_tick);
	uint64_t later = ticks_between(near, timestamp, valid_bits);
	uint64_t earlier = ticks_between(timestamp, near, valid_bits);

	return later < earlier ? near + later : near - earlier;
}

void gpu_clock_set(struct gpu_clock *clock, uint64_t timestamp, uint32_t valid_bits, uint64_t ns)
{
	clock->ticks = clock->ns ? gpu_clock_unwrap(clock, timestamp, valid_bits, ns) : timestamp;
	clock->ns = ns;
}

uint64_t gpu_clock_to_ns(const struct gpu_clock *clock, uint64_t ticks)
{
	return clock->ns + scale(ticks - clock->ticks, clock->ns_per_tick);
}

static int compare_begins(const void *a, const void *b)
{
	const struct interval *first = a, *second = b;

	return (first->begin_ns > second->begin_ns) - (first->begin_ns < second->begin_ns);
}

uint32_t intervals_unite(struct interval *intervals, uint32_t count)
{
	uint32_t united = 0;

	/* One queue's are in order already, and qsort() may allocate. */
	for (uint32_t i = 1; i < count; i++)
		if (intervals[i].begin_ns < intervals[i - 1].begin_ns)
			qsort(intervals, count, sizeof(*intervals), compare_begins);

	for (uint32_t i = 0; i < count; i++) {
		struct interval *last = united ? &intervals[united - 1] : NULL;

		if (last && intervals[i].begin_ns <= last->end_ns)
			last->end_ns = MAX(last->end_ns, intervals[i].end_ns);
		else
			intervals[united++] = intervals[i];
	}
	return united;
}
