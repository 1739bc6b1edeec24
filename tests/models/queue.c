/* SPDX-License-Identifier: MIT */
/* Runs the ops of each submission, and finishes them once lavapipe has. It has one queue. */
#include "tests/models/gpu.h"
#include "tests/models/model.h"

static void record_marker(struct device *device, struct batch *batch)
{
	const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
					   .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT };

	device->set_loader_data(device->handle, batch->marker);
	device->next.BeginCommandBuffer(batch->marker, &begin);
	device->next.CmdPipelineBarrier(batch->marker, all, all, 0, 0, NULL, 0, NULL, 0, NULL);
	device->next.CmdSetEvent(batch->marker, batch->event, all);
	device->next.EndCommandBuffer(batch->marker);
}

static void add_spare_batch(struct device *device)
{
	struct batch *batch = allocate(1, sizeof(*batch));
	VkCommandPoolCreateInfo pool = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO };
	VkEventCreateInfo event = { .sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO };

	if (!device->marker_pool &&
	    device->next.CreateCommandPool(device->handle, &pool, NULL, &device->marker_pool) < 0)
		abort();

	VkCommandBufferAllocateInfo marker = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandPool = device->marker_pool,
		.commandBufferCount = 1,
	};

	if (device->next.AllocateCommandBuffers(device->handle, &marker, &batch->marker) < 0 ||
	    device->next.CreateEvent(device->handle, &event, NULL, &batch->event) < 0)
		abort();
	record_marker(device, batch);
	batch->device = device;
	list_append(&device->spare, &batch->link);
}

static struct batch *start_batch(struct device *device, const void *chain)
{
	if (list_is_empty(&device->spare))
		add_spare_batch(device);

	struct batch *batch = container_of(device->spare.next, struct batch, link);

	batch->serial = device->submitted + 1;
	batch->chain = chain;
	batch->is_watched = false;
	return batch;
}

void queue_run(struct batch *batch, struct commands *commands)
{
	for (size_t i = 0; i < commands->ops.count; i++) {
		const struct op *op = &commands->ops.items[i];

		batch->commands = commands;
		if (op->type->submit)
			op->type->submit(batch, op);
		if (op->type->finish)
			ops_append(&batch->to_finish, *op);
		if (!op->type->is_work) {
			batch->is_watched = true;
			commands->last_batch = batch->serial;
		}
	}
}

/* Returns the command buffer that must run last in it, if any. */
static VkCommandBuffer end_batch(struct batch *batch)
{
	struct device *device = batch->device;

	if (!batch->is_watched)
		return NULL;
	device->submitted = batch->serial;
	list_remove(&batch->link);
	list_append(&device->pending, &batch->link);
	return batch->marker;
}

/* Returns a list of command buffers for the caller to free. */
static void *run_batch(struct device *device, VkSubmitInfo *info)
{
	struct batch *batch = start_batch(device, info->pNext);
	uint32_t count = info->commandBufferCount;
	VkCommandBuffer *all = allocate(count + 1, sizeof(VkCommandBuffer));

	for (uint32_t i = 0; i < count; i++) {
		all[i] = info->pCommandBuffers[i];
		queue_run(batch, commands_of(all[i]));
	}
	all[count] = end_batch(batch);
	info->commandBufferCount += all[count] != NULL;
	info->pCommandBuffers = all;
	return all;
}

static void *run_batch2(struct device *device, VkSubmitInfo2 *info)
{
	struct batch *batch = start_batch(device, info->pNext);
	uint32_t count = info->commandBufferInfoCount;
	VkCommandBufferSubmitInfo *all = allocate(count + 1, sizeof(*all));

	for (uint32_t i = 0; i < count; i++) {
		all[i] = info->pCommandBufferInfos[i];
		queue_run(batch, commands_of(all[i].commandBuffer));
	}
	all[count].sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO;
	all[count].commandBuffer = end_batch(batch);
	info->commandBufferInfoCount += all[count].commandBuffer != NULL;
	info->pCommandBufferInfos = all;
	return all;
}

static VkResult submit_any(VkQueue queue, uint32_t count, const void *infos, bool is_2,
			   VkFence fence)
{
	LOCKED;
	static unsigned calls;
	struct device *device = device_of(queue);
	size_t size = is_2 ? sizeof(VkSubmitInfo2) : sizeof(VkSubmitInfo);
	autofree void *copies = allocate(count, size);
	autofree void **lists = allocate(count, sizeof(void *));

	if (device->is_lost)
		return VK_ERROR_DEVICE_LOST;
	if (has_variant(VARIANT_REFUSES) && ++calls % 2)
		return VK_ERROR_OUT_OF_DEVICE_MEMORY;
	if (count > 0)
		memcpy(copies, infos, count * size);

	gpu_lock();
	for (uint32_t i = 0; i < count; i++)
		lists[i] = is_2 ? run_batch2(device, (VkSubmitInfo2 *)copies + i)
				: run_batch(device, (VkSubmitInfo *)copies + i);
	gpu_unlock();

	VkResult result = is_2 ? device->next.QueueSubmit2(queue, count, copies, fence)
			       : device->next.QueueSubmit(queue, count, copies, fence);

	for (uint32_t i = 0; i < count; i++)
		free(lists[i]);
	/* A lost device runs nothing more, so its program may free everything at once. */
	if (device->is_lost)
		device->next.QueueWaitIdle(queue);
	return result;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
	return submit_any(queue, count, infos, false, fence);
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
	return submit_any(queue, count, infos, true, fence);
}

static void finish_batch(struct device *device, struct batch *batch)
{
	for (size_t i = 0; i < batch->to_finish.count; i++)
		batch->to_finish.items[i].type->finish(batch, &batch->to_finish.items[i]);
	batch->to_finish.count = 0;
	device->finished = batch->serial;
	device->next.ResetEvent(device->handle, batch->event);
	list_remove(&batch->link);
	list_append(&device->spare, &batch->link);
}

VkResult queue_observed(struct device *device, VkResult result)
{
	LOCKED;

	list_for_each_safe(struct batch, batch, &device->pending, link) {
		if (device->next.GetEventStatus(device->handle, batch->event) != VK_EVENT_SET)
			break;
		finish_batch(device, batch);
	}
	return device->is_lost ? VK_ERROR_DEVICE_LOST : result;
}

void queue_destroy(struct device *device)
{
	device->next.DeviceWaitIdle(device->handle);
	queue_observed(device, VK_SUCCESS);
	list_for_each_safe(struct batch, batch, &device->spare, link) {
		device->next.DestroyEvent(device->handle, batch->event, NULL);
		free(batch->to_finish.items);
		free(batch);
	}
	device->next.DestroyCommandPool(device->handle, device->marker_pool, NULL);
}

/* Waits on a lost device return, even for what will never be submitted. */
#define OBSERVE(dispatchable, function, ...)                                                       \
	struct device *device = device_of(dispatchable);                                           \
	return queue_observed(device,                                                              \
			      device->is_lost ? VK_SUCCESS : device->next.function(__VA_ARGS__))

static VkResult wait_for_queue(VkQueue queue)
{
	OBSERVE(queue, QueueWaitIdle, queue);
}

static VkResult wait_for_device(VkDevice handle)
{
	OBSERVE(handle, DeviceWaitIdle, handle);
}

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
				VkBool32 all, uint64_t timeout)
{
	OBSERVE(handle, WaitForFences, handle, count, fences, all, timeout);
}

static VkResult get_fence_status(VkDevice handle, VkFence fence)
{
	OBSERVE(handle, GetFenceStatus, handle, fence);
}

static VkResult wait_for_semaphores(VkDevice handle, const VkSemaphoreWaitInfo *info,
				    uint64_t timeout)
{
	OBSERVE(handle, WaitSemaphores, handle, info, timeout);
}

static VkResult get_semaphore_value(VkDevice handle, VkSemaphore semaphore, uint64_t *ret)
{
	OBSERVE(handle, GetSemaphoreCounterValue, handle, semaphore, ret);
}

static VkResult get_event_status(VkDevice handle, VkEvent event)
{
	OBSERVE(handle, GetEventStatus, handle, event);
}

VkResult get_query_results(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
			   size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	OBSERVE(handle, GetQueryPoolResults, handle, pool, first, count, size, data, stride, flags);
}

const struct hook queue_hooks[] = {
	HOOK(QueueSubmit, submit),
	HOOK(QueueSubmit2, submit2),
	HOOK(QueueWaitIdle, wait_for_queue),
	HOOK(DeviceWaitIdle, wait_for_device),
	HOOK(WaitForFences, wait_for_fences),
	HOOK(GetFenceStatus, get_fence_status),
	HOOK(WaitSemaphores, wait_for_semaphores),
	HOOK(GetSemaphoreCounterValue, get_semaphore_value),
	HOOK(GetEventStatus, get_event_status),
	HOOK(GetQueryPoolResults, get_query_results),
	{ 0 },
};
