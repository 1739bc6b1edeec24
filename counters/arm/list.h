/* SPDX-License-Identifier: MIT */
/* The counters that a driver lists, as gpucd's counters. */
#pragma once

#include "counters/arm/layout.h"
#include "counters/capture.h"

struct arm_counter {
	uint32_t id; /* the driver's */
	uint32_t scale;
	uint32_t families; /* a bit for each queue family that has it */
	uint16_t unit;
};

/* Counter i is the offer's counter i. After them come mali.pixels, then the derived ones. */
struct arm_list {
	arm_limits limits;
	struct arm_counter *counters;
	uint32_t count;
	int witness; /* a counter that is above zero whenever the GPU has counted, or negative */
};

/* Returns 0 or a negative errno. Either way the caller frees `counters`. */
int arm_list_read(struct arm_list *list, const struct capture_gpu *gpu, struct offer *offer);
