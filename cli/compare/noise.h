/* SPDX-License-Identifier: MIT */
/*
 * How much a figure would differ if the program were simply run again.
 *
 * A machine changes speed in steps that last for thousands of frames, so the scatter of frames says
 * little. Instead each run is cut into a few long stretches, and each is held against the same
 * stretch of the other side, which also cancels the scenes of a scripted run. A change that the
 * program made shows in all of them. One that the machine made is missing from some.
 */
#pragma once

#include <stddef.h>

#define STRETCH_COUNT 8
#define POINTS_LEAST (2 * STRETCH_COUNT)
#define MEAN (-1.0) /* in place of a percentile */

/* One figure over the runs of one side. Empty when zeroed. */
struct side {
	size_t runs, divided_runs; /* the latter had POINTS_LEAST numbers */
	double lowest, highest;
	double stretches[STRETCH_COUNT]; /* the lowest of each */
};

/*
 * Adds a run, unless its figure is NaN. The figure is the mean or a percentile of the series, which
 * is reordered, and whose NaNs are left out.
 */
void side_add(struct side *side, double figure, double *series, size_t count, double percentile);

/* The lowest of its runs, since a disturbance only adds time. NaN without any. */
double side_figure(const struct side *side);

/* Both are shares of the figure before, or NaN. A rerun seldom changes by more than the noise. */
double change_between(const struct side *before, const struct side *after);
double noise_between(const struct side *before, const struct side *after);
