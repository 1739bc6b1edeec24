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

static bool append_blocks(struct buffer *blocks, const struct buffer *from)
{
	void *copy = buffer_size(from) ? buffer_extend(blocks, buffer_size(from)) : NULL;

	if (copy)
		memcpy(copy, buffer_data(from), buffer_size(from));
	return copy || !buffer_size(from);
}

/* Lists the group's queries. Returns false without memory. */
static bool gather_queries(struct queue *queue, struct bracket *bracket, struct group group)
{
	for (uint32_t i = 0; i < group.count; i++)
		if (!append_blocks(&bracket->blocks, &recording_in(queue, group, i)->stamps))
			return false;
	for (uint32_t i = 0; i < group.count; i++) {
		const struct recording *recording = recording_in(queue, group, i);

		if (!append_blocks(&bracket->blocks, &recording->statistics))
			return false;
		bracket->spans += recording->spans.measured;
	}
	return true;
}

/* Whether nothing can run the queries again. */
static bool are_spent(struct queue *queue, const struct bracket *bracket, struct group group)
{
	array_for_each(const struct query_block, block, &bracket->blocks)
		if (block->is_borrowed)
			return false;
	for (uint32_t i = 0; i < group.count; i++) {
		const struct recording *recording = recording_in(queue, group, i);

		if (recording_has_queries(recording) && !recording->is_one_time)
			return false;
	}
	return true;
}

static void reserve_readback(struct queue *queue, struct bracket *bracket)
{
	size_t size = 0;

	array_for_each(const struct query_block, block, &bracket->blocks)
		size += query_block_size(queue->device, block);
	if (readback_open(&queue->readback, queue->device))
		bracket->readback_offset = readback_take(&queue->readback, size);
	bracket->readback_taken = queue->readback.taken;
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

static void record_begin(struct queue *queue, const struct bracket *bracket,
			 const struct buffer *blocks)
{
	const struct device *device = queue->device;

	if (bracket_is_timed(bracket) && !device->reads_on_host)
		device->vk.CmdResetQueryPool(bracket->begin, queue->query_pool, 2 * bracket->index,
					     2);
	array_for_each(const struct query_block, block, blocks)
		device->vk.CmdResetQueryPool(bracket->begin, block->pool, block->first,
					     block->used);
	if (bracket_is_timed(bracket))
		write_stamp(queue, bracket->begin, 2 * bracket->index);
}

static void copy_results(struct queue *queue, const struct bracket *bracket)
{
	const struct device *device = queue->device;
	VkDeviceSize offset = bracket->readback_offset;

	/* NVIDIA's driver needs it to copy what an earlier command buffer wrote. */
	device->vk.CmdPipelineBarrier(bracket->end, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
				      VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
	array_for_each(const struct query_block, block, &bracket->blocks) {
		device->vk.CmdCopyQueryPoolResults(bracket->end, block->pool, block->first,
						   block->used, queue->readback.buffer, offset,
						   query_size(device, block->kind), COPY_FLAGS);
		offset += query_block_size(device, block);
	}
}

static void record_end(struct queue *queue, const struct bracket *bracket)
{
	static const VkMemoryBarrier to_host = { .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
						 .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
						 .dstAccessMask = VK_ACCESS_HOST_READ_BIT };
	const struct device *device = queue->device;

	write_stamp(queue, bracket->end, 2 * bracket->index + 1);
	if (bracket->readback_offset)
		copy_results(queue, bracket);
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

static bool is_recorded_for(const struct bracket *bracket, const struct buffer *blocks)
{
	const struct query_block *recorded = buffer_data(&bracket->recorded_blocks);

	if (!bracket->is_recorded || bracket->recorded_offset != bracket->readback_offset ||
	    buffer_size(&bracket->recorded_blocks) != buffer_size(blocks))
		return false;
	array_for_each(const struct query_block, block, blocks) {
		if (block->pool != recorded->pool || block->first != recorded->first ||
		    block->used != recorded->used)
			return false;
		recorded++;
	}
	return true;
}

/* `blocks` are those that the GPU must reset. */
static bool record(struct queue *queue, struct bracket *bracket, const struct buffer *blocks)
{
	const struct device_functions *vk = &queue->device->vk;
	VkCommandBufferBeginInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };

	if (is_recorded_for(bracket, blocks))
		return true;
	bracket->is_recorded = false;
	if (vk->BeginCommandBuffer(bracket->begin, &info) != VK_SUCCESS)
		return false;
	record_begin(queue, bracket, blocks);
	if (vk->EndCommandBuffer(bracket->begin) != VK_SUCCESS ||
	    vk->BeginCommandBuffer(bracket->end, &info) != VK_SUCCESS)
		return false;
	if (bracket_is_timed(bracket))
		record_end(queue, bracket);
	if (vk->EndCommandBuffer(bracket->end) != VK_SUCCESS)
		return false;
	array_clear(&bracket->recorded_blocks);
	bracket->is_recorded = append_blocks(&bracket->recorded_blocks, blocks);
	bracket->recorded_offset = bracket->readback_offset;
	return true;
}

static void mark_blocks(struct recording *recording, bool are_borrowed)
{
	array_for_each(struct query_block, block, &recording->stamps)
		block->is_borrowed = are_borrowed;
	array_for_each(struct query_block, block, &recording->statistics)
		block->is_borrowed = are_borrowed;
}

/* The program may reset its buffers before the results are read, so the bracket takes them over. */
static void take_loans(struct queue *queue, struct bracket *bracket, struct group group)
{
	for (uint32_t i = 0; i < group.count; i++) {
		struct recording *recording = recording_in(queue, group, i);
		bool lends_blocks = bracket->owns_blocks && recording_has_queries(recording);

		if (!lends_blocks && !recording->sample)
			continue;
		*array_append(struct loan, &bracket->loans) =
			(struct loan){ recording, recording->sample };
		recording->sample = NULL;
		if (lends_blocks)
			mark_blocks(recording, true);
	}
}

void brackets_withdraw(struct queue *queue, uint64_t signal)
{
	list_for_each(struct bracket, bracket, &queue->running, link) {
		if (bracket->signal < signal || bracket->is_void)
			continue;
		array_for_each(const struct loan, loan, &bracket->loans) {
			loan->recording->sample = loan->sample;
			if (bracket->owns_blocks)
				mark_blocks(loan->recording, false);
		}
		array_clear(&bracket->loans);
		bracket->owns_blocks = false;
		bracket->is_void = true;
		if (bracket->frame)
			regions_withdraw(bracket);
	}
}

/* Where the host can reset and read the queries, the GPU has no more to do than for none. */
static bool prepare(struct queue *queue, struct bracket *bracket, struct group group,
		    bool is_wanted)
{
	static const struct buffer none;
	struct device *device = queue->device;

	array_clear(&bracket->blocks);
	bracket->spans = bracket->readback_offset = 0;
	bracket->owns_blocks = false;
	if (!device_may_be_instrumented(device))
		return record(queue, bracket, &none);
	if (!gather_queries(queue, bracket, group) ||
	    !buffer_reserve(&bracket->loans, group.count * sizeof(struct loan)))
		return false;
	bracket->owns_blocks = device->reads_on_host && are_spent(queue, bracket, group);
	if (!bracket->owns_blocks && is_wanted && buffer_size(&bracket->blocks))
		reserve_readback(queue, bracket);
	if (!record(queue, bracket, bracket->owns_blocks ? &none : &bracket->blocks))
		return false;
	take_loans(queue, bracket, group);
	return true;
}

static void reset_on_host(struct queue *queue, const struct bracket *bracket)
{
	const struct device *device = queue->device;

	if (bracket_is_timed(bracket))
		device->vk.ResetQueryPool(device->handle, queue->query_pool, 2 * bracket->index, 2);
	if (bracket->owns_blocks)
		array_for_each(const struct query_block, block, &bracket->blocks)
			device->vk.ResetQueryPool(device->handle, block->pool, block->first,
						  block->used);
}

struct bracket *bracket_start(struct queue *queue, struct group group, struct frame_state *frame,
			      uint64_t signal, uint64_t now)
{
	struct device *device = queue->device;
	struct bracket *bracket = queue_spare_bracket(queue);

	if (!bracket || !prepare(queue, bracket, group, frame))
		return NULL;
	if (device->reads_on_host)
		reset_on_host(queue, bracket);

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
