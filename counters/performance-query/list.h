/* SPDX-License-Identifier: MIT */
/*
 * The counters of VK_KHR_performance_query as gpucd offers them.
 *
 * Only the driver knows which of them fit one pass, and it only answers for a given set. So they
 * are sorted into groups that it says do. The scheduler sees one block with one slot, whose events
 * are the groups, and so never puts two groups into a pass.
 */
#pragma once

#include "counters/capture.h"

struct query_counter {
	uint32_t index; /* the driver's */
	VkPerformanceCounterStorageKHR storage;
	enum gpuc_unit unit;
	bool wraps_buffer; /* its query must be the first and last thing in a command buffer */
	bool device_wide;
};

struct query_list {
	VkPhysicalDevice physical;
	uint32_t family;
	PFN_vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR get_passes;
	bool is_radv;
	struct query_counter
		*counters; /* one for each directly read counter; the caller frees it */
};

/* Fills an empty offer. Fails with a negative errno. */
int query_list_read(struct query_list *list, const struct capture_gpu *gpu, uint32_t family,
		    struct offer *offer);

VkQueryPoolPerformanceCreateInfoKHR query_list_select(const struct query_list *list,
						      const uint32_t *indices, uint32_t count);

bool query_list_fits_one_pass(const struct query_list *list, const uint32_t *indices,
			      uint32_t count);
