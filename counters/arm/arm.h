/* SPDX-License-Identifier: MIT */
/*
 * Per-region counters through VK_ARM_performance_counters_by_region. arm.c records a pass's
 * capture, and decode.c reads it.
 */
#pragma once

#include "counters/arm/list.h"
#include "counters/arm/store.h"
#include "counters/backend.h"
#include "protocol/array.h"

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

static inline struct slot *slot_of(const struct capture_sample *sample)
{
	return &((struct arm *)sample->backend)->slots[sample->slot];
}

/* Makes it hold just so many zeros. NULL without memory. */
static inline void *refill(struct buffer *buffer, size_t size)
{
	array_clear(buffer);

	void *bytes = buffer_extend(buffer, size);

	return bytes ? memset(bytes, 0, size) : NULL;
}

enum gpuc_skip arm_decode(const struct capture_sample *sample, uint32_t first,
			  capture_grid_sink *sink, void *data);
bool arm_has_totals(const struct capture_sample *sample);
int arm_read(const struct capture_sample *sample, struct value *values, uint64_t *time_ns);
