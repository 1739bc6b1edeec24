/* SPDX-License-Identifier: MIT */
#include "cli/recordings/gallery.h"

#include <math.h>
#include <stdio.h>

#include "cli/base/memory.h"
#include "cli/base/units.h"
#include "protocol/util.h"

static size_t cell_count(const struct grid *grid)
{
	return (size_t)grid->columns * grid->rows;
}

void gallery_release(struct gallery *gallery)
{
	for (size_t i = 0; i < gallery->count; i++)
		free(gallery->items[i].grid.values);
}

/* Busy cycles are the nearest thing to time. A ratio says nothing of how much work there was. */
static int interest_of(const struct counter *counter)
{
	bool cycles = counter->unit == GPUC_UNIT_CYCLES;

	if (cycles && strcasestr(counter->name, "active"))
		return 4;
	if (strcasestr(counter->name, "warp"))
		return 3;
	return cycles ? 2 : counter->unit != GPUC_UNIT_PERCENTAGE;
}

static bool ranks_above(const struct heatmap *a, const struct heatmap *b)
{
	const struct counter *left = a->grid.counter, *right = b->grid.counter;

	if (interest_of(left) != interest_of(right))
		return interest_of(left) > interest_of(right);
	return left != right ? strcmp(left->name, right->name) < 0 : a->total > b->total;
}

static void measure(struct heatmap *heatmap)
{
	size_t measured = 0;

	for (size_t i = 0; i < cell_count(&heatmap->grid); i++) {
		double value = heatmap->grid.values[i];

		if (isnan(value))
			continue;
		measured++;
		heatmap->total += value;
		heatmap->low = MIN(heatmap->low, value);
		heatmap->high = MAX(heatmap->high, value);
	}
	heatmap->mean = heatmap->total / (double)MAX(measured, 1);
}

static void find_hot_spots(struct heatmap *heatmap)
{
	const struct grid *grid = &heatmap->grid;
	struct hot_spot *spots = heatmap->hot_spots;

	for (size_t i = 0; i < cell_count(grid); i++) {
		struct hot_spot spot = { i % grid->columns, i / grid->columns, grid->values[i] };
		size_t place = heatmap->hot_spot_count;

		if (!(spot.value > heatmap->mean + fabs(heatmap->mean) * 1e-9))
			continue;
		for (; place > 0 && spots[place - 1].value < spot.value; place--)
			if (place < HOT_SPOTS_MAX)
				spots[place] = spots[place - 1];
		if (place < HOT_SPOTS_MAX)
			spots[place] = spot;
		heatmap->hot_spot_count = MIN(heatmap->hot_spot_count + 1, HOT_SPOTS_MAX);
	}
}

/* The item that a new one would replace, or else a free place. */
static size_t find_rival(const struct gallery *gallery, const struct grid *grid)
{
	for (size_t i = 0; i < gallery->count; i++) {
		const struct grid *other = &gallery->items[i].grid;

		if (other->counter == grid->counter && other->pid == grid->pid &&
		    other->layer == grid->layer && streq(other->pass, grid->pass))
			return i;
	}
	return MIN(gallery->count, GALLERY_SIZE - 1);
}

void gallery_offer(struct gallery *gallery, const struct grid *grid)
{
	struct heatmap heatmap = { .grid = *grid };
	size_t place = find_rival(gallery, grid), size = cell_count(grid) * sizeof(double);

	measure(&heatmap);
	if (heatmap.low == heatmap.high ||
	    (place < gallery->count && !ranks_above(&heatmap, &gallery->items[place])))
		return;
	find_hot_spots(&heatmap);
	heatmap.grid.values = must(realloc(gallery->items[place].grid.values, size));
	memcpy(heatmap.grid.values, grid->values, size);
	gallery->count = MAX(gallery->count, place + 1);
	for (; place > 0 && ranks_above(&heatmap, &gallery->items[place - 1]); place--)
		gallery->items[place] = gallery->items[place - 1];
	gallery->items[place] = heatmap;
}

double heatmap_level(const struct heatmap *heatmap, double value)
{
	return (value - heatmap->low) / (heatmap->high - heatmap->low);
}

struct phrase heatmap_describe(const struct heatmap *heatmap)
{
	const struct grid *grid = &heatmap->grid;
	char layer[sizeof(", layer 4294967295,")] = "";
	struct phrase phrase;

	if (grid->layer)
		snprintf(layer, sizeof(layer), ", layer %u,", grid->layer);
	snprintf(phrase.text, sizeof(phrase.text),
		 "Pass \"%s\"%s in frame %.0f of pid %u: %u×%u pixels in regions of %u×%u",
		 grid->pass, layer, grid->frame_index, grid->pid, grid->width, grid->height,
		 grid->region_width, grid->region_height);
	return phrase;
}

struct phrase hot_spot_place(const struct heatmap *heatmap, const struct hot_spot *spot)
{
	static const char *const ninths[3][3] = {
		{ "top left", "top", "top right" },
		{ "left", "centre", "right" },
		{ "bottom left", "bottom", "bottom right" },
	};
	const struct grid *grid = &heatmap->grid;
	uint32_t left = spot->column * grid->region_width, top = spot->row * grid->region_height;
	uint32_t right = MIN(left + grid->region_width, grid->width) - 1;
	uint32_t bottom = MIN(top + grid->region_height, grid->height) - 1;
	struct phrase phrase;

	snprintf(phrase.text, sizeof(phrase.text), "%s, x %u-%u, y %u-%u",
		 ninths[3 * (top + bottom) / (2 * grid->height)]
		       [3 * (left + right) / (2 * grid->width)],
		 left, right, top, bottom);
	return phrase;
}

struct phrase hot_spot_cost(const struct heatmap *heatmap, const struct hot_spot *spot)
{
	struct quantity value = format_quantity(spot->value, heatmap->grid.counter->unit);
	struct phrase phrase;

	if (heatmap->mean > 0)
		snprintf(phrase.text, sizeof(phrase.text), "%s, %.1f× the mean", value.text,
			 spot->value / heatmap->mean);
	else
		snprintf(phrase.text, sizeof(phrase.text), "%s", value.text);
	return phrase;
}

static double blend(uint32_t from, uint32_t to, int shift, double share)
{
	return ((from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share) / 0xff;
}

struct color heat_color(double level)
{
	/* Viridis, by Stéfan van der Walt and Nathaniel Smith (CC0), at even steps. */
	static const uint32_t stops[HEAT_STEPS + 1] = { 0x440154, 0x472d7b, 0x3b528b,
							0x2c728e, 0x21918c, 0x28ae80,
							0x5ec962, 0xaddc30, 0xfde725 };

	if (isnan(level))
		return (struct color){ 0.5, 0.5, 0.5 };

	size_t step = (size_t)fmin(level * HEAT_STEPS, HEAT_STEPS - 1);
	double share = level * HEAT_STEPS - (double)step;

	return (struct color){ blend(stops[step], stops[step + 1], 16, share),
			       blend(stops[step], stops[step + 1], 8, share),
			       blend(stops[step], stops[step + 1], 0, share) };
}
