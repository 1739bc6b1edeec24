/* SPDX-License-Identifier: MIT */
#include "cli/compare/noise.h"

#include <math.h>

#include "cli/base/statistics.h"
#include "protocol/util.h"

/* Both were chosen on recordings of lavapipe, on a quiet and on a busy machine. */
#define NOISE_LEAST 0.03
#define SAFETY_FACTOR 1.25

/* Fewer than these do not show how much whole runs differ. */
#define RUNS_LEAST 3

static double figure_of(double *numbers, size_t count, double percentile)
{
	double sum = 0;

	if (percentile != MEAN) {
		qsort(numbers, count, sizeof(*numbers), compare_doubles);
		return numbers[lround(percentile / 100 * (double)(count - 1))];
	}
	for (size_t i = 0; i < count; i++)
		sum += numbers[i];
	return sum / (double)count;
}

static void add_stretches(struct side *side, double *series, size_t count, double percentile)
{
	for (size_t i = 0; i < STRETCH_COUNT; i++) {
		size_t start = count * i / STRETCH_COUNT, end = count * (i + 1) / STRETCH_COUNT;
		double figure = figure_of(series + start, end - start, percentile);

		side->stretches[i] = side->divided_runs ? fmin(side->stretches[i], figure) : figure;
	}
	side->divided_runs++;
}

void side_add(struct side *side, double figure, double *series, size_t count, double percentile)
{
	size_t kept = 0;

	if (isnan(figure))
		return;
	side->lowest = side->runs ? fmin(side->lowest, figure) : figure;
	side->highest = side->runs ? fmax(side->highest, figure) : figure;
	side->runs++;

	for (size_t i = 0; i < count; i++)
		if (!isnan(series[i]))
			series[kept++] = series[i];
	if (kept >= POINTS_LEAST)
		add_stretches(side, series, kept, percentile);
}

double side_figure(const struct side *side)
{
	return side->runs ? side->lowest : NAN;
}

static double growth(double before, double after)
{
	return after == before ? 0 : (after - before) / fabs(before);
}

double change_between(const struct side *before, const struct side *after)
{
	return growth(side_figure(before), side_figure(after));
}

/* How much of the change is missing from the stretch that shows least of it. */
static double doubt_of_stretches(const struct side *before, const struct side *after)
{
	double change = change_between(before, after), doubt = 0;

	for (size_t i = 0; i < STRETCH_COUNT; i++) {
		double missing = change - growth(before->stretches[i], after->stretches[i]);

		/* A pass that runs in one scene has nothing to say of the others. */
		if (before->stretches[i] != 0 || after->stretches[i] != 0)
			doubt = fmax(doubt, change < 0 ? -missing : missing);
	}
	return doubt;
}

/* Runs that agree with each other also vouch for a change to one scene. */
static double doubt_of_runs(const struct side *before, const struct side *after)
{
	if (MIN(before->runs, after->runs) < RUNS_LEAST)
		return INFINITY;
	return growth(before->lowest, before->highest + (after->highest - after->lowest));
}

double noise_between(const struct side *before, const struct side *after)
{
	if (!before->runs || !after->runs || before->divided_runs < before->runs ||
	    after->divided_runs < after->runs)
		return NAN;
	return NOISE_LEAST + SAFETY_FACTOR * fmin(doubt_of_stretches(before, after),
						  doubt_of_runs(before, after));
}
