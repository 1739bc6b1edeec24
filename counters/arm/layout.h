/* SPDX-License-Identifier: MIT */
/* Where the driver puts each region's counters. Pure. */
#pragma once

#include <stdbool.h>

#include "counters/vulkan-ext.h"

typedef VkPhysicalDevicePerformanceCountersByRegionPropertiesARM arm_limits;

struct arm_layout {
	uint32_t columns, rows;
	uint64_t region_stride, row_stride;
	uint64_t size; /* UINT64_MAX if it is more */
};

/* The specification bounds none of them. The functions below need limits that pass this. */
bool arm_limits_are_sane(const arm_limits *limits);

/*
 * The specification strides by the counters that were asked for, and the conformance test by the
 * most that can be. Where those differ, only asking for the most is safe.
 */
bool arm_stride_is_ambiguous(const arm_limits *limits, uint32_t counters);

/* The specification asks for none, so this suits every stride. */
uint64_t arm_base_alignment(const arm_limits *limits);

struct arm_layout arm_layout_of(const arm_limits *limits, VkExtent2D area, uint32_t counters);

static inline uint64_t arm_layout_offset(const struct arm_layout *layout, uint32_t column,
					 uint32_t row, uint32_t counter)
{
	return row * layout->row_stride + column * layout->region_stride +
	       counter * sizeof(uint32_t);
}

/* Adds one counter of a grid, scaled, to `values`, row by row. Returns its total, unscaled. */
uint64_t arm_layout_add(const struct arm_layout *layout, const void *grid, uint32_t counter,
			uint32_t scale, double *values);

/* Alignments need not be powers of two. */
static inline uint64_t arm_align(uint64_t number, uint64_t alignment)
{
	return (number + alignment - 1) / alignment * alignment;
}
