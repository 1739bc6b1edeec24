/* SPDX-License-Identifier: MIT */
/* What VK_AMD_gpa_interface says of a GPU. */
#pragma once

#include "counters/capture.h"
#include "counters/vulkan-ext.h"

#define AMD_BLOCKS_MAX 128
#define AMD_BLOCK_NAME_SIZE 24

enum amd_generation {
	AMD_GFX10_3,
	AMD_GFX11,
	AMD_GFX12,
	AMD_UNKNOWN_GENERATION, /* has raw events only, since their numbers move */
};

struct amd_chip {
	enum amd_generation generation;
	VkPhysicalDeviceGpaFeaturesAMD features;
	VkDriverId driver;
	double tick_ns;
	uint32_t compute_units; /* the active ones, or 0 if the driver does not say */
	uint32_t block_count;
	VkGpaPerfBlockPropertiesAMD blocks[AMD_BLOCKS_MAX];
};

/* The GPU has the extension. Returns 0, or -ENOTSUP if it offers no counter through it. */
int amd_chip_discover(const struct capture_gpu *gpu, struct amd_chip *ret);

/* NULL if the chip has no such block. */
const VkGpaPerfBlockPropertiesAMD *amd_chip_block(const struct amd_chip *chip,
						  VkGpaPerfBlockAMD type);

/* From gfx11 on, counters stand still unless a profiling clock mode is held. */
bool amd_chip_needs_clock_mode(const struct amd_chip *chip);

/* Whether the event's streamed values are counts for each interval, so that they can be added. */
bool amd_chip_streams(const struct amd_chip *chip, VkGpaPerfBlockAMD type, uint32_t event);

/* In lower case, as in VK_GPA_PERF_BLOCK_name_AMD, or "block57" for one that is newer. */
void amd_block_name(VkGpaPerfBlockAMD type, char name[AMD_BLOCK_NAME_SIZE]);

/*
 * Whether a cumulative sample may end in another submission than it began in. The specification
 * forbids it, but AMD's own drivers allow it, and their profiler relies on that.
 */
bool amd_chip_splits_samples(const struct amd_chip *chip);
