/* SPDX-License-Identifier: MIT */
#include "layer/command-buffer.h"
#include "layer/pass-commands.h"
#include "layer/queue.h"

/* Before the driver frees it, since another thread may then be given the same handle. */
static void untrack(struct command_buffer *buffer)
{
	map_remove(&buffer->recording.device->command_buffers,
		   (uintptr_t)buffer->recording.commands);
}

/* Afterwards, since a sample must outlive the command buffer that holds it. */
static void free_buffers(struct list *buffers)
{
	list_for_each_safe(struct command_buffer, buffer, buffers, link) {
		recording_release(&buffer->recording);
		free(buffer);
	}
}

static void free_pool(void *pool)
{
	free_buffers(&((struct command_pool *)pool)->buffers);
	free(pool);
}

void command_buffers_release(struct device *device)
{
	map_release(&device->command_pools, free_pool);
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

	if (!pool)
		return device->vk.DestroyCommandPool(handle, pool_handle, allocator);
	list_for_each(struct command_buffer, buffer, &pool->buffers, link)
		untrack(buffer);
	device->vk.DestroyCommandPool(handle, pool_handle, allocator);
	free_pool(pool);
}

VkResult hook_ResetCommandPool(VkDevice handle, VkCommandPool pool_handle,
			       VkCommandPoolResetFlags flags)
{
	struct device *device = device_of(handle);
	VkResult result = device->vk.ResetCommandPool(handle, pool_handle, flags);
	struct command_pool *pool =
		device->capture ? map_get(&device->command_pools, (uint64_t)pool_handle) : NULL;

	if (pool)
		list_for_each(struct command_buffer, buffer, &pool->buffers, link)
			recording_drop_sample(&buffer->recording);
	return result;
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
	struct list freed;

	list_init(&freed);
	for (uint32_t i = 0; i < count; i++) {
		struct command_buffer *buffer = command_buffer_of(device, handles[i]);

		if (!buffer)
			continue;
		untrack(buffer);
		list_remove(&buffer->link);
		list_append(&freed, &buffer->link);
	}
	device->vk.FreeCommandBuffers(handle, pool, count, handles);
	free_buffers(&freed);
}

VkResult hook_ResetCommandBuffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);
	VkResult result = device->vk.ResetCommandBuffer(handle, flags);

	if (buffer)
		recording_drop_sample(&buffer->recording);
	return result;
}

static bool has_several_queues(const struct device *device, uint32_t family)
{
	uint32_t count = 0;

	device_for_each_queue(queue, device)
		count += queue->family == family;
	return count > 1;
}

/* Queries must be reset between two runs, which rules out two in one primary, or on two queues. */
static const VkQueueFamilyProperties *family_for_queries(const struct command_buffer *buffer,
							 VkCommandBufferUsageFlags usage)
{
	const struct device *device = buffer->recording.device;
	uint32_t family = buffer->pool->family;
	bool may_overlap = usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT &&
			   (buffer->is_secondary || has_several_queues(device, family));

	return buffer->pool->is_protected || may_overlap ? NULL : &device->families[family];
}

/* A buffer that can be submitted again would go on programming the counters after the lease. */
static bool may_be_sampled(const struct device *device, const struct command_buffer *buffer)
{
	return device->capture && !device_measures_passes(device) &&
	       buffer->recording.is_one_time && !buffer->is_secondary &&
	       !buffer->pool->is_protected && buffer->pool->family == device->capture->family &&
	       device->families[buffer->pool->family].timestampValidBits &&
	       !device->suspends_passes;
}

VkResult hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);

	if (!buffer)
		return device->vk.BeginCommandBuffer(handle, info);

	struct recording *recording = &buffer->recording;

	recording_start(recording, family_for_queries(buffer, info->flags),
			info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
	recording->may_be_sampled = may_be_sampled(device, buffer);

	struct capture_sample *sample =
		recording->may_be_sampled ? capture_take(device->capture) : NULL;
	VkResult result = device->vk.BeginCommandBuffer(handle, info);

	recording_drop_sample(recording);
	recording->sample = sample;
	if (result != VK_SUCCESS)
		recording_drop_sample(recording);
	else if (sample)
		capture_begin(sample, handle);
	else if (buffer->is_secondary &&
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
	if (buffer && buffer->recording.sample)
		capture_end(buffer->recording.sample);
	return device->vk.EndCommandBuffer(handle);
}
