/* SPDX-License-Identifier: MIT */
/*
 * The program's waits for the GPU. Its frames are collected straight after each, so that what it
 * knows to be finished survives if it then crashes or calls _exit().
 */
#include "layer/queue.h"
#include "layer/report.h"

struct fences {
	const VkFence *handles; /* all signalled, if the call succeeds */
	uint32_t count;
	uint64_t last_bracket; /* another thread may submit one again before we get to look */
};

static bool is_among(VkFence fence, const struct fences *fences)
{
	for (uint32_t i = 0; i < fences->count; i++)
		if (fences->handles[i] == fence)
			return true;
	return false;
}

/* The timeline would say the same, but on some drivers a moment later, or by a system call. */
static bool collect_by_fences(struct device *device, const struct fences *fences)
{
	bool has_found = false;

	device_for_each_queue(queue, device) {
		uint64_t reached = 0;

		list_for_each(struct bracket, bracket, &queue->running, link)
			if (bracket->serial <= fences->last_bracket && !bracket->is_void &&
			    is_among(bracket->fence, fences))
				reached = bracket->signal;
		if (reached)
			collect_up_to(queue, reached);
		has_found |= reached;
	}
	return has_found;
}

static VkResult after_wait(struct device *device, VkResult result, struct fences fences)
{
	if (result != VK_ERROR_DEVICE_LOST && (result != VK_SUCCESS || !device->running))
		return result;
	pthread_mutex_lock(&device->lock);
	if (result == VK_ERROR_DEVICE_LOST)
		collector_note_loss(device);
	if (fences.count && collect_by_fences(device, &fences) && device->queue_count == 1)
		report_finished_frames(device);
	else
		collect(device);
	pthread_mutex_unlock(&device->lock);
	return result;
}

/* A fence whose payload was exported can be signalled by something other than its submission. */
static struct fences before_wait(struct device *device, const VkFence *handles, uint32_t count)
{
	if (!device->running || device->exports_fences)
		return (struct fences){ 0 };
	return (struct fences){ handles, count, device->last_bracket };
}

VkResult hook_WaitForFences(VkDevice handle, uint32_t count, const VkFence *handles, VkBool32 all,
			    uint64_t timeout)
{
	struct device *device = device_of(handle);
	struct fences fences = before_wait(device, handles, all || count == 1 ? count : 0);

	return after_wait(device, device->vk.WaitForFences(handle, count, handles, all, timeout),
			  fences);
}

VkResult hook_GetFenceStatus(VkDevice handle, VkFence fence)
{
	struct device *device = device_of(handle);
	struct fences fences = before_wait(device, &fence, 1);

	return after_wait(device, device->vk.GetFenceStatus(handle, fence), fences);
}

VkResult hook_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
	struct device *device = device_of(handle);

	return after_wait(device, device->vk.WaitSemaphores(handle, info, timeout),
			  (struct fences){ 0 });
}

VkResult hook_QueueWaitIdle(VkQueue handle)
{
	struct device *device = device_of(handle);

	return after_wait(device, device->vk.QueueWaitIdle(handle), (struct fences){ 0 });
}

VkResult hook_DeviceWaitIdle(VkDevice handle)
{
	struct device *device = device_of(handle);

	return after_wait(device, device->vk.DeviceWaitIdle(handle), (struct fences){ 0 });
}
