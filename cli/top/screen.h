/* SPDX-License-Identifier: MIT */
/* The terminal: text and graphs that never leave their area, with or without colour and UTF-8. */
#pragma once

#include <gpuc.h>

#include "cli/base/print.h"
#include "cli/top/history.h"

enum style {
	STYLE_PLAIN,
	STYLE_TITLE,
	STYLE_FAINT,
	STYLE_BAR, /* the headings of a table */
	STYLE_SELECTED,
	STYLE_KEY, /* one to press, or the heading that the table is sorted by */
	STYLE_WARNING,
	STYLE_GRAPH, /* the first of several */
};

enum key {
	PRESSED_NOTHING,
	PRESSED_OTHER, /* or the size changed */
	PRESSED_QUIT,
	PRESSED_UP,
	PRESSED_DOWN,
	PRESSED_SORT,
};

struct area {
	int top, left, height, width;
};

struct graph {
	const char *title;
	const struct history *history;
	uint64_t last_slot, slot_ns;
	enum gpuc_unit unit;
	double scale; /* from a point to that unit */
	double limit; /* the top of the graph, or NaN to fit the points */
	double least; /* top that it is fitted to, so that an idle GPU does not look busy */
	enum style style;
};

/* Returns an exit status. */
int screen_open(void);
void screen_close(void);
enum key screen_read_key(void);

/* Starts a new picture, and returns the whole screen. */
struct area screen_begin(void);
void screen_show(void);

/* Cuts lines off the top of an area, or columns off its left, as far as it has them. */
struct area take_lines(struct area *area, int count);
struct area take_columns(struct area *area, int count);

/* Writes on the area's first line, and takes the columns that it used. */
PRINTF_LIKE(3) void draw_text(struct area *area, enum style style, const char *format, ...);

/* Fills `width` columns. The text is on the right, or on the left if the width is negative. */
void draw_cell(struct area *area, enum style style, int width, const char *text);

/* A line of the area's width, filled up to `share`. */
void draw_meter(struct area area, enum style style, double share);

/* In a box that bears its title, the top of its scale and its span of time. */
void draw_graph(struct area area, const struct graph *graph);
