/* SPDX-License-Identifier: MIT */
#include "layer/batch.h"
#include "layer/bracket.h"
#include "layer/chain.h"

struct boundary boundary_in(const void *info)
{
	const VkFrameBoundaryEXT *mark = chain_find(info, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT);

	if (!mark)
		return (struct boundary){ 0 };
	return (struct boundary){ .is_given = true,
				  .ends_frame = mark->flags & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT,
				  .id = mark->frameID };
}

static bool is_instrumented(struct device *device, const struct batch *batch)
{
	for (uint32_t i = 0; device_may_be_instrumented(device) && i < batch->count; i++) {
		const struct command_buffer *buffer = command_buffer_of(device, batch->buffers[i]);

		if (buffer &&
		    (recording_has_queries(&buffer->recording) || buffer->recording.sample))
			return true;
	}
	return false;
}

/*
 * Most batches are one group. But a recording's queries must be reset and read before it runs
 * again, and nothing may come between the parts of a suspended pass.
 */
static struct group next_group(struct device *device, const struct batch *batch, uint32_t start)
{
	struct group group = { batch->buffers + start, batch->count - start };
	uint64_t serial = ++device->last_group;
	bool is_suspended = false;

	for (uint32_t i = 0; device->queries.in_use && i < group.count; i++) {
		struct command_buffer *buffer = command_buffer_of(device, group.buffers[i]);

		if (!buffer || !recording_has_queries(&buffer->recording))
			continue;
		if (buffer->recording.last_group == serial && !is_suspended)
			return (struct group){ group.buffers, i };
		buffer->recording.last_group = serial;
		is_suspended = buffer->recording.is_suspended;
	}
	return group;
}

/* A reusable buffer that was recorded before this frame's turn says nothing of when it began. */
static void note_recording_time(struct frames *frames, struct frame_state *frame,
				struct recording *recording)
{
	if (recording->begin_ns &&
	    (recording->is_one_time || recording->begin_ns >= frames->last_end_ns))
		frame->record.begin_ns = MIN(frame->record.begin_ns, recording->begin_ns);
	recording->begin_ns = 0;
}

/* `bracket` is NULL if nothing will tell when the recording has finished. */
static void replay_recording(struct replay *replay, struct recording *recording, uint32_t stamps,
			     const struct bracket *bracket)
{
	uint32_t passes = 0;

	array_for_each(const struct event, event, &recording->events) {
		if (bracket && event->type == EVENT_PASS_BEGIN)
			regions_submit_pass(recording, passes++, replay, bracket);
		replay_event(replay, event, buffer_data(&recording->labels), stamps);
	}
}

static void add_to_frame(struct queue *queue, struct group group, struct frame_state *frame,
			 struct bracket *bracket)
{
	struct replay replay = { .stack = &queue->labels,
				 .outline = &frame->outline,
				 .segments = bracket ? &bracket->segments : NULL };
	uint32_t stamps = 0;

	if (!device_measures_passes(queue->device))
		frame->sums.buffers += group.count;
	if (queue->device->capture && capture_pins_clocks(queue->device->capture))
		frame->record.flags |= GPUC_FRAME_CLOCKS_PINNED;
	replay_begin(&replay);
	for (uint32_t i = 0; i < group.count; i++) {
		struct command_buffer *buffer = command_buffer_of(queue->device, group.buffers[i]);

		if (!buffer) {
			frame->spans.total++;
			continue;
		}

		struct recording *recording = &buffer->recording;

		note_recording_time(&queue->device->frames, frame, recording);
		frame->sums.eligible += recording->may_be_sampled;
		frame->spans.total += recording->spans.total;
		share_miss(&frame->spans, recording->spans.why_not);
		replay_recording(&replay, recording, stamps, bracket);
		stamps += array_count(struct query_block, &recording->stamps) * BLOCK_QUERIES;
	}
	replay_end(&replay);
}

static void append(struct batch *batch, const VkCommandBuffer *buffers, uint32_t count)
{
	memcpy(batch->bracketed + batch->bracketed_count, buffers, count * sizeof(*buffers));
	batch->bracketed_count += count;
}

/* Returns the bracket if it will tell the frame anything. */
static struct bracket *enclose(struct queue *queue, struct batch *batch, struct group group,
			       struct frame_state *frame, uint64_t now)
{
	bool can_time = queue_can_time(queue);
	struct bracket *bracket = NULL;

	if (can_time || is_instrumented(queue->device, batch))
		bracket = bracket_start(queue, group, can_time ? frame : NULL,
					queue->last_signal + 1, now);
	if (bracket)
		append(batch, &bracket->begin, 1);
	append(batch, group.buffers, group.count);
	if (bracket) {
		append(batch, &bracket->end, 1);
		batch->signal = bracket->signal;
	}
	return can_time ? bracket : NULL;
}

/* `frame` is NULL if the brackets are there only for what old recordings hold. */
static void bracket_batch(struct queue *queue, struct batch *batch, struct frame_state *frame,
			  bool may_bracket, uint64_t now)
{
	struct group group;

	if (may_bracket)
		batch->bracketed =
			arena_take(&queue->arena, 3 * sizeof(*batch->bracketed) * batch->count);
	for (uint32_t start = 0; start < batch->count; start += group.count) {
		group = next_group(queue->device, batch, start);

		struct bracket *bracket =
			batch->bracketed ? enclose(queue, batch, group, frame, now) : NULL;

		if (!frame)
			continue;
		frame->batches.total++;
		if (!bracket)
			share_miss(&frame->batches,
				   may_bracket ? GPUC_STATUS_FAILED : GPUC_STATUS_UNSUPPORTED);
		add_to_frame(queue, group, frame, bracket);
	}
	if (batch->signal)
		queue->last_signal = batch->signal;
}

static void add_work(struct queue *queue, struct batch *batch, struct frame_state *frame,
		     uint64_t now)
{
	struct device *device = queue->device;
	bool must_bracket = is_instrumented(device, batch);
	bool is_measured = frame && frame->is_measured;

	if (!is_measured) {
		labels_skip_batch(&queue->labels);
		if (frame)
			frame->batches.total++;
		if (!must_bracket)
			return;
	}

	/* A program that profiles itself would count our commands as its own. */
	bool is_profiled =
		chain_find(batch->info, VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);
	bool may_bracket = queue->timestamp_bits && !batch->is_protected && !device->is_lost &&
			   (must_bracket || !is_profiled);

	bracket_batch(queue, batch, is_measured ? frame : NULL, may_bracket, now);
}

void batch_account(struct queue *queue, struct batch *batch, uint64_t now)
{
	struct frames *frames = &queue->device->frames;
	struct boundary boundary = boundary_in(batch->info);

	if (batch->count)
		add_work(queue, batch, frames_add_batch(frames, boundary, now), now);
	frames_end_batch(frames, boundary, now);
}
