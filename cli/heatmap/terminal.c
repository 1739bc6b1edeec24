/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <sys/ioctl.h>

#include "cli/base/table.h"
#include "cli/base/units.h"
#include "cli/heatmap/heatmap.h"
#include "protocol/util.h"

#define USUAL_WIDTH 80
#define DOTS_HIGH_MAX 48
#define DOTS_A_REGION_MAX 8
#define LEGEND_WIDTH 30
#define SHADES " .:-=+*#%@"

enum layer {
	FOREGROUND = 38,
	BACKGROUND = 48,
};

/* A character is two square dots, one above the other. */
struct canvas {
	const struct heatmap *heatmap;
	uint32_t width, height;
	bool color;
};

static void set_color(enum layer layer, double level)
{
	const char *ability = getenv("COLORTERM");
	struct color color = heat_color(level);

	if (ability && (streq(ability, "truecolor") || streq(ability, "24bit"))) {
		printf("\033[%d;2;%.0f;%.0f;%.0fm", layer, 255 * color.red, 255 * color.green,
		       255 * color.blue);
		return;
	}

	/* The nearest in the 256-colour cube would not always be lighter for more. These are. */
	static const uint8_t ramp[] = { 53, 54, 60, 61, 31, 36, 37, 42, 77, 113, 148, 184, 226 };
	const int grey = 244, last = ARRAY_LENGTH(ramp) - 1;

	printf("\033[%d;5;%dm", layer, isnan(level) ? grey : ramp[lround(level * last)]);
}

static void put_dots(const struct canvas *canvas, double upper, double lower)
{
	double level = fmax(upper, lower);

	if (!canvas->color) {
		putchar(isnan(level) ? '?'
				     : SHADES[(int)ceil(level * (double)(strlen(SHADES) - 1))]);
		return;
	}
	set_color(FOREGROUND, upper);
	set_color(BACKGROUND, lower);
	fputs("▀", stdout);
}

/* Where a dot covers several regions it shows the costliest, so that no hot spot is lost. */
static double level_at(const struct canvas *canvas, uint64_t x, uint64_t y)
{
	const struct grid *grid = &canvas->heatmap->grid;
	uint64_t left = x * grid->columns / canvas->width, top = y * grid->rows / canvas->height;
	uint64_t right = MAX((x + 1) * grid->columns / canvas->width, left + 1);
	uint64_t bottom = MAX((y + 1) * grid->rows / canvas->height, top + 1);
	double most = NAN;

	for (uint64_t row = top; row < bottom; row++)
		for (uint64_t column = left; column < right; column++)
			most = fmax(most, grid->values[row * grid->columns + column]);
	return heatmap_level(canvas->heatmap, most);
}

static struct canvas fit_canvas(const struct heatmap *heatmap)
{
	const struct grid *grid = &heatmap->grid;
	struct winsize window;
	bool sized = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 2;
	double room = (sized ? window.ws_col : USUAL_WIDTH) - 2;
	double scale = fmin(room / grid->columns, (double)DOTS_HIGH_MAX / grid->rows);

	if (scale >= 1)
		scale = fmin(floor(scale), DOTS_A_REGION_MAX);
	return (struct canvas){ heatmap, MAX((uint32_t)(scale * grid->columns), 1),
				MAX((uint32_t)(scale * grid->rows), 1), wants_color(stdout) };
}

static void print_edge(const struct canvas *canvas)
{
	if (canvas->color)
		return;
	for (uint32_t x = 0; x < canvas->width + 2; x++)
		putchar(x == 0 || x > canvas->width ? '+' : '-');
	putchar('\n');
}

static void print_map(const struct canvas *canvas)
{
	print_edge(canvas);
	for (uint32_t y = 0; y < canvas->height; y += 2) {
		fputs(canvas->color ? "" : "|", stdout);
		for (uint32_t x = 0; x < canvas->width; x++)
			put_dots(canvas, level_at(canvas, x, y),
				 level_at(canvas, x, MIN(y + 1, canvas->height - 1)));
		puts(canvas->color ? "\033[0m" : "|");
	}
	print_edge(canvas);
}

static void print_legend(const struct canvas *canvas)
{
	const struct heatmap *heatmap = canvas->heatmap;
	enum gpuc_unit unit = heatmap->grid.counter->unit;

	printf("\n%s ", format_quantity(heatmap->low, unit).text);
	for (int i = 0; i < LEGEND_WIDTH; i++)
		put_dots(canvas, i / (LEGEND_WIDTH - 1.0), i / (LEGEND_WIDTH - 1.0));
	printf("%s %s a region (%s)\n", canvas->color ? "\033[0m" : "",
	       format_quantity(heatmap->high, unit).text, gpuc_unit_name(unit));
}

static void print_hot_spots(const struct heatmap *heatmap)
{
	struct table table = { 0 };

	if (heatmap->hot_spot_count == 0) {
		puts("\nEvery region costs the same.");
		return;
	}
	putchar('\n');
	table_add_column(&table, "COSTLIEST REGIONS", ALIGN_LEFT);
	table_add_column(&table, "COST", ALIGN_LEFT);
	for (size_t i = 0; i < heatmap->hot_spot_count; i++) {
		table_add_cell(&table, "%s", hot_spot_place(heatmap, &heatmap->hot_spots[i]).text);
		table_add_cell(&table, "%s", hot_spot_cost(heatmap, &heatmap->hot_spots[i]).text);
	}
	table_print(&table, stdout);
	table_release(&table);
}

void heatmap_print(const struct heatmap *heatmap)
{
	const struct canvas canvas = fit_canvas(heatmap);

	printf("%s\n%s\n\n", heatmap->grid.counter->name, heatmap_describe(heatmap).text);
	print_map(&canvas);
	print_legend(&canvas);
	print_hot_spots(heatmap);
}
