/* SPDX-License-Identifier: MIT */
/*
 * A driver of plain functions and heap memory, for what the Mali model cannot be: any limits, any
 * counters, several queue families, and no Vulkan loader.
 */
#pragma once

#include "counters/arm/layout.h"
#include "counters/capture.h"

struct stub_counter {
	const char *name;
	uint32_t id;
	uint32_t families; /* a bit for each of two */
};

/* Set it before opening. */
extern struct stub {
	arm_limits limits;
	const char *device_name;
	const struct stub_counter *counters;
	uint32_t counter_count;
} stub;

arm_limits stub_limits(uint32_t counters, VkExtent2D region, uint32_t region_alignment,
		       uint32_t row_alignment);

/* NULL if the backend refuses the driver. */
struct capture *stub_open(void);

/* Plans one pass of the offer's counters from `first` on. */
void stub_plan(struct capture *capture, uint32_t first, uint32_t count);

/* Records a pass. *ret is what the driver was given, or NULL; its addresses are pointers. */
struct capture_sample *stub_record(struct capture *capture, const struct capture_render_pass *pass,
				   const VkRenderPassPerformanceCountersByRegionBeginInfoARM **ret);
