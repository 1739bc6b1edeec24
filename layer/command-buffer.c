/* SPDX-License-Identifier: MIT */
#include "layer/command-buffer.h"
#include "layer/render-pass.h"

struct command_pool {
	struct list buffers;
	uint32_t family;
	bool is_protected;
};

static void forget_buffer(struct command_buffer *buffer)
{
	struct recording *recording = &buffer->recording;

	map_remove(&recording->device->command_buffers, (uintptr_t)recording->commands);
	list_remove(&buffer->link);
	recording_release(recording);
	free(buffer);
}

static void forget_pool(void *pointer)
{
	struct command_pool *pool = pointer;

	list_for_each_safe(struct command_buffer, buffer, &pool->buffers, link)
		forget_buffer(buffer);
	free(pool);
}

void command_buffers_release(struct device *device)
{
	map_release(&device->command_pools, forget_pool);
	map_release(&device->command_buffers, NULL);
}

VkResult hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
				const VkAllocationCallbacks *allocator, VkCommandPool *ret)
{
	struct device *device = device_of(handle);
	VkResult result = device->vk.CreateCommandPool(handle, info, allocator, ret);
	struct command_pool *pool = result == VK_SUCCESS ? malloc(sizeof(*pool)) : NULL;

	if (!pool)
		return result;
	list_init(&pool->buffers);
	pool->family = info->queueFamilyIndex;
	pool->is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
	if (map_add(&device->command_pools, (uint64_t)*ret, pool) < 0)
		free(pool);
	return result;
}

void hook_DestroyCommandPool(VkDevice handle, VkCommandPool pool_handle,
			     const VkAllocationCallbacks *allocator)
{
	struct device *device = device_of(handle);
	struct command_pool *pool = map_remove(&device->command_pools, (uint64_t)pool_handle);

	if (pool)
		forget_pool(pool);
	device->vk.DestroyCommandPool(handle, pool_handle, allocator);
}

static void track_buffer(struct device *device, struct command_pool *pool, VkCommandBuffer handle,
			 VkCommandBufferLevel level)
{
	struct command_buffer *buffer = malloc(sizeof(*buffer));

	if (!buffer)
		return;
	*buffer = (struct command_buffer){
		.recording = { .device = device, .commands = handle },
		.pool = pool,
		.is_secondary = level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
	};
	if (map_add(&device->command_buffers, (uintptr_t)handle, buffer) == 0)
		list_append(&pool->buffers, &buffer->link);
	else
		free(buffer);
}

VkResult hook_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
				     VkCommandBuffer *ret)
{
	struct device *device = device_of(handle);
	struct command_pool *pool = map_get(&device->command_pools, (uint64_t)info->commandPool);
	VkResult result = device->vk.AllocateCommandBuffers(handle, info, ret);

	for (uint32_t i = 0; pool && result == VK_SUCCESS && i < info->commandBufferCount; i++)
		track_buffer(device, pool, ret[i], info->level);
	return result;
}

void hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
			     const VkCommandBuffer *handles)
{
	struct device *device = device_of(handle);

	for (uint32_t i = 0; i < count; i++) {
		struct command_buffer *buffer = command_buffer_of(device, handles[i]);

		if (buffer)
			forget_buffer(buffer);
	}
	device->vk.FreeCommandBuffers(handle, pool, count, handles);
}

/* Brackets reset a secondary's queries once a primary, so it must not run twice in one. */
static const VkQueueFamilyProperties *family_for_queries(const struct command_buffer *buffer,
							 VkCommandBufferUsageFlags usage)
{
	if (buffer->pool->is_protected ||
	    (buffer->is_secondary && usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT))
		return NULL;
	return &buffer->recording.device->families[buffer->pool->family];
}

VkResult hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);

	if (!buffer)
		return device->vk.BeginCommandBuffer(handle, info);
	recording_start(&buffer->recording, family_for_queries(buffer, info->flags),
			info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);

	VkResult result = device->vk.BeginCommandBuffer(handle, info);

	if (result == VK_SUCCESS && buffer->is_secondary &&
	    info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
		render_pass_continue(buffer, info->pInheritanceInfo);
	return result;
}

VkResult hook_EndCommandBuffer(VkCommandBuffer handle)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);

	if (buffer)
		recording_end_span(&buffer->recording);
	return device->vk.EndCommandBuffer(handle);
}
