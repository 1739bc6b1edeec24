/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "counters/arm/store.h"
#include "counters/backend.h"
#include "counters/vulkan-device.h"
#include "protocol/util.h"

#define SMALLEST_STORE 4096

int arm_device_load(struct arm_device *arm, VkDevice device, PFN_vkGetDeviceProcAddr get_proc)
{
	bool complete = CAPTURE_LOAD(arm, create_buffer, vkCreateBuffer) &&
			CAPTURE_LOAD(arm, destroy_buffer, vkDestroyBuffer) &&
			CAPTURE_LOAD(arm, get_requirements, vkGetBufferMemoryRequirements) &&
			CAPTURE_LOAD(arm, allocate, vkAllocateMemory) &&
			CAPTURE_LOAD(arm, free, vkFreeMemory) &&
			CAPTURE_LOAD(arm, bind, vkBindBufferMemory) &&
			CAPTURE_LOAD(arm, map, vkMapMemory) &&
			CAPTURE_LOAD(arm, flush, vkFlushMappedMemoryRanges) &&
			CAPTURE_LOAD(arm, invalidate, vkInvalidateMappedMemoryRanges) &&
			CAPTURE_LOAD(arm, get_address, vkGetBufferDeviceAddressKHR) &&
			CAPTURE_LOAD(arm, barrier, vkCmdPipelineBarrier);

	arm->handle = device;
	return complete ? 0 : -ENOSYS;
}

static bool back_with_memory(struct arm_device *device, struct arm_store *store)
{
	VkMemoryRequirements needs;
	VkDeviceMemory memory;

	device->get_requirements(device->handle, store->buffer, &needs);

	int type = vulkan_find_readable_memory(&device->memory, needs.memoryTypeBits, 0);
	VkMemoryAllocateFlagsInfo flags = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
					    .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT };
	VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
				      (uint32_t)type };

	if (type < 0 || device->allocate(device->handle, &info, NULL, &memory) != VK_SUCCESS)
		return false;
	store->memory = memory;
	return device->bind(device->handle, store->buffer, memory, 0) == VK_SUCCESS &&
	       device->map(device->handle, memory, 0, VK_WHOLE_SIZE, 0, (void **)&store->bytes) ==
		       VK_SUCCESS;
}

static bool create(struct arm_device *device, struct arm_store *store, uint64_t size)
{
	VkBufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
		.size = size,
		.usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
			 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
	};
	VkBufferDeviceAddressInfo address = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO
	};

	store->size = store->dirty = size;
	if (atomic_fetch_add(&device->stored_bytes, size) + size > ARM_STORES_BYTES_MAX ||
	    device->create_buffer(device->handle, &info, NULL, &address.buffer) != VK_SUCCESS)
		return false;
	store->buffer = address.buffer;
	if (back_with_memory(device, store))
		store->address = device->get_address(device->handle, &address);
	return store->address;
}

int arm_store_prepare(struct arm_device *device, struct arm_store *store, uint64_t size)
{
	uint64_t capacity = SMALLEST_STORE;

	while (capacity < size)
		capacity *= 2;
	if (store->size < size)
		arm_store_release(device, store);
	if ((!store->size && !create(device, store, capacity)) || !arm_store_clear(device, store)) {
		arm_store_release(device, store);
		return -ENOMEM;
	}
	store->dirty = size;
	return 0;
}

static VkMappedMemoryRange whole(const struct arm_store *store)
{
	return (VkMappedMemoryRange){ VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, NULL, store->memory, 0,
				      VK_WHOLE_SIZE };
}

bool arm_store_fetch(struct arm_device *device, const struct arm_store *store)
{
	VkMappedMemoryRange range = whole(store);

	return device->invalidate(device->handle, 1, &range) == VK_SUCCESS;
}

bool arm_store_clear(struct arm_device *device, struct arm_store *store)
{
	VkMappedMemoryRange range = whole(store);

	if (!store->dirty)
		return true;
	memset(store->bytes, 0, store->dirty);
	if (device->flush(device->handle, 1, &range) != VK_SUCCESS)
		return false;
	store->dirty = 0;
	return true;
}

void arm_store_release(struct arm_device *device, struct arm_store *store)
{
	if (store->buffer)
		device->destroy_buffer(device->handle, store->buffer, NULL);
	if (store->memory)
		device->free(device->handle, store->memory, NULL);
	device->stored_bytes -= store->size;
	*store = (struct arm_store){ 0 };
}
