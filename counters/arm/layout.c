/* SPDX-License-Identifier: MIT */
#include "counters/arm/layout.h"
#include "protocol/records.h"
#include "protocol/util.h"

#define LIMIT_MAX 4096

static bool is_sane(uint32_t limit)
{
	return limit > 0 && limit <= LIMIT_MAX;
}

bool arm_limits_are_sane(const arm_limits *limits)
{
	return is_sane(limits->maxPerRegionPerformanceCounters) &&
	       is_sane(limits->performanceCounterRegionSize.width) &&
	       is_sane(limits->performanceCounterRegionSize.height) &&
	       is_sane(limits->regionAlignment) && is_sane(limits->rowStrideAlignment);
}

static uint64_t region_stride(const arm_limits *limits, uint32_t counters)
{
	return arm_align((uint64_t)counters * sizeof(uint32_t), limits->regionAlignment);
}

bool arm_stride_is_ambiguous(const arm_limits *limits, uint32_t counters)
{
	return region_stride(limits, counters) !=
	       region_stride(limits, limits->maxPerRegionPerformanceCounters);
}

uint64_t arm_base_alignment(const arm_limits *limits)
{
	uint64_t alignment = limits->rowStrideAlignment;

	while (alignment % limits->regionAlignment || alignment % sizeof(uint32_t))
		alignment += limits->rowStrideAlignment;
	return alignment;
}

struct arm_layout arm_layout_of(const arm_limits *limits, VkExtent2D area, uint32_t counters)
{
	struct arm_layout layout = {
		.columns = regions_across(area.width, limits->performanceCounterRegionSize.width),
		.rows = regions_across(area.height, limits->performanceCounterRegionSize.height),
		.region_stride = region_stride(limits, counters),
	};

	layout.row_stride =
		arm_align(layout.columns * layout.region_stride, limits->rowStrideAlignment);
	if (__builtin_mul_overflow(layout.row_stride, layout.rows, &layout.size))
		layout.size = UINT64_MAX;
	return layout;
}

uint64_t arm_layout_add(const struct arm_layout *layout, const void *grid, uint32_t counter,
			uint32_t scale, double *values)
{
	uint64_t total = 0;

	for (uint32_t row = 0; row < layout->rows; row++) {
		const char *at = (const char *)grid + arm_layout_offset(layout, 0, row, counter);

		for (uint32_t column = 0; column < layout->columns;
		     column++, at += layout->region_stride) {
			uint32_t count;

			memcpy(&count, at, sizeof(count));
			total += count;
			*values++ += (double)count * scale;
		}
	}
	return total;
}
