/* SPDX-License-Identifier: MIT */
/* Memory that the GPU writes counters to by address, and the host reads. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#define ARM_STORES_BYTES_MAX (256U << 20) /* of all of one device's stores */

struct arm_device {
	VkDevice handle;
	VkPhysicalDeviceMemoryProperties memory;
	_Atomic uint64_t stored_bytes;
	PFN_vkCreateBuffer create_buffer;
	PFN_vkDestroyBuffer destroy_buffer;
	PFN_vkGetBufferMemoryRequirements get_requirements;
	PFN_vkAllocateMemory allocate;
	PFN_vkFreeMemory free;
	PFN_vkBindBufferMemory bind;
	PFN_vkMapMemory map;
	PFN_vkFlushMappedMemoryRanges flush;
	PFN_vkInvalidateMappedMemoryRanges invalidate;
	PFN_vkGetBufferDeviceAddress get_address;
	PFN_vkCmdPipelineBarrier barrier;
};

/* Zero is empty. */
struct arm_store {
	VkBuffer buffer;
	VkDeviceMemory memory;
	VkDeviceAddress address;
	char *bytes;
	uint64_t size;
	uint64_t dirty; /* how many of its first bytes may be other than zero */
};

int arm_device_load(struct arm_device *arm, VkDevice device, PFN_vkGetDeviceProcAddr get_proc);

/* Makes it hold at least this many zeros, for the GPU to write over. Returns 0 or -ENOMEM. */
int arm_store_prepare(struct arm_device *device, struct arm_store *store, uint64_t size);

/* Once the GPU has finished, and before reading. */
bool arm_store_fetch(struct arm_device *device, const struct arm_store *store);

/* After reading, so that the next to prepare it need not. */
bool arm_store_clear(struct arm_device *device, struct arm_store *store);

void arm_store_release(struct arm_device *device, struct arm_store *store);
