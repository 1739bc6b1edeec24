/* SPDX-License-Identifier: MIT */
#include <cairo.h>
#include <fontconfig/fontconfig.h>
#include <math.h>

#include "cli/base/print.h"
#include "cli/base/units.h"
#include "cli/heatmap/heatmap.h"
#include "protocol/util.h"

#define MARGIN 28
#define MAP_LEFT 72
#define MAP_TOP 112
#define MAP_WIDTH_MAX 960
#define MAP_HEIGHT_MAX 640
#define SIDE_WIDTH 340
#define LEGEND_HEIGHT 16
#define SPOT_HEIGHT 48
#define SIDE_HEIGHT (130 + HOT_SPOTS_MAX * SPOT_HEIGHT)
#define BADGE_RADIUS 10

#define FLUSH_LEFT 0.0
#define CENTRED 0.5
#define FLUSH_RIGHT 1.0

struct picture {
	const struct heatmap *heatmap;
	cairo_t *cairo;
	double scale; /* of the pass's pixels */
	double map_width, map_height, width, height;
};

struct style {
	double size, grey;
	cairo_font_weight_t weight;
};

static const struct style title = { 22, 0.1, CAIRO_FONT_WEIGHT_BOLD };
static const struct style heading = { 14, 0.1, CAIRO_FONT_WEIGHT_BOLD };
static const struct style body = { 14, 0.15, CAIRO_FONT_WEIGHT_NORMAL };
static const struct style faint = { 12, 0.35, CAIRO_FONT_WEIGHT_NORMAL };

/* Text that would run off the picture is set smaller. */
static void draw_text(const struct picture *picture, const struct style *style, double x, double y,
		      double alignment, const char *text)
{
	cairo_t *cairo = picture->cairo;
	double room = picture->width - MARGIN - x;
	cairo_text_extents_t extents;

	cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, style->weight);
	cairo_set_font_size(cairo, style->size);
	cairo_text_extents(cairo, text, &extents);
	if (alignment == FLUSH_LEFT && extents.x_advance > room)
		cairo_set_font_size(cairo, style->size * room / extents.x_advance);
	cairo_set_source_rgb(cairo, style->grey, style->grey, style->grey);
	cairo_move_to(cairo, x - alignment * extents.x_advance, y);
	cairo_show_text(cairo, text);
	cairo_new_path(cairo);
}

static void fill(cairo_t *cairo, double level, double x, double y, double width, double height)
{
	struct color color = heat_color(level);

	cairo_set_source_rgb(cairo, color.red, color.green, color.blue);
	cairo_rectangle(cairo, x, y, width, height);
	cairo_fill(cairo);
}

/* Whole pixels, so that neighbours leave no seam. The last column and row may be partial. */
static cairo_rectangle_t place_region(const struct picture *picture, uint32_t column, uint32_t row)
{
	const struct grid *grid = &picture->heatmap->grid;
	double width = grid->region_width * picture->scale;
	double height = grid->region_height * picture->scale;
	double x = round(column * width), y = round(row * height);

	return (cairo_rectangle_t){ MAP_LEFT + x, MAP_TOP + y,
				    fmin(round((column + 1) * width), picture->map_width) - x,
				    fmin(round((row + 1) * height), picture->map_height) - y };
}

static void draw_map(const struct picture *picture)
{
	const struct grid *grid = &picture->heatmap->grid;
	const double *value = grid->values;

	for (uint32_t row = 0; row < grid->rows; row++) {
		for (uint32_t column = 0; column < grid->columns; column++) {
			cairo_rectangle_t box = place_region(picture, column, row);

			fill(picture->cairo, heatmap_level(picture->heatmap, *value++), box.x,
			     box.y, box.width, box.height);
		}
	}
}

static void draw_axes(const struct picture *picture)
{
	const struct grid *grid = &picture->heatmap->grid;
	uint32_t across = grid->region_width, down = grid->region_height;
	char text[16];

	while (across * picture->scale < 56)
		across *= 2;
	while (down * picture->scale < 56)
		down *= 2;
	for (uint32_t x = 0; x <= grid->width; x += across) {
		snprintf(text, sizeof(text), "%u", x);
		draw_text(picture, &faint, MAP_LEFT + x * picture->scale, MAP_TOP - 8, CENTRED,
			  text);
	}
	for (uint32_t y = 0; y <= grid->height; y += down) {
		snprintf(text, sizeof(text), "%u", y);
		draw_text(picture, &faint, MAP_LEFT - 8, MAP_TOP + y * picture->scale + 5,
			  FLUSH_RIGHT, text);
	}
}

static void draw_legend(const struct picture *picture, double left)
{
	const struct heatmap *heatmap = picture->heatmap;
	enum gpuc_unit unit = heatmap->grid.counter->unit;
	autofree char *caption =
		text_printf("In one region (%s)", unit ? gpuc_unit_name(unit) : "count");
	const int width = SIDE_WIDTH - MARGIN;

	draw_text(picture, &heading, left, MAP_TOP + 12, FLUSH_LEFT, caption);
	for (int x = 0; x < width; x++)
		fill(picture->cairo, x / (width - 1.0), left + x, MAP_TOP + 26, 1, LEGEND_HEIGHT);
	for (int i = 0; i <= 2; i++) {
		double level = i / 2.0;

		draw_text(
			picture, &faint, left + level * width, MAP_TOP + 42 + LEGEND_HEIGHT, level,
			format_quantity(heatmap->low + level * (heatmap->high - heatmap->low), unit)
				.text);
	}
}

static void draw_badge(const struct picture *picture, double x, double y, double radius,
		       size_t rank)
{
	const struct style style = { 1.2 * radius, 0.1, CAIRO_FONT_WEIGHT_BOLD };

	cairo_arc(picture->cairo, x, y, radius, 0, 2 * M_PI);
	cairo_set_source_rgb(picture->cairo, 1, 1, 1);
	cairo_fill_preserve(picture->cairo);
	cairo_set_source_rgb(picture->cairo, 0.1, 0.1, 0.1);
	cairo_set_line_width(picture->cairo, 1);
	cairo_stroke(picture->cairo);
	draw_text(picture, &style, x, y + 0.45 * radius, CENTRED,
		  (char[]){ (char)('0' + rank), '\0' });
}

static void draw_hot_spots(const struct picture *picture, double left)
{
	const struct heatmap *heatmap = picture->heatmap;
	double y = MAP_TOP + 104;

	draw_text(picture, &heading, left, y, FLUSH_LEFT,
		  heatmap->hot_spot_count ? "Costliest regions" : "Every region costs the same");
	for (size_t i = heatmap->hot_spot_count; i-- > 0;) {
		const struct hot_spot *spot = &heatmap->hot_spots[i];
		cairo_rectangle_t box = place_region(picture, spot->column, spot->row);
		double line = y + 30 + (double)i * SPOT_HEIGHT, text_left = left + 3 * BADGE_RADIUS;

		draw_badge(picture, box.x + box.width / 2, box.y + box.height / 2,
			   fmax(fmin(box.width / 3, BADGE_RADIUS), 7), i + 1);
		draw_badge(picture, left + BADGE_RADIUS, line + 3, BADGE_RADIUS, i + 1);
		draw_text(picture, &body, text_left, line, FLUSH_LEFT,
			  hot_spot_cost(heatmap, spot).text);
		draw_text(picture, &faint, text_left, line + 18, FLUSH_LEFT,
			  hot_spot_place(heatmap, spot).text);
	}
}

static struct picture lay_out(const struct heatmap *heatmap)
{
	const struct grid *grid = &heatmap->grid;
	struct picture picture = {
		.heatmap = heatmap,
		.scale = fmin((double)MAP_WIDTH_MAX / grid->width,
			      (double)MAP_HEIGHT_MAX / grid->height),
	};

	picture.map_width = round(grid->width * picture.scale);
	picture.map_height = round(grid->height * picture.scale);
	picture.width = MAP_LEFT + fmax(picture.map_width, SIDE_WIDTH) + MARGIN + SIDE_WIDTH;
	picture.height = MAP_TOP + fmax(picture.map_height, SIDE_HEIGHT) + MARGIN;
	return picture;
}

/* A failed write shows in the stream, whose owner reports it. */
static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned length)
{
	fwrite(bytes, 1, length, stream);
	return CAIRO_STATUS_SUCCESS;
}

int heatmap_write_png(const struct heatmap *heatmap, FILE *stream)
{
	struct picture picture = lay_out(heatmap);
	cairo_surface_t *surface = cairo_image_surface_create(
		CAIRO_FORMAT_RGB24, (int)picture.width, (int)picture.height);

	picture.cairo = cairo_create(surface);
	cairo_set_source_rgb(picture.cairo, 1, 1, 1);
	cairo_paint(picture.cairo);
	draw_text(&picture, &title, MARGIN, 44, FLUSH_LEFT, heatmap->grid.counter->name);
	draw_text(&picture, &body, MARGIN, 70, FLUSH_LEFT, heatmap_describe(heatmap).text);
	draw_map(&picture);
	draw_axes(&picture);
	draw_legend(&picture, picture.width - SIDE_WIDTH);
	draw_hot_spots(&picture, picture.width - SIDE_WIDTH);

	cairo_status_t status = cairo_status(picture.cairo);

	if (status == CAIRO_STATUS_SUCCESS)
		status = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
	cairo_destroy(picture.cairo);
	cairo_surface_destroy(surface);
	/* Both keep fonts for later, in a way that leak checkers cannot follow. */
	cairo_debug_reset_static_data();
	FcFini();
	return status ? -print_error("cannot draw the picture: %s", cairo_status_to_string(status))
		      : 0;
}
