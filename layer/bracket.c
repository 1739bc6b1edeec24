/* SPDX-License-Identifier: MIT */
#include "layer/bracket.h"

#define STAMP_BLOCK_SIZE (BLOCK_QUERIES * sizeof(uint64_t))
#define PAIR_SIZE (2 * sizeof(uint64_t))
#define COPY_FLAGS (VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT)

_Static_assert(READBACK_FIXED_SIZE >= BRACKETS_MAX * PAIR_SIZE, "each bracket has its place");

/* What the queries in a group's recordings need. */
struct load {
	uint32_t stamp_blocks, statistics, spans;
};

static const struct recording *recording_in(struct queue *queue, struct group group, uint32_t i)
{
	static const struct recording untracked;
	const struct command_buffer *buffer = command_buffer_of(queue->device, group.buffers[i]);

	return buffer ? &buffer->recording : &untracked;
}

static struct load load_of(struct queue *queue, struct group group)
{
	struct load load = { 0 };

	for (uint32_t i = 0; queue->device->queries.in_use && i < group.count; i++) {
		const struct recording *recording = recording_in(queue, group, i);

		load.stamp_blocks += array_count(struct query_block, &recording->stamps);
		load.spans += recording->spans.measured;
		array_for_each(const struct query_block, block, &recording->statistics)
			load.statistics += block->used;
	}
	return load;
}

static void reserve_results(struct queue *queue, struct bracket *bracket, struct load load)
{
	size_t stamps_size = load.stamp_blocks * STAMP_BLOCK_SIZE;
	size_t size =
		stamps_size + load.statistics * query_size(queue->device, queue->statistics_kind);

	if (!readback_open(&queue->readback, queue->device))
		return;
	bracket->stamps_offset = readback_take(&queue->readback, size);
	if (!bracket->stamps_offset)
		return;
	bracket->statistics_offset = bracket->stamps_offset + (uint32_t)stamps_size;
	bracket->statistics_count = load.statistics;
	bracket->spans = load.spans;
	bracket->readback_taken = queue->readback.taken;
}

static void reset_blocks(struct queue *queue, VkCommandBuffer commands, const struct buffer *blocks)
{
	array_for_each(const struct query_block, block, blocks)
		queue->device->vk.CmdResetQueryPool(commands, block->pool, block->first,
						    block->used);
}

static void copy_blocks(struct queue *queue, VkCommandBuffer commands, const struct buffer *blocks,
			VkDeviceSize *offset)
{
	array_for_each(const struct query_block, block, blocks) {
		size_t size = query_size(queue->device, block->kind);

		queue->device->vk.CmdCopyQueryPoolResults(commands, block->pool, block->first,
							  block->used, queue->readback.buffer,
							  *offset, size, COPY_FLAGS);
		*offset += block->kind == QUERY_STAMP ? STAMP_BLOCK_SIZE : block->used * size;
	}
}

/*
 * Both are written at the bottom of the pipe. At the top, the first would pass a wait for the
 * swapchain or another queue, and count it as work.
 */
static void write_stamp(struct queue *queue, VkCommandBuffer commands, uint32_t query)
{
	queue->device->vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
					    queue->query_pool, query);
}

static void record_begin(struct queue *queue, const struct bracket *bracket, struct group group)
{
	if (!queue->device->reads_on_host)
		queue->device->vk.CmdResetQueryPool(bracket->begin, queue->query_pool,
						    2 * bracket->index, 2);
	for (uint32_t i = 0; i < group.count; i++) {
		const struct recording *recording = recording_in(queue, group, i);

		reset_blocks(queue, bracket->begin, &recording->stamps);
		reset_blocks(queue, bracket->begin, &recording->statistics);
	}
	write_stamp(queue, bracket->begin, 2 * bracket->index);
}

static void copy_results(struct queue *queue, const struct bracket *bracket, struct group group)
{
	VkDeviceSize stamps = bracket->stamps_offset, statistics = bracket->statistics_offset;

	/* NVIDIA's driver needs it to copy what an earlier command buffer wrote. */
	queue->device->vk.CmdPipelineBarrier(bracket->end, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
					     VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 0,
					     NULL);
	for (uint32_t i = 0; i < group.count; i++) {
		const struct recording *recording = recording_in(queue, group, i);

		copy_blocks(queue, bracket->end, &recording->stamps, &stamps);
		copy_blocks(queue, bracket->end, &recording->statistics, &statistics);
	}
}

static void record_end(struct queue *queue, const struct bracket *bracket, struct group group)
{
	static const VkMemoryBarrier to_host = { .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
						 .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
						 .dstAccessMask = VK_ACCESS_HOST_READ_BIT };
	const struct device *device = queue->device;

	write_stamp(queue, bracket->end, 2 * bracket->index + 1);
	if (bracket->stamps_offset)
		copy_results(queue, bracket, group);
	if (!device->reads_on_host)
		device->vk.CmdCopyQueryPoolResults(bracket->end, queue->query_pool,
						   2 * bracket->index, 2, queue->readback.buffer,
						   bracket->index * PAIR_SIZE, sizeof(uint64_t),
						   COPY_FLAGS);
	if (bracket->stamps_offset || !device->reads_on_host)
		device->vk.CmdPipelineBarrier(bracket->end, VK_PIPELINE_STAGE_TRANSFER_BIT,
					      VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL,
					      0, NULL);
}

static bool record(struct queue *queue, const struct bracket *bracket, struct group group)
{
	const struct device_functions *vk = &queue->device->vk;
	VkCommandBufferBeginInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };

	if (vk->BeginCommandBuffer(bracket->begin, &info) != VK_SUCCESS)
		return false;
	record_begin(queue, bracket, group);
	if (vk->EndCommandBuffer(bracket->begin) != VK_SUCCESS ||
	    vk->BeginCommandBuffer(bracket->end, &info) != VK_SUCCESS)
		return false;
	record_end(queue, bracket, group);
	return vk->EndCommandBuffer(bracket->end) == VK_SUCCESS;
}

/* One that stays with its recording is not read, and is recycled when that is reset. */
static void take_samples(struct queue *queue, struct bracket *bracket, struct group group)
{
	for (uint32_t i = 0; i < group.count; i++) {
		struct command_buffer *buffer = command_buffer_of(queue->device, group.buffers[i]);
		struct capture_sample **taken =
			buffer && buffer->recording.sample
				? array_append(struct capture_sample *, &bracket->samples)
				: NULL;

		if (taken) {
			*taken = buffer->recording.sample;
			buffer->recording.sample = NULL;
		}
	}
}

struct bracket *bracket_start(struct queue *queue, struct group group, struct frame_state *frame,
			      uint64_t signal, uint64_t now)
{
	struct device *device = queue->device;
	struct bracket *bracket = queue_spare_bracket(queue);
	struct load load = load_of(queue, group);
	bool is_plain = !load.stamp_blocks && !load.statistics;

	if (!bracket)
		return NULL;
	bracket->stamps_offset = bracket->statistics_count = bracket->spans = 0;
	if (frame && !is_plain)
		reserve_results(queue, bracket, load);
	if (!is_plain || !bracket->is_plain) {
		bracket->is_plain = false;
		if (!record(queue, bracket, group))
			return NULL;
		bracket->is_plain = is_plain;
	}
	if (device->reads_on_host)
		device->vk.ResetQueryPool(device->handle, queue->query_pool, 2 * bracket->index, 2);
	if (device->capture)
		take_samples(queue, bracket, group);

	bracket->buffer_count = group.count;
	bracket->frame = frame;
	bracket->signal = signal;
	bracket->fence = VK_NULL_HANDLE;
	bracket->submit_ns = now;
	bracket->is_void = false;
	array_clear(&bracket->segments);
	list_remove(&bracket->link);
	list_append(&queue->running, &bracket->link);
	device->running++;
	if (frame)
		frame->running++;
	return bracket;
}
