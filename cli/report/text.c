/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>

#include "cli/base/table.h"
#include "cli/base/units.h"
#include "cli/report/report.h"
#include "protocol/util.h"

#define STUTTERS_SHOWN 5
#define PASSES_SHOWN 10

/* The first column is text, and the others are numbers. */
static struct table start_table(const char *first, const char *const *others)
{
	struct table table = { 0 };

	table_add_column(&table, first, ALIGN_LEFT);
	for (; *others; others++)
		table_add_column(&table, *others, ALIGN_RIGHT);
	return table;
}

#define START_TABLE(first, ...) start_table(first, (const char *const[]){ __VA_ARGS__, NULL })

static void end_table(struct table *table, FILE *stream)
{
	putc('\n', stream);
	table_print(table, stream);
	table_release(table);
}

static void add_number(struct table *table, int decimals, double number, const char *suffix)
{
	if (isfinite(number))
		table_add_cell(table, "%.*f%s", decimals, number, suffix);
	else
		table_add_cell(table, "-");
}

static void print_sentences(struct sentences sentences, const char *prefix, FILE *stream)
{
	for (size_t i = 0; i < sentences.count; i++)
		fprintf(stream, "%s%s%s\n", i ? "" : "\n", prefix, sentences.items[i]);
	sentences_release(&sentences);
}

static void print_title(struct run *run, FILE *stream)
{
	const struct subject *subject = run->subject;
	const char *const names[] = { "fps", "1% low", "0.1% low" };
	double rates[] = { frame_statistics_fps(&run->statistics), run_low_fps(run, 1),
			   run_low_fps(run, 0.1) };
	bool bold = wants_color(stream);

	fputs(bold ? "\033[1m" : "", stream);
	if (subject->has_frames)
		fprintf(stream, "%s (%s) on ", subject->process,
			format_pid(subject->pid, subject->context).text);
	fprintf(stream, "%s%s\n%" PRIu64 " %s%s", subject->device_name, bold ? "\033[0m" : "",
		run->length, subject->has_frames ? "frame" : "sample", run->length == 1 ? "" : "s");
	if (run_seconds(run) > 0)
		fprintf(stream, " in %s",
			format_quantity(run_seconds(run) * 1e9, GPUC_UNIT_NANOSECONDS).text);
	if (isfinite(rates[0]))
		fprintf(stream, ": %.1f %s", rates[0], names[0]);
	for (size_t i = 1; i < ARRAY_LENGTH(rates) && isfinite(rates[i]); i++)
		fprintf(stream, ", %s %.1f", names[i], rates[i]);
	putc('\n', stream);
}

static void add_times(struct table *table, const char *name, struct distribution *times)
{
	table_add_cell(table, "%s", name);
	add_number(table, 3, distribution_mean(times), "");
	for (size_t i = 0; i < PERCENTILE_COUNT; i++)
		add_number(table, 3, distribution_percentile(times, percentiles[i].percent), "");
	add_number(table, 3, distribution_max(times), "");
}

static void print_times(struct run *run, FILE *stream)
{
	struct table table = START_TABLE("MILLISECONDS", "MEAN", "MEDIAN");

	for (size_t i = 1; i < PERCENTILE_COUNT; i++)
		table_add_column(&table, percentiles[i].name, ALIGN_RIGHT);
	table_add_column(&table, "MAX", ALIGN_RIGHT);
	add_times(&table, "Frame time", &run->statistics.cpu);
	add_times(&table, "GPU time", &run->statistics.gpu);
	end_table(&table, stream);
}

static void print_stutters(const struct stutters *stutters, FILE *stream)
{
	struct table table = START_TABLE("WORST STUTTERS", "TOOK", "USUAL");

	table_add_column(&table, "TO BLAME", ALIGN_LEFT);
	for (size_t i = 0; i < MIN(stutters->kept, STUTTERS_SHOWN); i++) {
		const struct stutter *stutter = &stutters->worst[i];

		table_add_cell(&table, "frame %.0f", stutter->frame_index);
		add_number(&table, 1, stutter->ms, " ms");
		add_number(&table, 1, stutter->usual_ms, " ms");
		table_add_cell(&table, "%s", stutter_blame(stutter).text);
	}
	end_table(&table, stream);
}

static void print_passes(const struct passes *passes, FILE *stream)
{
	struct table table = START_TABLE("COSTLIEST PASSES", "A FRAME", "SHARE", "MAX", "STUTTERS");

	for (size_t i = 0; i < MIN(passes->count, PASSES_SHOWN); i++) {
		const struct pass *pass = passes->all[i];

		table_add_cell(&table, "%s", pass->name);
		add_number(&table, 3, pass_mean(passes, pass), " ms");
		add_number(&table, 1, 100 * pass_share(passes, pass), "%");
		add_number(&table, 3, pass->frames > pass->unmeasured ? pass->max : NAN, " ms");
		table_add_cell(&table, "%" PRIu64, pass->stutters);
	}
	end_table(&table, stream);
	if (passes->count > PASSES_SHOWN)
		fprintf(stream, "and %zu more, which -o and --json show\n",
			passes->count - PASSES_SHOWN);
}

static void print_counters(const struct run *run, FILE *stream)
{
	struct table table = START_TABLE("COUNTERS", "MEAN", "MIN", "MAX", "TOTAL", "COVERAGE");

	for (size_t i = 0; i < run->counter_count; i++) {
		const struct counter *counter = run->counters[i]->counter;
		const struct counter_summary *summary = &run->counters[i]->summary;
		struct estimate mean = counter_summary_mean(summary, counter->combine);
		bool adds_up = counter->combine == GPUC_COMBINE_SUM && summary->measured;

		table_add_cell(&table, "%s", counter->name);
		table_add_cell(&table, "%s", format_estimate(mean, counter->unit).text);
		table_add_cell(
			&table, "%s",
			format_quantity(summary->measured ? summary->min : NAN, counter->unit)
				.text);
		table_add_cell(
			&table, "%s",
			format_quantity(summary->measured ? summary->max : NAN, counter->unit)
				.text);
		table_add_cell(
			&table, "%s",
			adds_up ? format_estimate(counter_summary_total(summary), counter->unit)
					  .text
				: "-");
		add_number(&table, 1, 100 * mean.coverage, "%");
	}
	end_table(&table, stream);
}

static void print_run(struct run *run, FILE *stream)
{
	print_title(run, stream);
	print_sentences(run_findings(run), "", stream);
	if (run->subject->has_frames)
		print_times(run, stream);
	if (run->stutters.count)
		print_stutters(&run->stutters, stream);
	if (run->passes.count)
		print_passes(&run->passes, stream);
	if (run->counter_count)
		print_counters(run, stream);
	print_sentences(run_caveats(run), "Note: ", stream);
}

void report_print(struct analysis *analysis, FILE *stream)
{
	for (size_t i = 0; i < MIN(analysis->run_count, RUNS_SHOWN); i++) {
		fputs(i ? "\n\n" : "", stream);
		print_run(analysis->runs[i], stream);
	}
	print_sentences(analysis_caveats(analysis), "Note: ", stream);
	if (analysis->gallery.count)
		fputs("\nIt has counters by region: see them with -o, or with 'gpuc heatmap'.\n",
		      stream);
}
