/* SPDX-License-Identifier: MIT */
/* VK_ARM_performance_counters_by_region, as its specification and conformance test have it. */
#pragma once

#include "tests/models/model.h"

#define REGION_SIZE 64
#define COUNTERS_MAX 8

/* Fragment shaders count themselves in device->fragments, as words[layer][row][column]. */
#define TALLY_SIDE 256
#define TALLY_LAYERS 64

/* mali.c */
VkPhysicalDevicePerformanceCountersByRegionPropertiesARM mali_limits(void);
/* The counter's position in the model's list, or -1. */
int mali_find_counter(uint32_t id);
uint32_t mali_count(int counter, uint32_t fragments);

/* mali-memory.c */
extern const struct hook mali_memory_hooks[];
struct scratch scratch_new(struct device *device, VkDeviceSize size);
void scratch_free(struct device *device, struct scratch *scratch);
struct scratch *mali_fragments(struct device *device);
/* The buffer that holds the whole range. NULL, with a broken rule, if there is none. */
struct buffer *mali_find_buffer(VkDeviceAddress address, uint64_t size);

/* mali-shader.c */
extern const struct hook mali_shader_hooks[];

/* mali-passes.c */
extern const struct hook mali_pass_hooks[];

/* mali-capture.c */
struct pass_facts {
	VkRect2D area;
	uint32_t subpasses, layers;
	bool is_multiview, is_split;
};

/* Before the pass begins, between its subpasses, and after it has ended. */
void capture_start(VkCommandBuffer handle, const void *chain, struct pass_facts pass);
void capture_end_subpass(VkCommandBuffer handle);
