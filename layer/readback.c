/* SPDX-License-Identifier: MIT */
#include "layer/readback.h"

static VkDeviceMemory allocate_for(struct device *device, VkBuffer buffer)
{
	VkMemoryRequirements needs;
	VkDeviceMemory memory;

	device->vk.GetBufferMemoryRequirements(device->handle, buffer, &needs);

	int type = vulkan_find_readable_memory(&device->memory, needs.memoryTypeBits,
					       VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
	VkMemoryAllocateInfo info = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
				      .allocationSize = needs.size,
				      .memoryTypeIndex = (uint32_t)type };

	if (type < 0 ||
	    device->vk.AllocateMemory(device->handle, &info, NULL, &memory) != VK_SUCCESS)
		return VK_NULL_HANDLE;
	return memory;
}

bool readback_open(struct readback *readback, struct device *device)
{
	const struct device_functions *vk = &device->vk;
	VkBufferCreateInfo info = { .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
				    .size = READBACK_FIXED_SIZE + READBACK_RING_SIZE,
				    .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT };
	VkBuffer buffer;
	void *bytes;

	if (readback->bytes)
		return true;
	if (vk->CreateBuffer(device->handle, &info, NULL, &buffer) != VK_SUCCESS)
		return false;
	readback->buffer = buffer;
	readback->memory = allocate_for(device, buffer);
	if (!readback->memory ||
	    vk->BindBufferMemory(device->handle, buffer, readback->memory, 0) != VK_SUCCESS ||
	    vk->MapMemory(device->handle, readback->memory, 0, VK_WHOLE_SIZE, 0, &bytes) !=
		    VK_SUCCESS) {
		readback_close(readback, device);
		return false;
	}
	readback->bytes = bytes;
	return true;
}

void readback_close(struct readback *readback, struct device *device)
{
	if (!readback->buffer)
		return;
	device->vk.DestroyBuffer(device->handle, readback->buffer, NULL);
	device->vk.FreeMemory(device->handle, readback->memory, NULL);
	*readback = (struct readback){ 0 };
}

uint32_t readback_take(struct readback *readback, size_t size)
{
	uint64_t start = readback->taken;
	uint64_t before_wrap = READBACK_RING_SIZE - start % READBACK_RING_SIZE;

	if (size > before_wrap)
		start += before_wrap;
	if (start + size - readback->returned > READBACK_RING_SIZE)
		return 0;
	readback->taken = start + size;
	return READBACK_FIXED_SIZE + (uint32_t)(start % READBACK_RING_SIZE);
}

void readback_return(struct readback *readback, uint64_t taken)
{
	readback->returned = taken;
	if (readback->returned == readback->taken)
		readback->returned = readback->taken = 0;
}
