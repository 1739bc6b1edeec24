/* SPDX-License-Identifier: MIT */
/* The calls on a queue. Each reaches the driver as one call, and its result is passed back. */
#include "layer/batch.h"
#include "layer/bracket.h"
#include "layer/chain.h"
#include "layer/report.h"

/* A call on a queue, while its arguments are being edited. */
struct call {
	struct queue *queue;
	uint64_t now;
	uint64_t first_signal;
};

static struct call begin_call(struct queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	arena_reset(&queue->arena);
	pthread_mutex_lock(&queue->device->lock);
	return (struct call){ queue, now_ns(), queue->last_signal + 1 };
}

/* Reuses what has finished before it makes more. */
static struct call begin_submit(struct queue *queue)
{
	struct call call = begin_call(queue);

	queue->device->last_submit_ns = call.now;
	if (!list_is_empty(&queue->running) &&
	    (list_is_empty(&queue->spare) || readback_is_half_full(&queue->readback)))
		collect(queue->device);
	return call;
}

static void go_to_driver(const struct call *call)
{
	struct device *device = call->queue->device;

	report_finished_frames(device);
	pthread_mutex_unlock(&device->lock);
}

static void submit_to_driver(const struct call *call, VkFence fence)
{
	struct queue *queue = call->queue;

	if (queue->last_signal >= call->first_signal)
		container_of(queue->running.previous, struct bracket, link)->fence = fence;
	frames_end_submit(&queue->device->frames, call->now);
	go_to_driver(call);
}

static VkResult end_call(const struct call *call, VkResult result)
{
	struct device *device = call->queue->device;

	if (result < 0) {
		pthread_mutex_lock(&device->lock);
		brackets_withdraw(call->queue, call->first_signal);
		if (result == VK_ERROR_DEVICE_LOST)
			collector_note_loss(device);
		pthread_mutex_unlock(&device->lock);
	}
	pthread_mutex_unlock(&call->queue->lock);
	collector_notify(device);
	return result;
}

static void hide_boundary(struct queue *queue, void *info)
{
	if (queue->device->hides_frame_boundary)
		chain_remove(info, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT, &queue->arena);
}

/* Ours goes first, so that a program that sees its own signal finds the frame finished. */
static bool add_signal(struct queue *queue, VkSubmitInfo *info, uint64_t signal)
{
	struct arena *arena = &queue->arena;
	uint32_t count = info->signalSemaphoreCount++;
	uint64_t *values = arena_take(arena, (count + 1) * sizeof(*values));
	VkTimelineSemaphoreSubmitInfo *timeline = chain_edit(
		info, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, sizeof(*timeline), arena);

	info->pSignalSemaphores = arena_prepend(arena, &queue->timeline, info->pSignalSemaphores,
						count, sizeof(VkSemaphore));
	if (!values || !timeline || !info->pSignalSemaphores)
		return false;

	/* A program need not give values if all its semaphores are binary. */
	uint32_t given = timeline->pSignalSemaphoreValues ? timeline->signalSemaphoreValueCount : 0;

	values[0] = signal;
	for (uint32_t i = 0; i < count; i++)
		values[i + 1] = i < given ? timeline->pSignalSemaphoreValues[i] : 0;
	timeline->pSignalSemaphoreValues = values;
	timeline->signalSemaphoreValueCount = count + 1;
	return true;
}

static void edit_submit(const struct call *call, VkSubmitInfo *info)
{
	struct queue *queue = call->queue;
	const VkProtectedSubmitInfo *protection =
		chain_find(info, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
	struct batch batch = { .info = info,
			       .buffers = info->pCommandBuffers,
			       .count = info->commandBufferCount,
			       .is_protected = protection && protection->protectedSubmit };

	batch_account(queue, &batch, call->now);
	hide_boundary(queue, info);
	if (!batch.signal)
		return;

	VkSubmitInfo edited = *info;

	edited.pCommandBuffers = batch.bracketed;
	edited.commandBufferCount = batch.bracketed_count;

	/* Its arrays would be too short now. With one GPU, it can only restate the default. */
	if (chain_remove(&edited, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO, &queue->arena) &&
	    add_signal(queue, &edited, batch.signal))
		*info = edited;
	else
		brackets_withdraw(queue, batch.signal);
}

VkResult hook_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
	struct device *device = device_of(handle);
	struct queue *queue = queue_of(device, handle);

	if (!queue || !count)
		return device->vk.QueueSubmit(handle, count, infos, fence);

	struct call call = begin_submit(queue);
	VkSubmitInfo *edited = arena_copy(&queue->arena, infos, count * sizeof(*infos));

	for (uint32_t i = 0; edited && i < count; i++)
		edit_submit(&call, &edited[i]);
	submit_to_driver(&call, fence);
	return end_call(&call,
			device->vk.QueueSubmit(handle, count, edited ? edited : infos, fence));
}

/* The program's entries are copied whole, since they may have chains of their own. */
static VkCommandBufferSubmitInfo *bracketed_infos(struct arena *arena, const VkSubmitInfo2 *info,
						  const struct batch *batch)
{
	VkCommandBufferSubmitInfo *infos =
		arena_take(arena, batch->bracketed_count * sizeof(*infos));

	for (uint32_t i = 0, own = 0; infos && i < batch->bracketed_count; i++) {
		if (own < batch->count && batch->bracketed[i] == batch->buffers[own])
			infos[i] = info->pCommandBufferInfos[own++];
		else
			infos[i] = (VkCommandBufferSubmitInfo){
				.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
				.commandBuffer = batch->bracketed[i],
			};
	}
	return infos;
}

static bool put_in_brackets(struct queue *queue, VkSubmitInfo2 *info, const struct batch *batch)
{
	VkSemaphoreSubmitInfo signal = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
					 .semaphore = queue->timeline,
					 .value = batch->signal,
					 .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT };
	const VkCommandBufferSubmitInfo *buffers = bracketed_infos(&queue->arena, info, batch);
	const VkSemaphoreSubmitInfo *signals =
		arena_prepend(&queue->arena, &signal, info->pSignalSemaphoreInfos,
			      info->signalSemaphoreInfoCount, sizeof(signal));

	if (!buffers || !signals)
		return false;
	info->pCommandBufferInfos = buffers;
	info->commandBufferInfoCount = batch->bracketed_count;
	info->pSignalSemaphoreInfos = signals;
	info->signalSemaphoreInfoCount++;
	return true;
}

static void edit_submit2(const struct call *call, VkSubmitInfo2 *info)
{
	struct queue *queue = call->queue;
	uint32_t count = info->commandBufferInfoCount;
	VkCommandBuffer *buffers = arena_take(&queue->arena, count * sizeof(*buffers));
	struct batch batch = { .info = info,
			       .buffers = buffers,
			       .count = buffers ? count : 0,
			       .is_protected = info->flags & VK_SUBMIT_PROTECTED_BIT };

	for (uint32_t i = 0; i < batch.count; i++)
		buffers[i] = info->pCommandBufferInfos[i].commandBuffer;
	batch_account(queue, &batch, call->now);
	hide_boundary(queue, info);
	if (batch.signal && !put_in_brackets(queue, info, &batch))
		brackets_withdraw(queue, batch.signal);
}

VkResult hook_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *infos,
			   VkFence fence)
{
	struct device *device = device_of(handle);
	struct queue *queue = queue_of(device, handle);

	if (!queue || !count)
		return device->vk.QueueSubmit2(handle, count, infos, fence);

	struct call call = begin_submit(queue);
	VkSubmitInfo2 *edited = arena_copy(&queue->arena, infos, count * sizeof(*infos));

	for (uint32_t i = 0; edited && i < count; i++)
		edit_submit2(&call, &edited[i]);
	submit_to_driver(&call, fence);
	return end_call(&call,
			device->vk.QueueSubmit2(handle, count, edited ? edited : infos, fence));
}

VkResult hook_QueueBindSparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *infos,
			      VkFence fence)
{
	struct device *device = device_of(handle);
	struct queue *queue = queue_of(device, handle);

	if (!queue || !count)
		return device->vk.QueueBindSparse(handle, count, infos, fence);

	struct call call = begin_call(queue);
	VkBindSparseInfo *edited = arena_copy(&queue->arena, infos, count * sizeof(*infos));

	for (uint32_t i = 0; edited && i < count; i++) {
		frames_end_batch(&device->frames, boundary_in(&infos[i]), call.now);
		hide_boundary(queue, &edited[i]);
	}
	go_to_driver(&call);
	return end_call(&call,
			device->vk.QueueBindSparse(handle, count, edited ? edited : infos, fence));
}

VkResult hook_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
	struct device *device = device_of(handle);
	struct queue *queue = queue_of(device, handle);

	if (!queue)
		return device->vk.QueuePresentKHR(handle, info);

	struct call call = begin_call(queue);
	VkPresentInfoKHR edited = *info;
	bool ends_frame = false;

	frames_end_batch(&device->frames, boundary_in(info), call.now);
	for (uint32_t i = 0; i < info->swapchainCount; i++)
		ends_frame |=
			frames_is_main_swapchain(&device->frames, (uint64_t)info->pSwapchains[i]);
	if (ends_frame)
		frames_end_present(&device->frames, call.now);
	hide_boundary(queue, &edited);
	go_to_driver(&call);
	collector_notify(device); /* now, since a present may wait for the display */
	return end_call(&call, device->vk.QueuePresentKHR(handle, &edited));
}

VkResult hook_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
				 const VkAllocationCallbacks *allocator, VkSwapchainKHR *ret)
{
	struct device *device = device_of(handle);
	uint64_t replaced = (uint64_t)info->oldSwapchain;
	VkResult result = device->vk.CreateSwapchainKHR(handle, info, allocator, ret);

	if (result == VK_SUCCESS) {
		pthread_mutex_lock(&device->lock);
		frames_add_swapchain(&device->frames, (uint64_t)*ret, replaced);
		pthread_mutex_unlock(&device->lock);
	}
	return result;
}

void hook_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
			      const VkAllocationCallbacks *allocator)
{
	struct device *device = device_of(handle);

	pthread_mutex_lock(&device->lock);
	frames_remove_swapchain(&device->frames, (uint64_t)swapchain);
	pthread_mutex_unlock(&device->lock);
	device->vk.DestroySwapchainKHR(handle, swapchain, allocator);
}

void hook_QueueBeginDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
	struct device *device = device_of(handle);
	struct queue *queue = queue_of(device, handle);

	pthread_mutex_lock(&device->lock);
	if (queue)
		labels_push_on_queue(&queue->labels,
				     label && label->pLabelName ? label->pLabelName : "");
	pthread_mutex_unlock(&device->lock);
	if (device->vk.QueueBeginDebugUtilsLabelEXT)
		device->vk.QueueBeginDebugUtilsLabelEXT(handle, label);
}

void hook_QueueEndDebugUtilsLabelEXT(VkQueue handle)
{
	struct device *device = device_of(handle);
	struct queue *queue = queue_of(device, handle);

	pthread_mutex_lock(&device->lock);
	if (queue)
		labels_pop_on_queue(&queue->labels);
	pthread_mutex_unlock(&device->lock);
	if (device->vk.QueueEndDebugUtilsLabelEXT)
		device->vk.QueueEndDebugUtilsLabelEXT(handle);
}
