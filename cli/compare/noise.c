/* SPDX-License-Identifier: MIT */
#include "cli/compare/noise.h"

#include <math.h>

#include "protocol/util.h"

/* Student's t at 99.75% for the 14 degrees of freedom of two runs' stretches. Several figures are
 * judged at once, and together they should cry wolf about one time in a hundred. */
#define SIGNIFICANCE 3.33
#define CORRELATION_MAX 0.7

static int compare_numbers(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double figure_of(double *numbers, size_t count, double percentile)
{
	double sum = 0;

	if (percentile != MEAN) {
		qsort(numbers, count, sizeof(*numbers), compare_numbers);
		return numbers[lround(percentile / 100 * (double)(count - 1))];
	}
	for (size_t i = 0; i < count; i++)
		sum += numbers[i];
	return sum / (double)count;
}

double variance_within_run(double *series, size_t count, double percentile)
{
	double figures[STRETCH_COUNT], squares = 0, products = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!isnan(series[i]))
			series[kept++] = series[i];
	if (kept < POINTS_LEAST)
		return NAN;
	for (size_t i = 0; i < STRETCH_COUNT; i++) {
		size_t start = kept * i / STRETCH_COUNT, end = kept * (i + 1) / STRETCH_COUNT;

		figures[i] = figure_of(series + start, end - start, percentile);
	}

	double mean = figure_of(figures, STRETCH_COUNT, MEAN);

	for (size_t i = 0; i < STRETCH_COUNT; i++) {
		squares += (figures[i] - mean) * (figures[i] - mean);
		products += i ? (figures[i] - mean) * (figures[i - 1] - mean) : 0;
	}
	if (squares == 0)
		return 0;

	/* Under a slow drift even the stretches are alike. So few of them understate that by 1/n.
	 */
	double correlation =
		fmin(fmax(products / squares + 1.0 / STRETCH_COUNT, 0), CORRELATION_MAX);

	return squares / (STRETCH_COUNT - 1) / STRETCH_COUNT * (1 + correlation) /
	       (1 - correlation);
}

void side_add(struct side *side, double figure, double variance_within)
{
	if (isnan(figure))
		return;
	side->runs++;
	side->sum += figure;
	side->square_sum += figure * figure;
	side->within_sum += variance_within;
}

double side_mean(const struct side *side)
{
	return side->runs ? side->sum / (double)side->runs : NAN;
}

static double variance_between_runs(const struct side *side)
{
	double excess = side->square_sum - side->sum * side_mean(side);

	return side->runs > 1 ? fmax(excess, 0) / (double)(side->runs - 1) : 0;
}

static double variance_of_mean(const struct side *side, const struct side *other)
{
	double runs = (double)side->runs, least = RUN_TO_RUN_SHARE * side_mean(side);
	double expected = side->within_sum / runs + least * least;
	/* A lone run is taken to be as unsteady as the other side's are. */
	double seen = variance_between_runs(side->runs > 1 ? side : other);

	return (expected < seen ? seen : expected) / runs;
}

double noise_between(const struct side *a, const struct side *b)
{
	return SIGNIFICANCE * sqrt(variance_of_mean(a, b) + variance_of_mean(b, a));
}
