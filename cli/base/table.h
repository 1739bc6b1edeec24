/* SPDX-License-Identifier: MIT */
/* Aligned columns. A zeroed table is empty. */
#pragma once

#include "cli/base/print.h"

struct table {
	struct column *columns;
	size_t column_count;
	char **cells; /* row by row, headings first */
	size_t cell_count, cell_capacity;
};

enum alignment {
	ALIGN_LEFT,
	ALIGN_RIGHT,
};

/* Add every column before the first cell. Cells then fill the rows in turn. Text is cleaned. */
void table_add_column(struct table *table, const char *heading, enum alignment alignment);
PRINTF_LIKE(2) void table_add_cell(struct table *table, const char *format, ...);

/* Prints the rows added since the last call, and the first time the headings. Columns only grow. */
void table_print(struct table *table, FILE *stream);

/* Keeps room for later rows, so that those of a stream stay aligned. */
void table_add_wide_column(struct table *table, const char *heading, enum alignment alignment,
			   int width);

/* Leaves the rest of a row that was begun empty. */
void table_end_row(struct table *table);

void table_release(struct table *table);
