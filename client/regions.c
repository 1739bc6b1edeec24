/* SPDX-License-Identifier: MIT */
#include "client/regions.h"

static void json_counter(struct json *json, const struct regions *regions, uint32_t index)
{
	size_t count = grid_regions(regions->grid);

	json_text(json, index ? "," : "", regions->counters[index].name);
	json_text(json, ":{\"unit\":", unit_name(regions->counters[index].unit));
	for (size_t i = 0; i < count; i++)
		json_number(json, i ? "," : ",\"values\":[", regions->values[index * count + i]);
	json_raw(json, "]}");
}

static void json_grid(struct json *json, const struct regions *regions)
{
	const struct pass_grid *grid = regions->grid;

	json_integer(json, ",\"layer\":", grid->layer);
	json_integer(json, ",\"width\":", grid->width);
	json_integer(json, ",\"height\":", grid->height);
	json_integer(json, ",\"regionWidth\":", grid->region_width);
	json_integer(json, ",\"regionHeight\":", grid->region_height);
	json_integer(json, ",\"columns\":", grid_columns(grid));
	json_integer(json, ",\"rows\":", grid_rows(grid));
	json_raw(json, ",\"counters\":{");
	for (uint32_t i = 0; i < regions->counter_count; i++)
		json_counter(json, regions, i);
	json_raw(json, "}");
}

void json_regions(struct json *json, const struct regions *regions)
{
	const struct pass_grid *grid = regions->grid;

	json_text(json, "{\"type\":", grid->skip ? "skipped_pass" : "regions");
	json_integer(json, ",\"pid\":", regions->pid);
	json_text(json, ",\"process\":", regions->process);
	json_text(json, ",\"device\":", regions->device);
	json_integer(json, ",\"frameIndex\":", grid->frame_index);
	json_text(json, ",\"pass\":", grid->pass);
	json_integer(json, ",\"passIndex\":", grid->pass_index);
	if (grid->skip)
		json_text(json, ",\"reason\":", skip_name(grid->skip));
	else
		json_grid(json, regions);
	json_raw(json, "}");
}

uint32_t gpuc_regions_get_pid(const struct gpuc_regions *regions)
{
	return regions->wire.pid;
}

const char *gpuc_regions_get_process(const struct gpuc_regions *regions)
{
	return regions->wire.process;
}

uint64_t gpuc_regions_get_frame_index(const struct gpuc_regions *regions)
{
	return regions->wire.grid->frame_index;
}

const char *gpuc_regions_get_pass(const struct gpuc_regions *regions)
{
	return regions->wire.grid->pass;
}

uint32_t gpuc_regions_get_pass_index(const struct gpuc_regions *regions)
{
	return regions->wire.grid->pass_index;
}

uint32_t gpuc_regions_get_layer(const struct gpuc_regions *regions)
{
	return regions->wire.grid->layer;
}

enum gpuc_skip gpuc_regions_get_skip(const struct gpuc_regions *regions)
{
	return regions->wire.grid->skip;
}

uint32_t gpuc_regions_get_width(const struct gpuc_regions *regions)
{
	return regions->wire.grid->width;
}

uint32_t gpuc_regions_get_height(const struct gpuc_regions *regions)
{
	return regions->wire.grid->height;
}

uint32_t gpuc_regions_get_region_width(const struct gpuc_regions *regions)
{
	return regions->wire.grid->region_width;
}

uint32_t gpuc_regions_get_region_height(const struct gpuc_regions *regions)
{
	return regions->wire.grid->region_height;
}

size_t gpuc_regions_get_counter_count(const struct gpuc_regions *regions)
{
	return regions->wire.counter_count;
}

uint32_t gpuc_regions_get_columns(const struct gpuc_regions *regions)
{
	return grid_columns(regions->wire.grid);
}

uint32_t gpuc_regions_get_rows(const struct gpuc_regions *regions)
{
	return grid_rows(regions->wire.grid);
}

const char *gpuc_regions_get_name(const struct gpuc_regions *regions, size_t counter)
{
	return counter < regions->wire.counter_count ? regions->wire.counters[counter].name : NULL;
}

enum gpuc_unit gpuc_regions_get_unit(const struct gpuc_regions *regions, size_t counter)
{
	return counter < regions->wire.counter_count ? regions->wire.counters[counter].unit
						     : GPUC_UNIT_GENERIC;
}

const double *gpuc_regions_get_values(const struct gpuc_regions *regions, size_t counter)
{
	if (counter >= regions->wire.counter_count)
		return NULL;
	return regions->wire.values + counter * grid_regions(regions->wire.grid);
}
