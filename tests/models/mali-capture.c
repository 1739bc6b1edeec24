/* SPDX-License-Identifier: MIT */
/*
 * One render pass that captures counters. Lavapipe copies the shaders' tally after each subpass,
 * even inside the pass, and the counters are written from that copy when the submission finishes.
 */
#include "tests/models/gpu.h"
#include "tests/models/mali.h"

#define BEGIN_INFO VK_STRUCTURE_TYPE_RENDER_PASS_PERFORMANCE_COUNTERS_BY_REGION_BEGIN_INFO_ARM
#define POISON 0xdead0000 /* Spoils each grid's first word for as long as it is pending. */

typedef VkRenderPassPerformanceCountersByRegionBeginInfoARM begin_info;

struct capture {
	struct object object;
	struct device *device;
	uint32_t subpasses, layers, subpasses_ended;
	uint64_t columns, rows, region_stride, row_stride;
	int counters[COUNTERS_MAX];
	uint32_t counter_count;
	struct scratch tallies; /* words[subpass][layer][row][TALLY_SIDE] */
	uint64_t last_batch;
	struct grid {
		VkDeviceAddress address;
		uint32_t first_word;
	} grids[];
};

static uint64_t round_up(uint64_t number, uint64_t step)
{
	return (number + step - 1) / step * step;
}

static uint32_t grid_count(const struct capture *capture)
{
	return capture->subpasses * capture->layers;
}

static uint64_t grid_size(const struct capture *capture)
{
	return capture->rows * capture->row_stride;
}

static bool check_pass(const struct device *device, const begin_info *info, struct pass_facts pass)
{
	require(device->has_extension, "extension-off", "the extension is not enabled");
	require(device->has_regions, "feature-off",
		"the performanceCountersByRegion feature is off");
	require(!find_in_chain(info->pNext, BEGIN_INFO), "chained-twice", "the counter structure");
	require(info->serializeRegions <= VK_TRUE, "not-boolean", "serializeRegions");
	require(!pass.area.offset.x && !pass.area.offset.y, "area-offset",
		"the grid's origin is unspecified");
	require(!pass.is_split, "suspended", "all pieces of a pass would need the same addresses");
	return require(!pass.is_multiview, "multiview", "the number of addresses is ambiguous") &&
	       require(info->counterIndexCount > 0 && info->pCounterIndices &&
			       info->pCounterAddresses,
		       "no-counters", "there are no counters or no addresses") &&
	       require(info->counterAddressCount == pass.subpasses * pass.layers, "11815",
		       "%u addresses for %u subpasses of %u layers", info->counterAddressCount,
		       pass.subpasses, pass.layers) &&
	       require(info->counterIndexCount <= mali_limits().maxPerRegionPerformanceCounters,
		       "11818", "%u counters are too many", info->counterIndexCount);
}

static bool take_counters(struct capture *capture, const begin_info *info)
{
	for (uint32_t i = 0; i < info->counterIndexCount; i++) {
		uint32_t id = info->pCounterIndices[i];

		capture->counters[capture->counter_count++] = mali_find_counter(id);
		if (!require(capture->counters[i] >= 0, "no-such-counter", "%u", id))
			return false;
		for (uint32_t j = 0; j < i; j++)
			require(info->pCounterIndices[j] != id, "counter-twice", "%u", id);
	}
	return true;
}

static bool overlaps(const struct capture *a, uint32_t grid, const struct capture *b,
		     uint32_t b_grids)
{
	for (uint32_t i = 0; i < b_grids; i++)
		if (a->grids[grid].address < b->grids[i].address + grid_size(b) &&
		    b->grids[i].address < a->grids[grid].address + grid_size(a))
			return true;
	return false;
}

static bool take_addresses(struct capture *capture, const begin_info *info)
{
	VkPhysicalDevicePerformanceCountersByRegionPropertiesARM limits = mali_limits();
	uint64_t slots = has_variant(VARIANT_WIDE_STRIDE) ? limits.maxPerRegionPerformanceCounters
							  : capture->counter_count;

	capture->region_stride = round_up(slots * sizeof(uint32_t), limits.regionAlignment);
	capture->row_stride =
		round_up(capture->columns * capture->region_stride, limits.rowStrideAlignment);
	for (uint32_t i = 0; i < grid_count(capture); i++) {
		VkDeviceAddress address = capture->grids[i].address = info->pCounterAddresses[i];

		if (!require(address, "null-address", "address %u is 0", i) ||
		    !mali_find_buffer(address, grid_size(capture)))
			return false;
		require(address % 4 == 0 && address % limits.regionAlignment == 0 &&
				address % limits.rowStrideAlignment == 0,
			"misaligned", "address %u", i);
		require(!overlaps(capture, i, capture, i), "grids-overlap", "within one pass");
	}
	return true;
}

static void check_apart(void *object, void *data)
{
	const struct capture *other = object, *capture = data;

	for (uint32_t i = 0;
	     is_pending(other->device, other->last_batch) && i < grid_count(capture); i++)
		require(!overlaps(capture, i, other, grid_count(other)), "grids-overlap",
			"with those of a pending pass");
}

/* NULL if its buffer is gone. */
static uint32_t *grid_words(const struct capture *capture, uint32_t grid)
{
	struct buffer *buffer = mali_find_buffer(capture->grids[grid].address, grid_size(capture));

	if (!buffer)
		return NULL;
	buffer->last_batch = capture->last_batch;
	return (uint32_t *)(uintptr_t)capture->grids[grid].address;
}

static void submit_capture(struct batch *batch, const struct op *op)
{
	struct capture *capture = object_find(KIND_CAPTURE, op->handle);

	objects_visit(KIND_CAPTURE, check_apart, capture);
	capture->last_batch = batch->serial;
	for (uint32_t i = 0; i < grid_count(capture); i++) {
		uint32_t *words = grid_words(capture, i);

		if (words)
			capture->grids[i].first_word = *words ^= POISON;
	}
	batch->device->is_lost |= has_variant(VARIANT_LOST);
	gpu->samples++;
	gpu->serialized += op->count;
}

/* Whether a driver overwrites or accumulates is unspecified. This one accumulates. */
static void write_region(const struct capture *capture, uint32_t grid, uint64_t region,
			 uint32_t fragments)
{
	if (has_variant(VARIANT_ROTATED))
		region = capture->rows * capture->columns - 1 - region;

	char *at = (char *)(uintptr_t)capture->grids[grid].address +
		   region / capture->columns * capture->row_stride +
		   region % capture->columns * capture->region_stride;

	for (uint32_t i = 0; i < capture->counter_count; i++, at += sizeof(uint32_t)) {
		uint32_t value;

		memcpy(&value, at, sizeof(value));
		value += mali_count(capture->counters[i], fragments);
		memcpy(at, &value, sizeof(value));
	}
}

static uint32_t fragments_in(const struct capture *capture, uint32_t grid, uint64_t region)
{
	uint32_t fragments = 0;
	uint32_t step = has_variant(VARIANT_MERGED) ? capture->layers : grid_count(capture);

	for (; grid < grid_count(capture); grid += step)
		fragments +=
			capture->tallies.words[(grid * capture->rows + region / capture->columns) *
						       TALLY_SIDE +
					       region % capture->columns];
	return fragments;
}

/* Regions where nothing was drawn stay untouched, but even an empty pass takes some cycles. */
static void write_grids(const struct capture *capture)
{
	uint32_t grids = has_variant(VARIANT_MERGED) ? capture->layers : grid_count(capture);
	bool is_empty = true;

	for (uint32_t grid = 0; grid < grids; grid++) {
		for (uint64_t region = 0; region < capture->rows * capture->columns; region++) {
			uint32_t fragments = fragments_in(capture, grid, region);

			if (fragments)
				write_region(capture, grid, region, fragments);
			is_empty &= !fragments;
		}
	}
	if (is_empty)
		write_region(capture, 0, 0, 0);
}

static void finish_capture(struct batch *batch, const struct op *op)
{
	struct capture *capture = object_find(KIND_CAPTURE, op->handle);

	if (!capture || batch->device->is_lost)
		return;
	for (uint32_t i = 0; i < grid_count(capture); i++) {
		uint32_t *words = grid_words(capture, i);

		if (!words)
			return;
		require(*words == capture->grids[i].first_word, "host-access",
			"the host wrote to a pending grid");
		*words ^= POISON;
	}
	if (!has_variant(VARIANT_ZEROS))
		write_grids(capture);
}

static void forget_capture(const struct op *op)
{
	struct capture *capture = object_find(KIND_CAPTURE, op->handle);

	scratch_free(capture->device, &capture->tallies);
	object_free(capture);
}

/* Saves each layer's tally, unless the pass is only beginning, and clears it. */
static void move_tally(VkCommandBuffer handle, const struct capture *capture, bool should_save)
{
	const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	struct device *device = capture->device;
	VkBuffer tally = mali_fragments(device)->buffer;
	VkDeviceSize size = capture->rows * TALLY_SIDE * sizeof(uint32_t);

	device->next.CmdPipelineBarrier(handle, all, all, 0, 0, NULL, 0, NULL, 0, NULL);
	for (uint32_t layer = 0; layer < capture->layers; layer++) {
		VkBufferCopy copy = { sizeof(uint32_t) * (layer % TALLY_LAYERS) * TALLY_SIDE *
					      TALLY_SIDE,
				      (capture->subpasses_ended * capture->layers + layer) * size,
				      size };

		if (should_save)
			device->next.CmdCopyBuffer(handle, tally, capture->tallies.buffer, 1,
						   &copy);
		device->next.CmdFillBuffer(handle, tally, copy.srcOffset, size, 0);
	}
	device->next.CmdPipelineBarrier(handle, all, all, 0, 0, NULL, 0, NULL, 0, NULL);
}

void capture_start(VkCommandBuffer handle, const void *chain, struct pass_facts pass)
{
	static const struct op_type type = { submit_capture, finish_capture, forget_capture,
					     false };
	LOCKED;
	struct commands *commands = commands_of(handle);
	const begin_info *info = find_in_chain(chain, BEGIN_INFO);

	if (!info || !check_pass(commands->device, info, pass))
		return;

	struct capture *capture =
		object_new(KIND_CAPTURE, unique_number(),
			   sizeof(*capture) + info->counterAddressCount * sizeof(struct grid));

	capture->device = commands->device;
	capture->subpasses = pass.subpasses;
	capture->layers = pass.layers;
	capture->columns = round_up(pass.area.extent.width, REGION_SIZE) / REGION_SIZE;
	capture->rows = round_up(pass.area.extent.height, REGION_SIZE) / REGION_SIZE;
	if (!take_counters(capture, info) || !take_addresses(capture, info)) {
		object_free(capture);
		return;
	}
	capture->tallies = scratch_new(capture->device, sizeof(uint32_t) * grid_count(capture) *
								capture->rows * TALLY_SIDE);
	commands->capture = capture->object.handle;
	record(handle, (struct op){ &type, commands->capture, 0, info->serializeRegions });
	move_tally(handle, capture, false);
}

void capture_end_subpass(VkCommandBuffer handle)
{
	LOCKED;
	struct commands *commands = commands_of(handle);
	struct capture *capture = object_find(KIND_CAPTURE, commands->capture);

	if (!capture)
		return;
	move_tally(handle, capture, true);
	if (++capture->subpasses_ended == capture->subpasses)
		commands->capture = 0;
}
