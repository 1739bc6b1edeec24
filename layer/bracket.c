/* SPDX-License-Identifier: MIT */
#include "layer/bracket.h"

#define PAIR_SIZE (2 * sizeof(uint64_t))
#define COPY_FLAGS (VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT)

_Static_assert(READBACK_FIXED_SIZE >= BRACKETS_MAX * PAIR_SIZE, "each bracket has its place");

static struct recording *recording_in(struct queue *queue, struct group group, uint32_t i)
{
	static struct recording untracked;
	struct command_buffer *buffer = command_buffer_of(queue->device, group.buffers[i]);

	return buffer ? &buffer->recording : &untracked;
}

static bool owns_all(const struct buffer *blocks)
{
	array_for_each(const struct query_block, block, blocks)
		if (block->is_borrowed)
			return false;
	return true;
}

/* Returns how many blocks there are. They are spent if nothing can run them again. */
static size_t count_queries(struct queue *queue, struct bracket *bracket, struct group group,
			    bool *are_spent)
{
	size_t blocks = 0;

	bracket->stamp_count = bracket->statistics_count = bracket->spans = 0;
	*are_spent = true;
	for (uint32_t i = 0; queue->device->queries.in_use && i < group.count; i++) {
		const struct recording *recording = recording_in(queue, group, i);
		size_t stamp_blocks = array_count(struct query_block, &recording->stamps);

		if (!recording_has_queries(recording))
			continue;
		blocks += stamp_blocks + array_count(struct query_block, &recording->statistics);
		bracket->stamp_count += stamp_blocks * BLOCK_QUERIES;
		bracket->spans += recording->spans.measured;
		array_for_each(const struct query_block, block, &recording->statistics)
			bracket->statistics_count += block->used;
		*are_spent &= recording->is_one_time && owns_all(&recording->stamps) &&
			      owns_all(&recording->statistics);
	}
	return blocks;
}

static void adopt_blocks(struct device *device, struct bracket *bracket, struct buffer *blocks)
{
	array_for_each(struct query_block, block, blocks) {
		device->vk.ResetQueryPool(device->handle, block->pool, block->first, block->used);
		*array_append(struct query_block, &bracket->blocks) = *block;
		block->is_borrowed = true;
	}
}

/* The host resets and reads them, so the GPU has no more to do and the bracket can stay plain. */
static void adopt_queries(struct queue *queue, struct bracket *bracket, struct group group)
{
	for (uint32_t i = 0; i < group.count; i++)
		adopt_blocks(queue->device, bracket, &recording_in(queue, group, i)->stamps);
	for (uint32_t i = 0; i < group.count; i++)
		adopt_blocks(queue->device, bracket, &recording_in(queue, group, i)->statistics);
}

static void reserve_readback(struct queue *queue, struct bracket *bracket)
{
	size_t size = bracket->stamp_count * sizeof(uint64_t) +
		      bracket->statistics_count * query_size(queue->device, queue->statistics_kind);

	if (readback_open(&queue->readback, queue->device))
		bracket->readback_offset = readback_take(&queue->readback, size);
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
		*offset += query_block_size(queue->device, block);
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
	if (bracket_is_timed(bracket) && !queue->device->reads_on_host)
		queue->device->vk.CmdResetQueryPool(bracket->begin, queue->query_pool,
						    2 * bracket->index, 2);
	for (uint32_t i = 0; i < group.count; i++) {
		const struct recording *recording = recording_in(queue, group, i);

		reset_blocks(queue, bracket->begin, &recording->stamps);
		reset_blocks(queue, bracket->begin, &recording->statistics);
	}
	if (bracket_is_timed(bracket))
		write_stamp(queue, bracket->begin, 2 * bracket->index);
}

static void copy_results(struct queue *queue, const struct bracket *bracket, struct group group)
{
	VkDeviceSize stamps = bracket->readback_offset;
	VkDeviceSize statistics = stamps + bracket->stamp_count * sizeof(uint64_t);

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
	if (bracket->readback_offset)
		copy_results(queue, bracket, group);
	if (!device->reads_on_host)
		device->vk.CmdCopyQueryPoolResults(bracket->end, queue->query_pool,
						   2 * bracket->index, 2, queue->readback.buffer,
						   bracket->index * PAIR_SIZE, sizeof(uint64_t),
						   COPY_FLAGS);
	if (bracket->readback_offset || !device->reads_on_host)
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
	if (bracket_is_timed(bracket))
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

static bool make_plain(struct queue *queue, struct bracket *bracket)
{
	if (!bracket->is_plain)
		bracket->is_plain = record(queue, bracket, (struct group){ 0 });
	return bracket->is_plain;
}

static bool prepare(struct queue *queue, struct bracket *bracket, struct group group,
		    bool is_wanted)
{
	bool are_spent;
	size_t blocks = count_queries(queue, bracket, group, &are_spent);

	bracket->readback_offset = 0;
	if (!blocks)
		return make_plain(queue, bracket);
	if (are_spent && queue->device->reads_on_host && make_plain(queue, bracket) &&
	    buffer_reserve(&bracket->blocks, blocks * sizeof(struct query_block))) {
		adopt_queries(queue, bracket, group);
		return true;
	}
	if (is_wanted)
		reserve_readback(queue, bracket);
	bracket->is_plain = false;
	return record(queue, bracket, group);
}

struct bracket *bracket_start(struct queue *queue, struct group group, struct frame_state *frame,
			      uint64_t signal, uint64_t now)
{
	struct device *device = queue->device;
	struct bracket *bracket = queue_spare_bracket(queue);

	if (!bracket || !prepare(queue, bracket, group, frame))
		return NULL;
	if (bracket_is_timed(bracket) && device->reads_on_host)
		device->vk.ResetQueryPool(device->handle, queue->query_pool, 2 * bracket->index, 2);
	if (device->capture)
		take_samples(queue, bracket, group);

	bracket->buffer_count = group.count;
	bracket->frame = frame;
	bracket->signal = signal;
	bracket->fence = VK_NULL_HANDLE;
	bracket->serial = ++device->last_bracket;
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
