/* SPDX-License-Identifier: MIT */
/* Summaries of frames and counters, in bounded memory. Each structure is empty when zeroed. */
#pragma once

#include <gpuc.h>

#define DISTRIBUTION_EXACT_LIMIT (1 << 17)

/* Times in milliseconds. Percentiles are exact up to the limit above, and within 0.05% past it. */
struct distribution {
	uint64_t count;
	double sum, min, max;

	double *values;
	size_t capacity;
	bool sorted;
	uint64_t *bins; /* replaces the values past the limit */
};

void distribution_release(struct distribution *distribution);

/* Leaves out NaN, and whatever else is no time. */
void distribution_add(struct distribution *distribution, double ms);

/* These are NaN when it is empty. */
double distribution_mean(const struct distribution *distribution);
double distribution_max(const struct distribution *distribution);
/* Interpolates at index percent / 100 * (count - 1) of the sorted values, as PresentMon does. */
double distribution_percentile(struct distribution *distribution, double percent);

uint64_t distribution_count_below(struct distribution *distribution, double ms);

/* The frames of one process on one device. */
struct frame_statistics {
	uint64_t frames;
	uint64_t exclusive; /* slowed by a capture, and so in neither distribution */
	struct distribution gpu, cpu;
};

void frame_statistics_release(struct frame_statistics *statistics);

/* A time that was not measured is NaN. */
void frame_statistics_add(struct frame_statistics *statistics, double gpu_ms, double cpu_ms,
			  uint32_t flags);

/* Frames a second, from the mean CPU frame time; NaN without one. */
double frame_statistics_fps(const struct frame_statistics *statistics);

/* One counter over many frames or samples. */
struct counter_summary {
	uint64_t count, measured;
	double min, max, last; /* of those measured */

	double sum, weighted_sum, weight, coverage;
	bool estimated;
	enum gpuc_status missing; /* the most telling reason for having no number */
};

/* The status is `estimated` unless every frame or sample was measured in full. */
struct estimate {
	double number;
	enum gpuc_status status;
	double coverage;
};

/* Call it for every frame or sample, measured or not. The duration may be NaN, in any one unit. */
void counter_summary_add(struct counter_summary *summary, double number, enum gpuc_status status,
			 double coverage, double duration);

/* For a `sum` counter, the mean of a frame or sample. For the others, the mean over time. */
struct estimate counter_summary_mean(const struct counter_summary *summary,
				     enum gpuc_combine combine);

/* The total of a `sum` counter, with the mean standing in for what was not measured. */
struct estimate counter_summary_total(const struct counter_summary *summary);

/* For qsort(). */
int compare_doubles(const void *a, const void *b);
