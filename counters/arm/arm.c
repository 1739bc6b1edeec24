/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "counters/arm/arm.h"
#include "counters/arm/list.h"
#include "counters/arm/store.h"
#include "counters/backend.h"
#include "protocol/util.h"

#define PASS_BYTES_MAX (ARM_STORES_BYTES_MAX / 4)
#define PASS_GRIDS_MAX 4096
#define PASS_REGIONS_MAX (1U << 20)

/* A pass of the plan, as the driver is asked for it: its own counters, the witness, then padding.
 */
struct selection {
	uint32_t families;
	uint32_t count;
	uint32_t ids[];
};

/* One render pass. Its buffers are kept for the slot's next sample. */
struct slot {
	VkRenderPassPerformanceCountersByRegionBeginInfoARM info;
	struct buffer addresses, totals;
	struct arm_store store;
	struct arm_layout layout;
	VkExtent2D area;
	uint32_t subpasses, layers;
	uint64_t start, grid_stride; /* in the store */
	enum gpuc_skip skip;
	bool has_totals;
};

struct arm {
	struct arm_list list;
	VkPhysicalDevicePerformanceCountersByRegionFeaturesARM features;
	struct arm_device device;
	uint64_t alignment; /* 0 if the driver's limits make no sense */
	uint32_t selection_count;
	struct buffer counters, values; /* of the grid that is being decoded */
	struct slot slots[CAPTURE_SAMPLES_MAX];
};

static void *refill(struct buffer *buffer, size_t size)
{
	buffer_consume(buffer, buffer_size(buffer));

	void *bytes = buffer_extend(buffer, size);

	return bytes ? memset(bytes, 0, size) : NULL;
}

static void release_memory(struct arm *arm)
{
	for (struct slot *slot = arm->slots; slot < arm->slots + CAPTURE_SAMPLES_MAX; slot++) {
		arm_store_release(&arm->device, &slot->store);
		buffer_release(&slot->addresses);
		buffer_release(&slot->totals);
	}
	buffer_release(&arm->counters);
	buffer_release(&arm->values);
}

static void arm_close(void *backend)
{
	struct arm *arm = backend;

	free(arm->list.counters);
	free(arm);
}

static void *arm_open(const struct capture_gpu *gpu, struct capture *capture)
{
	struct arm *arm = calloc(1, sizeof(*arm));

	if (!arm)
		return NULL;

	VkPhysicalDeviceFeatures2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
					  .pNext = &arm->features };

	arm->features.sType =
		VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_COUNTERS_BY_REGION_FEATURES_ARM;
	gpu->get_features(gpu->physical, &all);
	if (!arm->features.performanceCountersByRegion ||
	    arm_list_read(&arm->list, gpu, &capture->offer) < 0) {
		arm_close(arm);
		return NULL;
	}
	/* With absurd limits the counters are still offered, so that each pass can say why it
	 * fails. */
	if (arm_limits_are_sane(&arm->list.limits))
		arm->alignment = arm_base_alignment(&arm->list.limits);
	CAPTURE_PROC(gpu, vkGetPhysicalDeviceMemoryProperties)(gpu->physical, &arm->device.memory);
	capture->needs.features = (VkBaseOutStructure *)&arm->features;
	capture->needs.buffer_device_address = true;
	capture->measures_passes = true;
	return arm;
}

static int arm_attach(void *backend, VkDevice device, PFN_vkGetDeviceProcAddr get_proc)
{
	return arm_device_load(&((struct arm *)backend)->device, device, get_proc);
}

static void select_counter(struct selection *selection, const struct arm_counter *counter)
{
	uint32_t place = 0;

	while (place < selection->count && selection->ids[place] != counter->id)
		place++;
	if (place == selection->count)
		selection->ids[selection->count++] = counter->id;
	selection->families &= counter->families;
}

static bool can_add(const struct arm *arm, const struct selection *selection, uint32_t counter)
{
	return selection->count < arm->list.limits.maxPerRegionPerformanceCounters &&
	       selection->families & arm->list.counters[counter].families;
}

static bool needs_padding(const struct arm *arm, const struct selection *selection)
{
	return !selection->count || arm_stride_is_ambiguous(&arm->list.limits, selection->count);
}

static int arm_prepare(void *backend, struct capture_pass *pass)
{
	struct arm *arm = backend;
	const struct arm_list *list = &arm->list;
	struct selection *selection =
		calloc(1, sizeof(*selection) + list->count * sizeof(uint32_t));

	if (!selection)
		return -ENOMEM;
	selection->families = UINT32_MAX;
	for (uint32_t i = 0; i < pass->count; i++)
		if (pass->counters[i] < list->count)
			select_counter(selection, &list->counters[pass->counters[i]]);
	if (list->witness >= 0 && can_add(arm, selection, list->witness))
		select_counter(selection, &list->counters[list->witness]);
	for (uint32_t i = 0; arm->alignment && i < list->count && needs_padding(arm, selection);
	     i++)
		if (can_add(arm, selection, i))
			select_counter(selection, &list->counters[i]);
	pass->data = selection;
	arm->selection_count++;
	return 0;
}

/* A sample keeps its pass, so none is in flight once the last has gone. */
static void arm_discard(void *backend, struct capture_pass *pass)
{
	struct arm *arm = backend;

	free(pass->data);
	if (--arm->selection_count == 0)
		release_memory(arm);
}

enum gpuc_skip arm_check_pass(const struct capture_render_pass *pass)
{
	if (pass->is_protected)
		return GPUC_SKIP_PROTECTED;
	/* It would go on capturing, and keeping others off the GPU, at every submission. */
	if (pass->is_reusable)
		return GPUC_SKIP_REUSABLE;
	/* The specification's count of addresses and its index formula disagree. */
	if (pass->multiview)
		return GPUC_SKIP_MULTIVIEW;
	/* Every piece would need the same addresses, and they may be recorded in any order. */
	if (pass->suspends_or_resumes)
		return GPUC_SKIP_SUSPENDED;
	/* Where the grid would start is not specified. */
	if (pass->area.offset.x || pass->area.offset.y)
		return GPUC_SKIP_OFFSET;
	/* Coarser regions are not written, and would read as idle. */
	if (pass->has_density_map)
		return GPUC_SKIP_DENSITY_MAP;
	return pass->subpasses && pass->layers ? GPUC_SKIP_NONE : GPUC_SKIP_NO_MEMORY;
}

static enum gpuc_skip lay_out(const struct arm *arm, struct slot *slot,
			      const struct selection *selection,
			      const struct capture_render_pass *pass)
{
	uint64_t grids = (uint64_t)pass->subpasses * pass->layers;

	if (pass->family >= 32 || !(selection->families & 1U << pass->family))
		return GPUC_SKIP_QUEUE_FAMILY;
	if (!arm->alignment || needs_padding(arm, selection) ||
	    selection->count > arm->list.limits.maxPerRegionPerformanceCounters)
		return GPUC_SKIP_DRIVER_LIMITS;
	slot->area = pass->area.extent;
	slot->subpasses = pass->subpasses;
	slot->layers = pass->layers;
	slot->layout = arm_layout_of(&arm->list.limits, slot->area, selection->count);
	if (!slot->layout.size)
		return GPUC_SKIP_NO_DATA;
	if (slot->layout.size > PASS_BYTES_MAX || grids > PASS_GRIDS_MAX ||
	    (uint64_t)slot->layout.columns * slot->layout.rows > PASS_REGIONS_MAX)
		return GPUC_SKIP_TOO_LARGE;
	slot->grid_stride = arm_align(slot->layout.size, arm->alignment);
	return grids * slot->grid_stride > PASS_BYTES_MAX ? GPUC_SKIP_TOO_LARGE : GPUC_SKIP_NONE;
}

static const VkDeviceAddress *place_grids(struct arm *arm, struct slot *slot, uint32_t grids)
{
	VkDeviceAddress *addresses = refill(&slot->addresses, grids * sizeof(*addresses));

	if (!addresses || arm_store_prepare(&arm->device, &slot->store,
					    grids * slot->grid_stride + arm->alignment) < 0)
		return NULL;
	slot->start = arm_align(slot->store.address, arm->alignment) - slot->store.address;
	for (uint32_t i = 0; i < grids; i++)
		addresses[i] = slot->store.address + slot->start + i * slot->grid_stride;
	return addresses;
}

static struct slot *slot_of(const struct capture_sample *sample)
{
	return &((struct arm *)sample->backend)->slots[sample->slot];
}

static int arm_begin(const struct capture_sample *sample)
{
	slot_of(sample)->has_totals = false;
	return 0;
}

static const void *arm_begin_render_pass(const struct capture_sample *sample,
					 const struct capture_render_pass *pass, const void *next)
{
	struct selection *selection = sample->pass->data;
	struct slot *slot = slot_of(sample);
	uint32_t grids = pass->subpasses * pass->layers;

	slot->skip = lay_out(sample->backend, slot, selection, pass);
	if (slot->skip)
		return next;
	slot->info = (VkRenderPassPerformanceCountersByRegionBeginInfoARM){
		.sType =
			VK_STRUCTURE_TYPE_RENDER_PASS_PERFORMANCE_COUNTERS_BY_REGION_BEGIN_INFO_ARM,
		.pNext = (void *)next,
		.counterAddressCount = grids,
		.pCounterAddresses = place_grids(sample->backend, slot, grids),
		.serializeRegions = pass->serialize_regions,
		.counterIndexCount = selection->count,
		.pCounterIndices = selection->ids,
	};
	if (!slot->info.pCounterAddresses)
		slot->skip = GPUC_SKIP_NO_MEMORY;
	return slot->skip ? next : &slot->info;
}

/* The proposal says that the host needs no barrier, but the conformance test records one. */
static void arm_end_render_pass(const struct capture_sample *sample)
{
	const struct arm *arm = sample->backend;
	VkMemoryBarrier barrier = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
				    VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_HOST_READ_BIT };

	if (!slot_of(sample)->skip)
		arm->device.barrier(sample->commands, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
				    VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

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
			  uint32_t first, arm_grid_sink *sink, void *data)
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
			     arm_grid_sink *sink, void *data)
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

enum gpuc_skip arm_decode(const struct capture_sample *sample, uint32_t first, arm_grid_sink *sink,
			  void *data)
{
	struct slot *slot = slot_of(sample);

	if (!sample->pass->data)
		return GPUC_SKIP_NO_MEMORY;
	if (slot->skip)
		return slot->skip;

	enum gpuc_skip skip = decode(sample, first, sink, data);

	arm_store_clear(&((struct arm *)sample->backend)->device, &slot->store);
	return skip;
}

bool arm_has_totals(const struct capture_sample *sample)
{
	return sample->pass->data && slot_of(sample)->has_totals;
}

static int arm_read(const struct capture_sample *sample, struct value *values, uint64_t *time_ns)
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

const struct capture_backend arm_backend = {
	.extension = VK_ARM_PERFORMANCE_COUNTERS_BY_REGION_EXTENSION_NAME,
	.exclusive = true,
	.open = arm_open,
	.attach = arm_attach,
	.close = arm_close,
	.prepare = arm_prepare,
	.discard = arm_discard,
	.begin = arm_begin,
	.begin_render_pass = arm_begin_render_pass,
	.end_render_pass = arm_end_render_pass,
	.read = arm_read,
};
