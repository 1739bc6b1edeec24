/* SPDX-License-Identifier: MIT */
/* Submits and presents a recorded frame, and waits for it. */
#include <stdio.h>

#include "counters/vulkan-ext.h"
#include "tests/programs/workload.h"

#define BUFFERS_MAX 8
#define SEMAPHORES_MAX 2

struct semaphores {
	VkSemaphore handles[SEMAPHORES_MAX];
	uint64_t values[SEMAPHORES_MAX];
	uint32_t count;
};

struct batch {
	VkCommandBuffer buffers[BUFFERS_MAX];
	uint32_t count;
	struct semaphores waits, signals;
	const void *next;
};

static void add_semaphore(struct semaphores *semaphores, VkSemaphore handle, uint64_t value)
{
	semaphores->handles[semaphores->count] = handle;
	semaphores->values[semaphores->count++] = value;
}

/* Waits hold back only the last stage, as a program's wait for its swapchain does. */
static VkPipelineStageFlags wait_stage(struct gpu *gpu)
{
	return gpu->family.queueFlags & VK_QUEUE_GRAPHICS_BIT
		       ? VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT
		       : VK_PIPELINE_STAGE_TRANSFER_BIT;
}

static VkResult submit1(struct gpu *gpu, VkQueue queue, const struct batch *batch, VkFence fence)
{
	VkPipelineStageFlags stages[] = { wait_stage(gpu), wait_stage(gpu) };
	VkTimelineSemaphoreSubmitInfo timeline = { TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
						   batch->next,
						   batch->waits.count,
						   batch->waits.values,
						   batch->signals.count,
						   batch->signals.values };
	VkSubmitInfo info = { TYPE(SUBMIT_INFO),
			      .pNext = after_unknown_structure(gpu->held ? &timeline : batch->next),
			      .waitSemaphoreCount = batch->waits.count,
			      .pWaitSemaphores = batch->waits.handles,
			      .pWaitDstStageMask = stages,
			      .commandBufferCount = batch->count,
			      .pCommandBuffers = batch->buffers,
			      .signalSemaphoreCount = batch->signals.count,
			      .pSignalSemaphores = batch->signals.handles };

	return vkQueueSubmit(queue, 1, &info, fence);
}

static void describe_semaphores(const struct semaphores *semaphores, VkPipelineStageFlags2 stage,
				VkSemaphoreSubmitInfo *ret)
{
	for (uint32_t i = 0; i < semaphores->count; i++)
		ret[i] = (VkSemaphoreSubmitInfo){ TYPE(SEMAPHORE_SUBMIT_INFO),
						  .semaphore = semaphores->handles[i],
						  .value = semaphores->values[i],
						  .stageMask = stage };
}

static VkResult submit2(struct gpu *gpu, VkQueue queue, const struct batch *batch, VkFence fence)
{
	VkSemaphoreSubmitInfo waits[SEMAPHORES_MAX], signals[SEMAPHORES_MAX];
	VkCommandBufferSubmitInfo buffers[BUFFERS_MAX];
	VkSubmitInfo2 info = { TYPE(SUBMIT_INFO_2),
			       .pNext = after_unknown_structure(batch->next),
			       .waitSemaphoreInfoCount = batch->waits.count,
			       .pWaitSemaphoreInfos = waits,
			       .commandBufferInfoCount = batch->count,
			       .pCommandBufferInfos = buffers,
			       .signalSemaphoreInfoCount = batch->signals.count,
			       .pSignalSemaphoreInfos = signals };

	describe_semaphores(&batch->waits, wait_stage(gpu), waits);
	describe_semaphores(&batch->signals, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, signals);
	for (uint32_t i = 0; i < batch->count; i++)
		buffers[i] = (VkCommandBufferSubmitInfo){ TYPE(COMMAND_BUFFER_SUBMIT_INFO),
							  .commandBuffer = batch->buffers[i] };
	return vkQueueSubmit2(queue, 1, &info, fence);
}

/* A submit that fails for want of memory has no effect, so it may be made again. */
static void submit(struct gpu *gpu, unsigned queue, const struct batch *batch, VkFence fence)
{
	VkResult result;

	do
		result = (options.submit2 ? submit2 : submit1)(gpu, gpu->queues[queue], batch,
							       fence);
	while (result == VK_ERROR_OUT_OF_DEVICE_MEMORY);
	check(result, "vkQueueSubmit");
}

static void add_window(struct gpu *gpu, struct batch *batch, struct window *window, unsigned frame)
{
	VkSemaphore acquired = window->acquired[frame % options.in_flight];

	CHECK(vkAcquireNextImageKHR(gpu->device, window->swapchain, UINT64_MAX, acquired,
				    VK_NULL_HANDLE, &window->image));
	batch->buffers[batch->count++] = window->transitions[window->image];
	add_semaphore(&batch->waits, acquired, 0);
	add_semaphore(&batch->signals, window->drawn[window->image], 0);
}

static void present(struct gpu *gpu, unsigned queue, const struct window *windows, uint32_t count)
{
	VkSemaphore drawn[SWAPCHAINS_MAX];
	VkSwapchainKHR swapchains[SWAPCHAINS_MAX];
	uint32_t images[SWAPCHAINS_MAX];
	VkPresentInfoKHR info = { TYPE(PRESENT_INFO_KHR),    .waitSemaphoreCount = count,
				  .pWaitSemaphores = drawn,  .swapchainCount = count,
				  .pSwapchains = swapchains, .pImageIndices = images };

	for (uint32_t i = 0; i < count; i++) {
		drawn[i] = windows[i].drawn[windows[i].image];
		swapchains[i] = windows[i].swapchain;
		images[i] = windows[i].image;
	}
	CHECK(vkQueuePresentKHR(gpu->queues[queue], &info));
}

/* The first window's image went with the frame's last submit. Each other has one of its own. */
static void present_windows(struct gpu *gpu, struct slot *slot, unsigned queue)
{
	for (unsigned i = 0; i < options.swapchains; i++) {
		struct batch batch = { 0 };

		if (i > 0) {
			add_window(gpu, &batch, &gpu->windows[i], slot->frame);
			submit(gpu, queue, &batch,
			       i + 1 == options.swapchains ? slot->fences[queue] : VK_NULL_HANDLE);
		}
		if (!options.one_present)
			present(gpu, queue, &gpu->windows[i], 1);
	}
	if (options.one_present)
		present(gpu, queue, gpu->windows, options.swapchains);
}

static unsigned queue_for(unsigned submit_number)
{
	return options.queues > 1 ? submit_number % options.queues : 0;
}

static void submit_work(struct gpu *gpu, struct slot *slot, const struct work *work,
			unsigned number)
{
	bool is_last = number + 1 == options.submits;
	bool has_fence =
		number + options.queues >= options.submits && !(is_last && options.swapchains > 1);
	unsigned queue = queue_for(number);
	VkFrameBoundaryEXT boundary = { TYPE(FRAME_BOUNDARY_EXT), .frameID = 1000 + slot->frame,
					.flags =
						is_last ? VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT : 0 };
	struct batch batch = { .next = options.delimiter == BY_BOUNDARY ? &boundary : NULL };

	if (options.self_time == TIME_AROUND)
		batch.buffers[batch.count++] = work->stamps[0];
	for (unsigned turn = 0; turn <= options.repeat; turn++)
		for (unsigned part = 0; part <= options.suspend; part++)
			batch.buffers[batch.count++] = work->primaries[part];
	if (is_last && options.swapchains)
		add_window(gpu, &batch, gpu->windows, slot->frame);
	if (options.self_time == TIME_AROUND)
		batch.buffers[batch.count++] = work->stamps[1];
	if (options.wait_ms || options.hold)
		add_semaphore(&batch.waits, gpu->held, slot->frame + 1);
	if (gpu->progress && queue == 0)
		add_semaphore(&batch.signals, gpu->progress, ++gpu->last_progress);
	submit(gpu, queue, &batch,
	       has_fence && !options.hold ? slot->fences[queue] : VK_NULL_HANDLE);
}

void frames_let_run(struct gpu *gpu, unsigned count)
{
	VkSemaphoreSignalInfo release = { TYPE(SEMAPHORE_SIGNAL_INFO), .semaphore = gpu->held,
					  .value = count };

	CHECK(vkSignalSemaphore(gpu->device, &release));
}

void frame_submit(struct gpu *gpu, struct slot *slot, struct work *work)
{
	for (unsigned i = 0; i < options.submits; i++)
		submit_work(gpu, slot, &work[i], i);
	if (options.wait_ms) {
		usleep(1000 * options.wait_ms);
		frames_let_run(gpu, slot->frame + 1);
	}
	if (options.swapchains)
		present_windows(gpu, slot, queue_for(options.submits - 1));
	slot->is_running = !options.hold;
}

/* The sum over its submits. */
static void print_own_time(struct gpu *gpu, const struct slot *slot)
{
	uint64_t mask = UINT64_MAX >> (64 - gpu->family.timestampValidBits), ticks = 0;

	for (unsigned i = 0; i < options.submits; i++) {
		uint64_t stamps[2];

		CHECK(vkGetQueryPoolResults(gpu->device, gpu->stamps, slot->work[i].query, 2,
					    sizeof(stamps), stamps, sizeof(*stamps),
					    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
		ticks += (stamps[1] - stamps[0]) & mask;
	}
	if (!options.cost)
		printf("{\"frameIndex\":%u,\"timeMs\":%.6f}\n", slot->frame,
		       (double)ticks * gpu->ns_per_tick / NS_PER_MS);
}

void frame_wait(struct gpu *gpu, struct slot *slot)
{
	if (!slot->is_running)
		return;
	CHECK(vkWaitForFences(gpu->device, options.queues, slot->fences, true, UINT64_MAX));
	CHECK(vkResetFences(gpu->device, options.queues, slot->fences));
	slot->is_running = false;
	if (options.self_time && !options.unread)
		print_own_time(gpu, slot);
}
