/* SPDX-License-Identifier: MIT */
#include "cli/compare/comparison.h"

#include <math.h>
#include <search.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "protocol/util.h"

#define TAIL_PERCENT 99

static void free_row(void *row)
{
	free(((struct comparison_row *)row)->name);
	free(row);
}

void comparison_release(struct comparison *comparison)
{
	tdestroy(comparison->tree, free_row);
	free(comparison->rows);
}

static int compare_names(const void *a, const void *b)
{
	const struct comparison_row *left = a, *right = b;

	return left->kind != right->kind ? (int)left->kind - (int)right->kind
					 : strcmp(left->name, right->name);
}

static struct comparison_row *get_row(struct comparison *comparison, enum row_kind kind, char *name)
{
	struct comparison_row *row = must(calloc(1, sizeof(*row))), *found;

	*row = (struct comparison_row){ kind, name, .order = comparison->count };
	found = *(struct comparison_row **)must(tsearch(row, &comparison->tree, compare_names));
	if (found != row) {
		free_row(row);
		return found;
	}
	array_reach(comparison->rows, &comparison->capacity, comparison->count);
	return comparison->rows[comparison->count++] = row;
}

static void add_track(struct side *side, double figure, struct track *track, const struct run *run,
		      double percentile)
{
	size_t count = track_fit(track, run->length, run->point_limit);
	double series[TRACK_POINTS_MAX];

	for (size_t i = 0; i < count; i++)
		series[i] = percentile == TAIL_PERCENT ? track_max(track, i) : track_mean(track, i);
	side_add(side, figure, series, count, percentile);
}

static void add_times(struct comparison *comparison, int side, const char *name,
		      struct distribution *times, struct track *track, const struct run *run)
{
	static const struct {
		const char *name;
		double percentile;
		enum row_kind kind;
	} figures[] = {
		/* Other programs only ever add time, so the quick frames are the steadiest. */
		{ "10th-percentile", 10, ROW_GATE },
		{ "Median", 50, ROW_GATE },
		{ "Mean", MEAN, ROW_GATE },
		{ "99th-percentile", TAIL_PERCENT, ROW_TAIL },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(figures); i++) {
		double percentile = figures[i].percentile;
		struct comparison_row *row = get_row(comparison, figures[i].kind,
						     text_printf("%s %s", figures[i].name, name));

		add_track(&row->sides[side],
			  percentile == MEAN ? distribution_mean(times)
					     : distribution_percentile(times, percentile),
			  track, run, percentile);
	}
}

static void add_pass(struct comparison *comparison, int side, struct run *run, struct pass *pass)
{
	struct comparison_row *row = get_row(comparison, ROW_PASS, text_printf("%s", pass->name));
	size_t count = track_fit(&pass->track, run->length, run->point_limit);
	double series[TRACK_POINTS_MAX];

	track_fit(&run->passes.gpu, run->length, run->point_limit);
	for (size_t i = 0; i < count; i++)
		series[i] = pass_mean_at(&run->passes, pass, i);
	side_add(&row->sides[side], pass_mean(&run->passes, pass), series, count, MEAN);
}

void comparison_add_run(struct comparison *comparison, int side, struct run *run)
{
	add_times(comparison, side, "GPU time", &run->statistics.gpu, &run->gpu, run);
	add_times(comparison, side, "frame time", &run->statistics.cpu, &run->cpu, run);
	for (size_t i = 0; i < run->passes.count; i++)
		add_pass(comparison, side, run, run->passes.all[i]);
	for (size_t i = 0; i < run->counter_count; i++) {
		struct counter_history *history = run->counters[i];
		const struct counter *counter = history->counter;
		struct comparison_row *row =
			get_row(comparison, ROW_COUNTER, text_printf("%s", counter->name));

		row->unit = counter->unit;
		add_track(&row->sides[side],
			  counter_summary_mean(&history->summary, counter->combine).number,
			  &history->track, run, MEAN);
	}
}

static double size_of_change(const struct comparison_row *row)
{
	return fabs(fmax(side_figure(&row->sides[1]), 0) - fmax(side_figure(&row->sides[0]), 0));
}

static int compare_rows(const void *a, const void *b)
{
	const struct comparison_row *left = *(struct comparison_row *const *)a;
	const struct comparison_row *right = *(struct comparison_row *const *)b;
	int order = (int)MAX(left->kind, ROW_TAIL) - (int)MAX(right->kind, ROW_TAIL);

	if (order)
		return order;
	if (left->kind == ROW_PASS && size_of_change(left) != size_of_change(right))
		return size_of_change(left) > size_of_change(right) ? -1 : 1;
	return left->order < right->order ? -1 : 1;
}

void comparison_sort(struct comparison *comparison)
{
	qsort(comparison->rows, comparison->count, sizeof(*comparison->rows), compare_rows);
}

double row_change(const struct comparison_row *row)
{
	return change_between(&row->sides[0], &row->sides[1]);
}

double row_noise(const struct comparison_row *row)
{
	return noise_between(&row->sides[0], &row->sides[1]);
}

enum verdict row_verdict(const struct comparison_row *row)
{
	const struct side *before = &row->sides[0], *after = &row->sides[1];
	double change = row_change(row), noise = row_noise(row);

	if (!before->runs)
		return after->runs ? VERDICT_ONLY_AFTER : VERDICT_UNMEASURED;
	if (!after->runs)
		return VERDICT_ONLY_BEFORE;
	if (isnan(noise))
		return VERDICT_TOO_FEW;
	if (fabs(change) <= noise)
		return VERDICT_SAME;
	return change > 0 ? VERDICT_HIGHER : VERDICT_LOWER;
}
