/* SPDX-License-Identifier: MIT */
#include "counters/arm/arm.h"

/* Subpasses are added up, since the driver may have merged any of them into one grid. */
static uint64_t add_layer(const struct slot *slot, uint32_t layer, uint32_t place, uint32_t scale,
			  double *values)
{
	uint64_t total = 0;

	for (uint32_t subpass = 0; subpass < slot->subpasses; subpass++) {
		uint64_t offset =
			slot->start + (subpass * slot->layers + layer) * slot->grid_stride;

		total += arm_layout_add(&slot->layout, slot->store.bytes + offset, place, scale,
					values);
	}
	return total * scale;
}

static uint64_t fill_pixels(const struct pass_grid *grid, double *values)
{
	for (uint64_t y = 0; y < grid->height; y += grid->region_height)
		for (uint64_t x = 0; x < grid->width; x += grid->region_width)
			*values++ = (double)(MIN(grid->region_width, grid->width - x) *
					     MIN(grid->region_height, grid->height - y));
	return (uint64_t)grid->width * grid->height;
}

/* A driver that was not given the GPU to itself writes zeros, and reports no error. */
static bool has_data(const struct slot *slot)
{
	const char *bytes = slot->store.bytes;

	return bytes[0] || memcmp(bytes, bytes + 1, slot->store.dirty - 1) != 0;
}

static bool decode_layers(const struct capture_sample *sample, struct pass_grid *grid,
			  uint32_t first, capture_grid_sink *sink, void *data)
{
	struct arm *arm = sample->backend;
	struct slot *slot = slot_of(sample);
	const struct capture_pass *pass = sample->pass;
	size_t regions = grid_regions(grid), step = sink ? regions : 0;
	struct grid_counter *counters = refill(&arm->counters, pass->count * sizeof(*counters));
	uint64_t *totals = refill(&slot->totals, pass->count * sizeof(*totals));

	for (grid->layer = 0; grid->layer < slot->layers; grid->layer++) {
		double *values =
			refill(&arm->values, MAX(regions, step * pass->count) * sizeof(*values));

		if (!values || !counters || !totals)
			return false;
		for (uint32_t i = 0, place = 0; i < pass->count; i++) {
			uint32_t counter = pass->counters[i];

			counters[i].counter = first + counter;
			totals[i] += counter < arm->list.count
					     ? add_layer(slot, grid->layer, place++,
							 arm->list.counters[counter].scale,
							 values + i * step)
					     : fill_pixels(grid, values + i * step);
		}
		if (sink)
			sink(data, &(struct regions){ .grid = grid,
						      .counters = counters,
						      .counter_count = pass->count,
						      .values = values,
						      .value_count = regions * pass->count });
	}
	return true;
}

static enum gpuc_skip decode(const struct capture_sample *sample, uint32_t first,
			     capture_grid_sink *sink, void *data)
{
	struct arm *arm = sample->backend;
	struct slot *slot = slot_of(sample);
	VkExtent2D region = arm->list.limits.performanceCounterRegionSize;
	struct pass_grid grid = { .width = slot->area.width,
				  .height = slot->area.height,
				  .region_width = region.width,
				  .region_height = region.height };
	enum gpuc_skip skip = GPUC_SKIP_NONE;

	if (!arm_store_fetch(&arm->device, &slot->store) || !has_data(slot))
		return GPUC_SKIP_NO_DATA;
	if (sink && !arm->list.limits.identityTransformOrder)
		skip = GPUC_SKIP_UNKNOWN_ORDER;
	else if (sink && grid_regions(&grid) * sample->pass->count > GRID_VALUES_MAX)
		skip = GPUC_SKIP_TOO_LARGE;
	slot->has_totals = decode_layers(sample, &grid, first, skip ? NULL : sink, data);
	return slot->has_totals ? skip : GPUC_SKIP_NO_MEMORY;
}

enum gpuc_skip arm_decode(const struct capture_sample *sample, uint32_t first,
			  capture_grid_sink *sink, void *data)
{
	struct slot *slot = slot_of(sample);

	if (slot->skip)
		return slot->skip;

	enum gpuc_skip skip = decode(sample, first, sink, data);

	arm_store_clear(&((struct arm *)sample->backend)->device, &slot->store);
	return skip;
}

bool arm_has_totals(const struct capture_sample *sample)
{
	return slot_of(sample)->has_totals;
}

int arm_read(const struct capture_sample *sample, struct value *values, uint64_t *time_ns)
{
	const struct arm_list *list = &((struct arm *)sample->backend)->list;
	const uint64_t *totals = buffer_data(&slot_of(sample)->totals);

	if (!arm_has_totals(sample))
		return -ENODATA;
	for (uint32_t i = 0; i < sample->pass->count; i++) {
		uint32_t counter = sample->pass->counters[i];

		values[i] = value_measured((double)totals[i], counter < list->count
								      ? list->counters[counter].unit
								      : GPUC_UNIT_GENERIC);
	}
	return 0;
}
