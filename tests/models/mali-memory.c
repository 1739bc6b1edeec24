/* SPDX-License-Identifier: MIT */
/* Buffer device addresses and their rules. To lavapipe, an address is a host pointer. */
#include <inttypes.h>

#include "tests/models/mali.h"

struct memory {
	struct object object;
	bool has_address;
	uint64_t last_batch;
};

struct scratch scratch_new(struct device *device, VkDeviceSize size)
{
	VkBufferCreateInfo buffer = { .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
				      .size = size,
				      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
					       VK_BUFFER_USAGE_TRANSFER_DST_BIT };
	VkMemoryAllocateInfo memory = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
					.allocationSize = size };
	struct scratch made;

	if (device->next.CreateBuffer(device->handle, &buffer, NULL, &made.buffer) < 0 ||
	    device->next.AllocateMemory(device->handle, &memory, NULL, &made.memory) < 0 ||
	    device->next.BindBufferMemory(device->handle, made.buffer, made.memory, 0) < 0 ||
	    device->next.MapMemory(device->handle, made.memory, 0, size, 0, (void **)&made.words) <
		    0)
		abort();
	return made;
}

void scratch_free(struct device *device, struct scratch *scratch)
{
	device->next.DestroyBuffer(device->handle, scratch->buffer, NULL);
	device->next.FreeMemory(device->handle, scratch->memory, NULL);
}

struct scratch *mali_fragments(struct device *device)
{
	LOCKED;

	if (!device->fragments.words)
		device->fragments = scratch_new(device, sizeof(uint32_t) * TALLY_LAYERS *
								TALLY_SIDE * TALLY_SIDE);
	return &device->fragments;
}

struct search {
	VkDeviceAddress address;
	struct buffer *found;
};

static void match_buffer(void *object, void *data)
{
	struct buffer *buffer = object;
	struct search *search = data;

	if (buffer->address && search->address - buffer->address < buffer->size &&
	    object_find(KIND_MEMORY, buffer->memory))
		search->found = buffer;
}

struct buffer *mali_find_buffer(VkDeviceAddress address, uint64_t size)
{
	struct search search = { .address = address };

	objects_visit(KIND_BUFFER, match_buffer, &search);
	if (!require(search.found, "11816", "0x%" PRIx64 " is in no bound buffer", address) ||
	    !search.found ||
	    !require(address - search.found->address + size <= search.found->size, "11817",
		     "the grid's %" PRIu64 " bytes run past the buffer", size))
		return NULL;
	return search.found;
}

static VkResult allocate_memory(VkDevice handle, const VkMemoryAllocateInfo *info,
				const VkAllocationCallbacks *allocator, VkDeviceMemory *ret)
{
	LOCKED;
	struct device *device = device_of(handle);
	const VkMemoryAllocateFlagsInfo *more =
		find_in_chain(info->pNext, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
	bool has_address = more && more->flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;

	require(device->has_addresses || !has_address, "03331",
		"the bufferDeviceAddress feature is off");
	if (has_address && has_variant(VARIANT_NO_MEMORY))
		return VK_ERROR_OUT_OF_DEVICE_MEMORY;

	VkResult result = device->next.AllocateMemory(handle, info, allocator, ret);

	if (result == VK_SUCCESS) {
		struct memory *memory = object_new(KIND_MEMORY, HANDLE(*ret), sizeof(*memory));

		memory->has_address = has_address;
	}
	return result;
}

static void find_last_batch(void *object, void *data)
{
	const struct buffer *buffer = object;
	struct memory *memory = data;

	if (buffer->memory == memory->object.handle)
		memory->last_batch = MAX(memory->last_batch, buffer->last_batch);
}

static void free_memory(VkDevice device, VkDeviceMemory handle,
			const VkAllocationCallbacks *allocator)
{
	LOCKED;
	struct memory *memory = object_find(KIND_MEMORY, HANDLE(handle));

	if (memory && memory->has_address) {
		objects_visit(KIND_BUFFER, find_last_batch, memory);
		require(!is_pending(device_of(device), memory->last_batch), "buffer-freed",
			"a counter buffer's memory was freed before its submissions were seen to finish");
	}
	object_free(memory);
	device_of(device)->next.FreeMemory(device, handle, allocator);
}

static void note_binding(VkBuffer handle, VkDeviceMemory to)
{
	LOCKED;
	struct buffer *buffer = object_find(KIND_BUFFER, HANDLE(handle));
	const struct memory *memory = object_find(KIND_MEMORY, HANDLE(to));

	require(memory->has_address || !(buffer->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT),
		"03339", "the memory lacks VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT");
	buffer->memory = HANDLE(to);
}

static VkResult bind_memory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
			    VkDeviceSize offset)
{
	note_binding(buffer, memory);
	return device_of(device)->next.BindBufferMemory(device, buffer, memory, offset);
}

static VkResult bind_memory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
	for (uint32_t i = 0; i < count; i++)
		note_binding(infos[i].buffer, infos[i].memory);
	return device_of(device)->next.BindBufferMemory2(device, count, infos);
}

static VkDeviceAddress get_address(VkDevice handle, const VkBufferDeviceAddressInfo *info)
{
	LOCKED;
	struct device *device = device_of(handle);
	struct buffer *buffer = object_find(KIND_BUFFER, HANDLE(info->buffer));

	require(device->has_addresses, "03324", "the bufferDeviceAddress feature is off");
	require(buffer->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, "02601",
		"the buffer lacks VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT");
	buffer->address = device->next.GetBufferDeviceAddress(handle, info);
	return buffer->address;
}

const struct hook mali_memory_hooks[] = {
	HOOK(AllocateMemory, allocate_memory),     HOOK(FreeMemory, free_memory),
	HOOK(BindBufferMemory, bind_memory),       HOOK(BindBufferMemory2, bind_memory2),
	HOOK(GetBufferDeviceAddress, get_address), { 0 },
};
