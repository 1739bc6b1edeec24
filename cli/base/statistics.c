/* SPDX-License-Identifier: MIT */
#include "cli/base/statistics.h"

#include <math.h>

#include "cli/base/memory.h"
#include "protocol/util.h"

/* Bins split each power of two from 1 ns to over 2 hours: a double's top bits are its bin. */
#define BIN_BITS 10
#define BIN_SHIFT (52 - BIN_BITS)
#define SHORTEST_MS 0x1p-20
#define BIN_COUNT ((size_t)43 << BIN_BITS)

union double_bits {
	double number;
	uint64_t bits;
};

static uint64_t top_bits(double number)
{
	return (union double_bits){ .number = number }.bits >> BIN_SHIFT;
}

static size_t bin_of(double ms)
{
	return MIN(top_bits(fmax(ms, SHORTEST_MS)) - top_bits(SHORTEST_MS), BIN_COUNT - 1);
}

static double middle_of(size_t bin)
{
	uint64_t start = (top_bits(SHORTEST_MS) + bin) << BIN_SHIFT;

	return (union double_bits){ .bits = start | UINT64_C(1) << (BIN_SHIFT - 1) }.number;
}

void distribution_release(struct distribution *distribution)
{
	free(distribution->values);
	free(distribution->bins);
	*distribution = (struct distribution){ 0 };
}

static void switch_to_bins(struct distribution *distribution)
{
	distribution->bins = must(calloc(BIN_COUNT, sizeof(*distribution->bins)));
	for (size_t i = 0; i < distribution->count; i++)
		distribution->bins[bin_of(distribution->values[i])]++;
	free(distribution->values);
	distribution->values = NULL;
}

void distribution_add(struct distribution *distribution, double ms)
{
	if (!isfinite(ms) || ms < 0)
		return;
	if (distribution->count == DISTRIBUTION_EXACT_LIMIT)
		switch_to_bins(distribution);
	if (distribution->bins) {
		distribution->bins[bin_of(ms)]++;
	} else {
		array_reach(distribution->values, &distribution->capacity, distribution->count);
		distribution->values[distribution->count] = ms;
	}
	distribution->min = distribution->count ? MIN(distribution->min, ms) : ms;
	distribution->max = MAX(distribution->max, ms);
	distribution->sum += ms;
	distribution->count++;
	distribution->sorted = false;
}

double distribution_mean(const struct distribution *distribution)
{
	return distribution->count ? distribution->sum / (double)distribution->count : NAN;
}

double distribution_max(const struct distribution *distribution)
{
	return distribution->count ? distribution->max : NAN;
}

int compare_doubles(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left > right) - (left < right);
}

static double value_at_rank(struct distribution *distribution, uint64_t rank)
{
	if (rank == 0)
		return distribution->min;
	if (rank >= distribution->count - 1)
		return distribution->max;
	if (distribution->bins) {
		size_t bin = 0;

		while (rank >= distribution->bins[bin])
			rank -= distribution->bins[bin++];
		return fmin(fmax(middle_of(bin), distribution->min), distribution->max);
	}
	if (!distribution->sorted)
		qsort(distribution->values, distribution->count, sizeof(double), compare_doubles);
	distribution->sorted = true;
	return distribution->values[rank];
}

double distribution_percentile(struct distribution *distribution, double percent)
{
	if (!distribution->count)
		return NAN;

	double position = percent / 100 * (double)(distribution->count - 1);
	uint64_t rank = (uint64_t)position;
	double below = value_at_rank(distribution, rank);

	return below + (value_at_rank(distribution, rank + 1) - below) * (position - (double)rank);
}

uint64_t distribution_count_below(struct distribution *distribution, double ms)
{
	uint64_t low = 0, high = distribution->count;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (value_at_rank(distribution, middle) < ms)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void frame_statistics_release(struct frame_statistics *statistics)
{
	distribution_release(&statistics->gpu);
	distribution_release(&statistics->cpu);
}

void frame_statistics_add(struct frame_statistics *statistics, double gpu_ms, double cpu_ms,
			  uint32_t flags)
{
	statistics->frames++;
	if (flags & GPUC_FRAME_EXCLUSIVE) {
		statistics->exclusive++;
		return;
	}
	distribution_add(&statistics->gpu, gpu_ms);
	distribution_add(&statistics->cpu, cpu_ms);
}

double frame_statistics_fps(const struct frame_statistics *statistics)
{
	return statistics->cpu.sum > 0 ? 1000 / distribution_mean(&statistics->cpu) : NAN;
}

void counter_summary_add(struct counter_summary *summary, double number, enum gpuc_status status,
			 double coverage, double duration)
{
	summary->count++;
	if (status > GPUC_STATUS_ESTIMATED || !isfinite(number)) {
		summary->missing = MAX(summary->missing, status);
		return;
	}
	summary->min = summary->measured ? MIN(summary->min, number) : number;
	summary->max = summary->measured ? MAX(summary->max, number) : number;
	summary->last = number;
	summary->measured++;
	summary->sum += number;
	summary->coverage += coverage;
	summary->estimated |= status == GPUC_STATUS_ESTIMATED;
	if (duration > 0) {
		summary->weighted_sum += number * duration;
		summary->weight += duration;
	}
}

struct estimate counter_summary_mean(const struct counter_summary *summary,
				     enum gpuc_combine combine)
{
	if (!summary->measured)
		return (struct estimate){ NAN, MAX(summary->missing, GPUC_STATUS_NOT_SCHEDULED),
					  0 };

	bool over_time = combine != GPUC_COMBINE_SUM && summary->weight > 0;
	bool whole = summary->measured == summary->count && !summary->estimated;

	return (struct estimate){
		.number = over_time ? summary->weighted_sum / summary->weight
				    : summary->sum / (double)summary->measured,
		.status = whole ? GPUC_STATUS_OK : GPUC_STATUS_ESTIMATED,
		.coverage = summary->coverage / (double)summary->count,
	};
}

struct estimate counter_summary_total(const struct counter_summary *summary)
{
	struct estimate total = counter_summary_mean(summary, GPUC_COMBINE_SUM);

	total.number = summary->sum + total.number * (double)(summary->count - summary->measured);
	return total;
}
