/* SPDX-License-Identifier: MIT */
#include "layer/queue.h"

static VkQueue fetch_queue(struct device *device, const VkDeviceQueueCreateInfo *info,
			   uint32_t index)
{
	VkDeviceQueueInfo2 wanted = { .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
				      .flags = info->flags,
				      .queueFamilyIndex = info->queueFamilyIndex,
				      .queueIndex = index };
	VkQueue handle = VK_NULL_HANDLE;

	if (!info->flags)
		device->vk.GetDeviceQueue(device->handle, info->queueFamilyIndex, index, &handle);
	else if (device->vk.GetDeviceQueue2)
		device->vk.GetDeviceQueue2(device->handle, &wanted, &handle);
	return handle;
}

static uint32_t usable_timestamp_bits(const struct device *device,
				      const VkQueueFamilyProperties *family)
{
	VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;

	/* A transfer queue can write a timestamp, but neither reset nor copy it. */
	if (device->reads_on_host)
		needed |= VK_QUEUE_TRANSFER_BIT;
	if (!device->features.timeline || !(family->queueFlags & needed))
		return 0;
	return MIN(family->timestampValidBits, 64);
}

static void add_queue(struct device *device, const VkDeviceQueueCreateInfo *info, uint32_t index)
{
	const VkQueueFamilyProperties *family = &device->families[info->queueFamilyIndex];
	struct queue *queue = &device->queues[device->queue_count++];

	queue->handle = fetch_queue(device, info, index);
	queue->device = device;
	queue->family = info->queueFamilyIndex;
	queue->timestamp_bits = usable_timestamp_bits(device, family);
	list_init(&queue->running);
	list_init(&queue->spare);
	list_init(&queue->spare_untimed);
	if (queue->timestamp_bits)
		device->timestamp_bits = MIN(device->timestamp_bits, queue->timestamp_bits);
}

bool queues_create(struct device *device, const VkDeviceCreateInfo *info)
{
	size_t count = 0;

	for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
		count += info->pQueueCreateInfos[i].queueCount;
	device->queues = calloc(count + 1, sizeof(*device->queues));
	if (!device->queues)
		return false;
	device->timestamp_bits = 64;
	for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
		for (uint32_t index = 0; index < info->pQueueCreateInfos[i].queueCount; index++)
			add_queue(device, &info->pQueueCreateInfos[i], index);
	return true;
}

static void free_brackets(struct list *brackets)
{
	list_for_each_safe(struct bracket, bracket, brackets, link) {
		buffer_release(&bracket->blocks);
		buffer_release(&bracket->recorded_blocks);
		buffer_release(&bracket->loans);
		buffer_release(&bracket->segments);
		free(bracket);
	}
}

void queues_destroy(struct device *device)
{
	/* The program's own waits need not have covered our last signal. */
	device->vk.DeviceWaitIdle(device->handle);
	device_for_each_queue(queue, device) {
		free_brackets(&queue->running);
		free_brackets(&queue->spare);
		free_brackets(&queue->spare_untimed);
		device->vk.DestroyCommandPool(device->handle, queue->command_pool, NULL);
		device->vk.DestroyQueryPool(device->handle, queue->query_pool, NULL);
		device->vk.DestroySemaphore(device->handle, queue->timeline, NULL);
		readback_close(&queue->readback, device);
		arena_release(&queue->arena);
	}
	free(device->queues);
}

struct queue *queue_of(struct device *device, VkQueue handle)
{
	device_for_each_queue(queue, device)
		if (queue->handle == handle)
			return queue;
	return NULL;
}

static VkSemaphore timeline_new(struct device *device)
{
	VkSemaphoreTypeCreateInfo type = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
					   .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
	VkSemaphoreCreateInfo info = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
				       .pNext = &type };
	VkSemaphore semaphore;

	if (device->vk.CreateSemaphore(device->handle, &info, NULL, &semaphore) != VK_SUCCESS)
		return VK_NULL_HANDLE;
	return semaphore;
}

static VkCommandPool command_pool_new(struct device *device, uint32_t family)
{
	VkCommandPoolCreateInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
					 .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
					 .queueFamilyIndex = family };
	VkCommandPool pool;

	if (device->vk.CreateCommandPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
		return VK_NULL_HANDLE;
	return pool;
}

static bool equip(struct queue *queue)
{
	struct device *device = queue->device;

	if (!queue->timeline)
		queue->timeline = timeline_new(device);
	if (!queue->command_pool)
		queue->command_pool = command_pool_new(device, queue->family);
	if (!queue->query_pool)
		queue->query_pool = query_pool_new(device, QUERY_STAMP, 2 * BRACKETS_MAX);
	return queue->timeline && queue->command_pool && queue->query_pool &&
	       (device->reads_on_host || readback_open(&queue->readback, device));
}

static void add_bracket(struct queue *queue)
{
	struct device *device = queue->device;
	struct bracket *bracket = calloc(1, sizeof(*bracket));
	VkCommandBufferAllocateInfo info = { .sType =
						     VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
					     .commandPool = queue->command_pool,
					     .commandBufferCount = 2 };
	VkCommandBuffer pair[2];

	if (!bracket ||
	    device->vk.AllocateCommandBuffers(device->handle, &info, pair) != VK_SUCCESS) {
		free(bracket);
		return;
	}
	/* The loader does this for a program's; without it, the next layer cannot find its own. */
	device->set_loader_data(device->handle, pair[0]);
	device->set_loader_data(device->handle, pair[1]);
	bracket->begin = pair[0];
	bracket->end = pair[1];
	bracket->index = queue->bracket_count++;
	queue_keep_spare(queue, bracket);
}

struct bracket *queue_spare_bracket(struct queue *queue)
{
	struct list *spare = queue_can_time(queue) ? &queue->spare : &queue->spare_untimed;

	if (list_is_empty(spare) && equip(queue))
		add_bracket(queue);
	return list_is_empty(spare) ? NULL : container_of(spare->next, struct bracket, link);
}

void queue_keep_spare(struct queue *queue, struct bracket *bracket)
{
	list_append(bracket_is_timed(bracket) ? &queue->spare : &queue->spare_untimed,
		    &bracket->link);
}
