/* SPDX-License-Identifier: MIT */
#include <stdarg.h>

#include "cli/base/memory.h"
#include "cli/base/table.h"
#include "protocol/util.h"

#define CELL_SIZE 1024

struct column {
	int width;
	enum alignment alignment;
	bool heading_is_due;
};

static void add_text(struct table *table, size_t column, const char *text)
{
	char *cell = text_cleaned(text);

	array_reach(table->cells, &table->cell_capacity, table->cell_count);
	table->cells[table->cell_count++] = cell;

	int width = text_width(cell);

	table->columns[column].width = MAX(table->columns[column].width, width);
}

void table_add_wide_column(struct table *table, const char *heading, enum alignment alignment,
			   int width)
{
	size_t column = table->column_count++;

	table->columns = must(reallocarray(table->columns, column + 1, sizeof(*table->columns)));
	table->columns[column] = (struct column){ width, alignment, .heading_is_due = true };
	add_text(table, column, heading);
}

void table_add_column(struct table *table, const char *heading, enum alignment alignment)
{
	table_add_wide_column(table, heading, alignment, 0);
}

void table_add_cell(struct table *table, const char *format, ...)
{
	char text[CELL_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	add_text(table, table->cell_count % table->column_count, text);
}

void table_end_row(struct table *table)
{
	while (table->cell_count % table->column_count != 0)
		table_add_cell(table, "%s", "");
}

/* Spaces are owed until text follows, so that no line ends in them. */
static void print_row(struct table *table, char **cells, FILE *stream)
{
	bool bold = table->columns[0].heading_is_due && wants_color(stream);
	int owed = 0;

	fputs(bold ? "\033[1m" : "", stream);
	for (size_t i = 0; i < table->column_count; i++) {
		struct column *column = &table->columns[i];
		int spare = column->width - text_width(cells[i]);

		owed += column->alignment == ALIGN_RIGHT ? spare : 0;
		if (*cells[i]) {
			fprintf(stream, "%*s%s", owed, "", cells[i]);
			owed = 0;
		}
		owed += 2 + (column->alignment == ALIGN_LEFT ? spare : 0);
		column->heading_is_due = false;
	}
	fputs(bold ? "\033[0m\n" : "\n", stream);
}

static void drop_cells(struct table *table)
{
	while (table->cell_count > 0)
		free(table->cells[--table->cell_count]);
}

void table_print(struct table *table, FILE *stream)
{
	for (size_t end = table->column_count; end && end <= table->cell_count;
	     end += table->column_count)
		print_row(table, table->cells + end - table->column_count, stream);
	drop_cells(table);
}

void table_release(struct table *table)
{
	drop_cells(table);
	free(table->cells);
	free(table->columns);
	*table = (struct table){ 0 };
}
