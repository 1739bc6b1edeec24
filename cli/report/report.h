/* SPDX-License-Identifier: MIT */
/* The forms of a report, and the words that they share. */
#pragma once

#include "cli/base/writer.h"
#include "cli/recordings/analysis.h"

/* People are shown this many programs and devices. JSON has them all. */
#define RUNS_SHOWN 6

#define PERCENTILE_COUNT 5

struct percentile {
	double percent;
	const char *name, *key;
};

extern const struct percentile percentiles[PERCENTILE_COUNT];

struct sentences {
	char *items[8];
	size_t count;
};

/* What the figures mean, most urgent first. */
struct sentences run_findings(struct run *run);
/* What a reader should know before trusting them. */
struct sentences run_caveats(const struct run *run);
struct sentences analysis_caveats(const struct analysis *analysis);
void sentences_release(struct sentences *sentences);

/* "GPU: shadows +12.0 ms" */
struct phrase stutter_blame(const struct stutter *stutter);
/* With "~" before an estimate. Without a number, why it has none. */

void report_print(struct analysis *analysis, FILE *stream);
void report_write_json(struct analysis *analysis, FILE *stream, bool in_page);
void report_write_page(struct analysis *analysis, FILE *stream);

/* What only the page has. Each adds members to the open object. */
void write_run_plots(struct writer *writer, struct run *run);
void write_counter_plot(struct writer *writer, const struct run *run, size_t index);
void write_heatmaps(struct writer *writer, const struct gallery *gallery);

/* The page's own files, built into the program. */
extern const char page_html[], page_css[], page_js[];
