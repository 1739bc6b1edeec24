/* SPDX-License-Identifier: MIT */
/* The grids most worth showing, and what every picture of one shares. */
#pragma once

#include "cli/recordings/recording.h"

#define GALLERY_SIZE 24
#define HOT_SPOTS_MAX 5

struct hot_spot {
	uint32_t column, row;
	double value;
};

struct heatmap {
	struct grid grid;
	double total, mean;
	double low, high; /* the ends of its colour scale */
	struct hot_spot
		hot_spots[HOT_SPOTS_MAX]; /* the costliest regions, of those above the mean */
	size_t hot_spot_count;
};

/* The costliest frame of each pass and counter, the most telling first. Empty when zeroed. */
struct gallery {
	struct heatmap items[GALLERY_SIZE];
	size_t count;
};

void gallery_release(struct gallery *gallery);

/* Copies the grid if it earns a place. One that is all zeros holds no data. */
void gallery_offer(struct gallery *gallery, const struct grid *grid);

/* Where a value lies on the scale, from 0 to 1, or NaN. */
double heatmap_level(const struct heatmap *heatmap, double value);

struct phrase {
	char text[2 * NAME_SIZE + 64];
};

/* Its pass, frame and size. */
struct phrase heatmap_describe(const struct heatmap *heatmap);
/* "top left, x 0-63, y 0-63" */
struct phrase hot_spot_place(const struct heatmap *heatmap, const struct hot_spot *spot);
/* "5120 cyc, 8.0× the mean" */
struct phrase hot_spot_cost(const struct heatmap *heatmap, const struct hot_spot *spot);

struct color {
	double red, green, blue; /* sRGB, from 0 to 1 */
};

#define HEAT_STEPS 8

/* Lightness rises evenly with the level. Grey for NaN. */
struct color heat_color(double level);
