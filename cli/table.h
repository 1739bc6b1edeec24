/* SPDX-License-Identifier: MIT */
/* Aligned columns. A zeroed table is empty. */
#pragma once

#include "cli/print.h"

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

/* Keeps room in the last added column, so that the rows of a stream stay aligned. */
void table_reserve(struct table *table, int width);

void table_release(struct table *table);
