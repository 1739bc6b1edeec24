/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "cli/base/command.h"
#include "cli/base/table.h"
#include "cli/base/units.h"
#include "cli/base/writer.h"
#include "cli/compare/comparison.h"
#include "protocol/util.h"

/* As for diff(1), so that a gate can tell a slower program from a broken job. */
#define EXIT_REGRESSION 1
#define EXIT_TROUBLE 2
#define PASSES_SHOWN 10

static struct {
	double limit; /* a share, or NaN */
	bool json;
	struct filter filter;
} options = { .limit = NAN };

static const char *parse_percent(const char *text, void *target)
{
	char *end;
	double percent = strtod(text, &end);
	const char *rest = end + strspn(end, " \t");

	rest += *rest == '%';
	if (end == text || rest[strspn(rest, " \t\r\n")] || !(percent >= 0) || isinf(percent))
		return "a percentage, such as 5% or 2.5%";
	if (percent > 0 && percent < 1 && !strchr(end, '%'))
		return "a percentage with its sign when below 1, such as 0.5%";
	*(double *)target = percent / 100;
	return NULL;
}

/* The longest run of the program that the first recording had, or else the longest of all. */
static struct run *choose_run(const struct analysis *analysis, const struct subject *first)
{
	struct run *longest = NULL;

	for (size_t i = 0; i < analysis->run_count && analysis->runs[i]->subject->has_frames; i++) {
		if (first->has_frames && streq(analysis->runs[i]->subject->process, first->process))
			return analysis->runs[i];
		longest = analysis->runs[0];
	}
	return longest;
}

static int add_recording(struct comparison *comparison, int side, const char *path,
			 struct subject *first)
{
	struct analysis analysis;
	int r = analysis_read(&analysis, path, &options.filter);
	struct run *run = choose_run(&analysis, first);

	if (r == 0 && run) {
		const struct subject *subject = run->subject;

		if (!first->has_frames)
			*first = *subject;
		if (!streq(subject->process, first->process) ||
		    !streq(subject->device, first->device))
			print_error("warning: %s is of %s on %s, not of %s on %s", path,
				    subject->process, subject->device, first->process,
				    first->device);
		comparison_add_run(comparison, side, run);
	} else if (r == 0) {
		r = recording_lacks(&analysis.recording, &options.filter, "frames");
	}
	analysis_release(&analysis);
	return r;
}

static int read_sides(struct comparison *comparison, char **operands, struct subject *first)
{
	size_t count = 0, divider = 0;

	for (; operands[count]; count++)
		if (streq(operands[count], "vs") && !divider)
			divider = count;
	if (divider ? divider == count - 1 : count != 2)
		return -print_error(
			"expected BEFORE AFTER, or BEFORE... vs AFTER...; see 'gpuc compare --help'");
	for (size_t i = 0; i < count; i++)
		if ((!divider || i != divider) &&
		    add_recording(comparison, i >= MAX(divider, 1), operands[i], first) < 0)
			return -1;
	comparison_sort(comparison);
	return 0;
}

struct outcome {
	const struct comparison_row *slower, *faster; /* the largest real changes of frame time */
	const struct comparison_row *unclear;         /* above the limit, but within the noise */
	const struct comparison_row *pass;            /* the one that grew most */
	bool judged, failed;
};

static struct outcome judge(const struct comparison *comparison)
{
	struct outcome outcome = { 0 };

	for (size_t i = 0; i < comparison->count; i++) {
		const struct comparison_row *row = comparison->rows[i];
		enum verdict verdict = row_verdict(row);
		double change = row_change(row);

		if (row->kind == ROW_PASS && !outcome.pass &&
		    (verdict == VERDICT_HIGHER || verdict == VERDICT_ONLY_AFTER))
			outcome.pass = row;
		if (row->kind != ROW_GATE)
			continue;
		outcome.judged |= verdict <= VERDICT_LOWER;
		if (verdict == VERDICT_HIGHER &&
		    (!outcome.slower || change > row_change(outcome.slower)))
			outcome.slower = row;
		if (verdict == VERDICT_LOWER &&
		    (!outcome.faster || change < row_change(outcome.faster)))
			outcome.faster = row;
		if (verdict == VERDICT_SAME && change > options.limit && !outcome.unclear)
			outcome.unclear = row;
	}
	outcome.failed = outcome.slower && row_change(outcome.slower) > options.limit;
	return outcome;
}

static const char *describe(const struct comparison_row *row, bool as_key)
{
	static const struct {
		const char *key, *of_time, *of_counter;
	} words[] = {
		[VERDICT_SAME] = { "same", "within noise", "within noise" },
		[VERDICT_HIGHER] = { "higher", "slower", "higher" },
		[VERDICT_LOWER] = { "lower", "faster", "lower" },
		[VERDICT_TOO_FEW] = { "too_few", "too few frames", "too few values" },
		[VERDICT_ONLY_BEFORE] = { "only_before", "only before", "only before" },
		[VERDICT_ONLY_AFTER] = { "only_after", "only after", "only after" },
		[VERDICT_UNMEASURED] = { "unmeasured", "not measured", "not measured" },
	};
	enum verdict verdict = row_verdict(row);

	if (as_key)
		return words[verdict].key;
	return row->kind == ROW_COUNTER ? words[verdict].of_counter : words[verdict].of_time;
}

static void add_row(struct table *table, const struct comparison_row *row)
{
	table_add_cell(table, "%s%s", row->kind == ROW_PASS ? "Pass: " : "", row->name);
	for (int side = 0; side < 2; side++) {
		double figure = side_figure(&row->sides[side]);

		table_add_cell(table, "%s",
			       (row->kind == ROW_COUNTER ? format_quantity(figure, row->unit)
							 : format_ms(figure))
				       .text);
	}
	if (isfinite(row_change(row)))
		table_add_cell(table, "%+.1f%%", 100 * row_change(row));
	else
		table_add_cell(table, "-");
	if (isfinite(row_noise(row)))
		table_add_cell(table, "±%.1f%%", 100 * row_noise(row));
	else
		table_add_cell(table, "-");
	table_add_cell(table, "%s", describe(row, false));
}

static void print_rows(const struct comparison *comparison, const struct subject *subject)
{
	static const char *const headings[] = { "BEFORE", "AFTER", "CHANGE", "NOISE" };
	struct table table = { 0 };
	size_t passes = 0;

	table_add_column(&table, subject->process, ALIGN_LEFT);
	for (size_t i = 0; i < ARRAY_LENGTH(headings); i++)
		table_add_column(&table, headings[i], ALIGN_RIGHT);
	table_add_column(&table, "VERDICT", ALIGN_LEFT);
	for (size_t i = 0; i < comparison->count; i++)
		if (comparison->rows[i]->kind != ROW_PASS || passes++ < PASSES_SHOWN)
			add_row(&table, comparison->rows[i]);
	table_print(&table, stdout);
	table_release(&table);
	putchar('\n');
}

static void print_outcome(const struct outcome *outcome)
{
	const struct comparison_row *row = outcome->slower ? outcome->slower : outcome->faster;

	if (!outcome->judged)
		printf("No verdict: each recording needs %d frames with a time.\n", POINTS_LEAST);
	else if (!row)
		puts("The typical frame has not changed by more than the noise.");
	else
		printf("%s: %s %s by %.1f%%, where the noise is %.1f%%.\n",
		       outcome->failed   ? "Regression"
		       : outcome->slower ? "Slower"
					 : "Faster",
		       row->name, outcome->slower ? "rose" : "fell", 100 * fabs(row_change(row)),
		       100 * row_noise(row));
	if (outcome->slower && outcome->pass)
		printf("The pass that grew most is \"%s\".\n", outcome->pass->name);
	if (outcome->slower && !isnan(options.limit))
		printf("That is %s the limit of %g%%.\n", outcome->failed ? "above" : "within",
		       100 * options.limit);
	if (outcome->unclear && !outcome->failed)
		printf("%s rose by more than %g%%, but the noise is larger: record three or more of each, in turns.\n",
		       outcome->unclear->name, 100 * options.limit);
}

static void write_row(struct writer *writer, const struct comparison_row *row)
{
	begin_object(writer, NULL);
	write_text(writer, "kind",
		   row->kind == ROW_COUNTER ? "counter"
		   : row->kind == ROW_PASS  ? "pass"
					    : "time");
	write_text(writer, "name", row->name);
	write_text(writer, "unit",
		   row->kind == ROW_COUNTER ? gpuc_unit_name(row->unit) : "milliseconds");
	write_number(writer, "before", side_figure(&row->sides[0]));
	write_number(writer, "after", side_figure(&row->sides[1]));
	write_number(writer, "change", row_change(row));
	write_number(writer, "noise", row_noise(row));
	write_text(writer, "verdict", describe(row, true));
	end_object(writer);
}

static void write_json(const struct comparison *comparison, const struct outcome *outcome)
{
	struct writer writer;

	writer_open(&writer, stdout, false);
	begin_object(&writer, NULL);
	write_boolean(&writer, "slower", outcome->slower);
	write_boolean(&writer, "failed", outcome->failed);
	begin_array(&writer, "rows");
	for (size_t i = 0; i < comparison->count; i++)
		write_row(&writer, comparison->rows[i]);
	end_array(&writer);
	end_object(&writer);
	writer_close(&writer);
}

static int conclude(const struct comparison *comparison, const struct subject *subject)
{
	struct outcome outcome = judge(comparison);

	if (!outcome.judged && !isnan(options.limit)) {
		print_error("too few frames to judge: each recording needs %d with a time",
			    POINTS_LEAST);
		return EXIT_TROUBLE;
	}
	if (options.json) {
		write_json(comparison, &outcome);
	} else {
		print_rows(comparison, subject);
		print_outcome(&outcome);
	}
	return outcome.failed ? EXIT_REGRESSION : EXIT_SUCCESS;
}

static int run_compare(char **operands)
{
	struct comparison comparison = { 0 };
	struct subject subject = { 0 };
	int status = EXIT_TROUBLE;

	if (read_sides(&comparison, operands, &subject) == 0)
		status = conclude(&comparison, &subject);
	comparison_release(&comparison);
	return status;
}

const struct command compare_command = {
	.name = "compare",
	.summary = "Say what changed between recordings, and whether it exceeds the noise",
	.operands = "BEFORE AFTER",
	.operands_min = 2,
	.operands_max = ANY_NUMBER,
	.options =
		(const struct command_option[]){
			{ "fail-above", 0, "PERCENT",
			  "exit with 1 if it is slower by more than this", parse_percent,
			  &options.limit },
			OPTION_JSON(&options.json),
			{ "process", 0, "NAME", "this program, not the one with most frames",
			  parse_text, &options.filter.process },
			OPTION_DEVICE(&options.filter.device),
			{ 0 },
		},
	.details =
		"It fails when the mean, median or 10th percentile of GPU time or frame time rose by\n"
		"more than both PERCENT and the noise. It exits with 2 when it cannot compare. With\n"
		"several runs on each side of 'vs', it takes each side's quickest, which is safer.\n",
	.examples = "  gpuc compare --fail-above 5% old.jsonl new.jsonl\n"
		    "  gpuc compare old-*.jsonl vs new-*.jsonl\n",
	.run = run_compare,
};
