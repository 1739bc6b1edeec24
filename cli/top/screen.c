/* SPDX-License-Identifier: MIT */
#define NCURSES_WIDECHAR 1

#include <curses.h>
#include <wchar.h>

#include "cli/base/units.h"
#include "cli/top/screen.h"
#include "protocol/util.h"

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
		[STYLE_FAINT] = { A_DIM, 0 },     [STYLE_BAR] = { A_REVERSE, 1 },
		[STYLE_SELECTED] = { A_BOLD, 5 }, [STYLE_KEY] = { A_REVERSE, 5 },
		[STYLE_WARNING] = { A_BOLD, 6 },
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

/* Fills the line but for its last `kept` columns. */
static void repeat(struct area *line, enum style style, const char *text, int kept)
{
	for (int left = line->width - kept; left > 0; left--)
		put(line, style, text);
}

void draw_cell(struct area *area, enum style style, int width, const char *text)
{
	struct area cell = take_columns(area, abs(width));

	if (width > 0)
		repeat(&cell, style, " ", text_width(text));
	put(&cell, style, text);
	repeat(&cell, style, " ", 0);
}

void draw_meter(struct area area, enum style style, double share)
{
	if (isnan(share))
		return;
	repeat(&area, style, unicode ? "━" : "#",
	       area.width - (int)lround(fmin(fmax(share, 0), 1) * area.width));
	repeat(&area, STYLE_FAINT, unicode ? "─" : ".", 0);
}

static double point_at(const struct graph *graph, int age)
{
	return history_get(graph->history, graph->last_slot - (uint64_t)age) * graph->scale;
}

/* To one digit, so that the scale holds still. */
static double round_up(double number)
{
	double power = pow(10, floor(log10(number)));

	return power * ceil(number / power);
}

static double top_of(const struct graph *graph, int width)
{
	double highest = 0;

	for (int age = 0; age < width; age++)
		highest = fmax(highest, point_at(graph, age));
	if (graph->limit > 0 && graph->limit >= highest)
		return graph->limit;
	return round_up(fmax(highest, graph->least));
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

/* The note is left out unless it fits whole. */
static void draw_edge(struct area line, const char *const corners[2], enum style style,
		      const char *title, const char *note)
{
	const char *rule = unicode ? "─" : "-";
	struct area inside = { line.top, line.left + 1, line.height, line.width - 2 };

	put(&line, STYLE_FAINT, unicode ? corners[0] : "+");
	repeat(&line, STYLE_FAINT, rule, 1);
	put(&line, STYLE_FAINT, unicode ? corners[1] : "+");

	draw_text(&inside, style, " %s ", title);
	if (*note && inside.width >= text_width(note) + 3) {
		take_columns(&inside, inside.width - text_width(note) - 2);
		draw_text(&inside, STYLE_FAINT, " %s ", note);
	}
}

static void draw_side(struct area column)
{
	while (column.height > 0) {
		struct area cell = take_lines(&column, 1);

		put(&cell, STYLE_FAINT, unicode ? "│" : "|");
	}
}

void draw_graph(struct area area, const struct graph *graph)
{
	int width = MIN(area.width - 2, HISTORY_LENGTH);
	double top = top_of(graph, width);
	autofree char *span = text_printf("%.0f s ago", (double)graph->slot_ns * width / NS_PER_S);
	autofree char *scale = text_printf("0 to %s", format_quantity(top, graph->unit).text);

	draw_edge(take_lines(&area, 1), (const char *[]){ "╭", "╮" }, graph->style, graph->title,
		  scale);

	struct area plot = take_lines(&area, area.height - 1);

	draw_edge(area, (const char *[]){ "╰", "╯" }, STYLE_FAINT, span, "");
	draw_side(take_columns(&plot, 1));
	while (plot.width > 1) {
		struct area column = take_columns(&plot, 1);

		draw_column(column, graph->style, point_at(graph, plot.width - 1) / top);
	}
	draw_side(plot);
}
