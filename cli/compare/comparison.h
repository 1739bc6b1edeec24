/* SPDX-License-Identifier: MIT */
/* The figures of two sets of runs, side by side. */
#pragma once

#include "cli/compare/noise.h"
#include "cli/recordings/analysis.h"

enum row_kind {
	ROW_GATE, /* a frame time that --fail-above judges */
	ROW_TAIL,
	ROW_PASS,
	ROW_COUNTER,
};

enum verdict {
	VERDICT_SAME, /* within the noise */
	VERDICT_HIGHER,
	VERDICT_LOWER,
	VERDICT_TOO_FEW,
	VERDICT_ONLY_BEFORE,
	VERDICT_ONLY_AFTER,
	VERDICT_UNMEASURED,
};

struct comparison_row {
	enum row_kind kind;
	char *name;
	enum gpuc_unit unit; /* of a counter; the others are in milliseconds */
	size_t order;
	struct side sides[2];
};

/* Empty when zeroed. */
struct comparison {
	struct comparison_row **rows;
	size_t count, capacity;
	void *tree;
};

void comparison_release(struct comparison *comparison);

/* Side 0 is before, and 1 is after. */
void comparison_add_run(struct comparison *comparison, int side, struct run *run);

/* By kind, and passes by how much they changed. */
void comparison_sort(struct comparison *comparison);

/* These two are shares of the figure before, or NaN. */
double row_change(const struct comparison_row *row);
double row_noise(const struct comparison_row *row);
enum verdict row_verdict(const struct comparison_row *row);
