/* SPDX-License-Identifier: MIT */
#define NCURSES_WIDECHAR 1

#include <curses.h>
#include <wchar.h>

#include "cli/base/units.h"
#include "cli/top/screen.h"
#include "protocol/util.h"

#define AXIS_WIDTH 9
#define EIGHTHS 8

static const short graph_colors[] = { COLOR_GREEN, COLOR_YELLOW, COLOR_MAGENTA,
				      COLOR_BLUE,  COLOR_CYAN,   COLOR_RED };

static SCREEN *terminal;
static bool colorful, unicode;

/* The name alone decides, since a locale that ssh passed on is often not installed. */
static bool user_reads_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_LENGTH(variables); i++) {
		const char *name = getenv(variables[i]);

		if (name && *name)
			return strcasestr(name, "utf-8") || strcasestr(name, "utf8");
	}
	return false;
}

int screen_open(void)
{
	const char *type = getenv("TERM");

	terminal = newterm(NULL, stdout, stdin);
	if (!terminal || !tigetstr("cup")) {
		screen_close();
		return print_error("cannot draw on a terminal of type '%s'; check $TERM",
				   type ? type : "");
	}
	unicode = user_reads_utf8();
	colorful = wants_color(stdout) && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	for (size_t i = 0; colorful && i < ARRAY_LENGTH(graph_colors); i++)
		init_pair((short)(i + 1), graph_colors[i], -1);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	curs_set(0);
	return EXIT_SUCCESS;
}

void screen_close(void)
{
	if (!terminal)
		return;
	endwin();
	delscreen(terminal);
	terminal = NULL;
}

enum key screen_read_key(void)
{
	switch (getch()) {
	case ERR:
		return PRESSED_NOTHING;
	case 'q':
	case 'Q':
	case KEY_F(10):
		return PRESSED_QUIT;
	case 'k':
	case KEY_UP:
		return PRESSED_UP;
	case 'j':
	case KEY_DOWN:
		return PRESSED_DOWN;
	case 's':
		return PRESSED_SORT;
	default:
		return PRESSED_OTHER;
	}
}

struct area screen_begin(void)
{
	erase();
	return (struct area){ .height = LINES, .width = COLS };
}

void screen_show(void)
{
	refresh();
}

struct area take_lines(struct area *area, int count)
{
	struct area taken = *area;

	taken.height = MAX(MIN(count, area->height), 0);
	area->top += taken.height;
	area->height -= taken.height;
	return taken;
}

struct area take_columns(struct area *area, int count)
{
	struct area taken = *area;

	taken.width = MAX(MIN(count, area->width), 0);
	area->left += taken.width;
	area->width -= taken.width;
	return taken;
}

static void set_style(enum style style)
{
	static const struct {
		attr_t attributes;
		short pair;
	} styles[] = {
		[STYLE_PLAIN] = { A_NORMAL, 0 },  [STYLE_TITLE] = { A_BOLD, 0 },
		[STYLE_FAINT] = { A_DIM, 0 },     [STYLE_BAR] = { A_REVERSE, 0 },
		[STYLE_SELECTED] = { A_BOLD, 5 }, [STYLE_WARNING] = { A_BOLD, 6 },
	};
	bool graph = style >= STYLE_GRAPH;
	int pair = graph ? 1 + (int)((style - STYLE_GRAPH) % ARRAY_LENGTH(graph_colors))
			 : styles[style].pair;

	attr_set(graph ? A_NORMAL : styles[style].attributes, colorful ? pair : 0, NULL);
}

static wchar_t showable(wchar_t character)
{
	if (wcwidth(character) >= 0 && (unicode || character < 0x80))
		return character;
	return character == L'°' ? L' ' : character == L'µ' ? L'u' : L'?';
}

static void put(struct area *area, enum style style, const char *text)
{
	wchar_t character;
	int size;

	if (area->height <= 0 || area->width <= 0)
		return;
	set_style(style);
	move(area->top, area->left);
	for (; (size = mbtowc(&character, text, MB_CUR_MAX)) != 0; text += MAX(size, 1)) {
		character = size < 0 ? L'?' : showable(character);
		if (take_columns(area, wcwidth(character)).width < wcwidth(character))
			return;
		addnwstr(&character, 1);
	}
}

void draw_text(struct area *area, enum style style, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	put(area, style, text);
}

void draw_cell(struct area *area, enum style style, int width, const char *text)
{
	struct area cell = take_columns(area, abs(width));

	for (int spare = width > 0 ? cell.width - text_width(text) : 0; spare > 0; spare--)
		put(&cell, style, " ");
	put(&cell, style, text);
	for (int spare = cell.width; spare > 0; spare--)
		put(&cell, style, " ");
}

static double point_at(const struct graph *graph, int age)
{
	return history_get(graph->history, graph->last_slot - (uint64_t)age) * graph->scale;
}

/* 1, 2 or 5 times a power of ten, so that the scale holds still. */
static double round_up(double number)
{
	double power = pow(10, floor(log10(number)));

	return power * (number <= power       ? 1
			: number <= 2 * power ? 2
			: number <= 5 * power ? 5
					      : 10);
}

static double top_of(const struct graph *graph, int width)
{
	double highest = 0;

	for (int age = 0; age < width; age++)
		highest = fmax(highest, point_at(graph, age));
	if (graph->limit > 0 && graph->limit >= highest)
		return graph->limit;
	return highest > 0 ? round_up(highest) : 1;
}

/* Zero gets the thinnest block, and only what was not measured stays blank. */
static void draw_column(struct area column, enum style style, double share)
{
	static const char *const blocks[2][EIGHTHS] = {
		{ "_", "_", ".", ".", ":", ":", "#", "#" },
		{ "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};

	if (isnan(share))
		return;

	int left = MAX((int)lround(share * column.height * EIGHTHS), 1);

	for (int line = column.height - 1; line >= 0 && left > 0; line--, left -= EIGHTHS) {
		struct area cell = { column.top + line, column.left, 1, 1 };

		put(&cell, style, blocks[unicode][MIN(left, EIGHTHS) - 1]);
	}
}

void draw_graph(struct area area, const struct graph *graph)
{
	struct area axis = take_columns(&area, area.width >= 3 * AXIS_WIDTH ? AXIS_WIDTH + 1 : 0);
	double top = top_of(graph, area.width);

	for (int i = 0; axis.height > 0; i++) {
		struct area line = take_lines(&axis, 1);

		draw_cell(&line, STYLE_FAINT, AXIS_WIDTH,
			  i == 0             ? format_quantity(top, graph->unit).text
			  : axis.height == 0 ? "0"
					     : "");
		put(&line, STYLE_FAINT, unicode ? "│" : "|");
	}
	while (area.width > 0) {
		struct area column = take_columns(&area, 1);

		draw_column(column, graph->style, point_at(graph, area.width) / top);
	}
}
