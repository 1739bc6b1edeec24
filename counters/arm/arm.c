/* SPDX-License-Identifier: MIT */
#include "counters/arm/arm.h"

#define PASS_BYTES_MAX (ARM_STORES_BYTES_MAX / 4)
#define PASS_GRIDS_MAX 4096
#define PASS_REGIONS_MAX (1U << 20)

/* A pass of the plan as the driver gets it: its own counters, the witness, then padding. */
struct selection {
	uint32_t families;
	uint32_t count;
	uint32_t ids[];
};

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
	/* With absurd limits they are still offered, so that each pass can say why it fails. */
	if (arm_limits_are_sane(&arm->list.limits))
		arm->alignment = arm_base_alignment(&arm->list.limits);
	CAPTURE_PROC(gpu, vkGetPhysicalDeviceMemoryProperties)(gpu->physical, &arm->device.memory);
	capture->needs.features = (VkBaseOutStructure *)&arm->features;
	capture->needs.buffer_device_address = true;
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

static enum gpuc_skip arm_check_pass(const struct capture_render_pass *pass)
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

const struct capture_backend arm_backend = {
	.extension = VK_ARM_PERFORMANCE_COUNTERS_BY_REGION_EXTENSION_NAME,
	.open = arm_open,
	.attach = arm_attach,
	.close = arm_close,
	.prepare = arm_prepare,
	.discard = arm_discard,
	.begin = arm_begin,
	.check_pass = arm_check_pass,
	.begin_render_pass = arm_begin_render_pass,
	.end_render_pass = arm_end_render_pass,
	.decode = arm_decode,
	.has_totals = arm_has_totals,
	.read = arm_read,
};
