/* SPDX-License-Identifier: MIT */
/*
 * How much a figure would differ if the program were simply run again.
 *
 * Neighbouring frames are alike, so a run holds far less evidence than its frame count suggests.
 * The figure is therefore taken again in each of a few long stretches, and their spread is used.
 * Runs also differ as wholes (clocks, heat, memory placement), which no single run can show: that
 * is measured when there are several runs, and is never taken to be less than RUN_TO_RUN_SHARE.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define STRETCH_COUNT 8
#define POINTS_LEAST (2 * STRETCH_COUNT)
#define RUN_TO_RUN_SHARE 0.008
#define MEAN (-1.0) /* in place of a percentile */

/* The variance of the mean or a percentile of a series, whose NaNs are left out. It reorders the
 * series, and gives NaN for fewer than POINTS_LEAST numbers. */
double variance_within_run(double *series, size_t count, double percentile);

/* One figure over the runs of one side. Empty when zeroed. */
struct side {
	size_t runs;
	double sum, square_sum, within_sum;
};

/* Leaves out a run whose figure is NaN. */
void side_add(struct side *side, double figure, double variance_within);
double side_mean(const struct side *side);

/* The difference between the two means that a rerun hardly ever exceeds, or NaN. */
double noise_between(const struct side *a, const struct side *b);
