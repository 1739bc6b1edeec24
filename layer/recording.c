/* SPDX-License-Identifier: MIT */
#include "layer/recording.h"

#define EVENTS_MAX 65536
#define VIDEO_QUEUE_BITS 0x60 /* decode and encode */

static void give_back_queries(struct recording *recording)
{
	queries_give_back(recording->device, &recording->stamps);
	queries_give_back(recording->device, &recording->statistics);
}

void recording_drop_sample(struct recording *recording)
{
	if (recording->sample)
		capture_recycle(recording->sample);
	recording->sample = NULL;
	regions_forget(recording);
}

void recording_release(struct recording *recording)
{
	recording_drop_sample(recording);
	give_back_queries(recording);
	buffer_release(&recording->pass_notes);
	buffer_release(&recording->events);
	buffer_release(&recording->labels);
	buffer_release(&recording->stamps);
	buffer_release(&recording->statistics);
}

/* Brackets must be able to time the queue, and to reset and copy queries on it. */
static bool may_hold_queries(const struct device *device, const VkQueueFamilyProperties *family)
{
	return family && device->features.timeline && family->timestampValidBits &&
	       family->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT) &&
	       !(family->queueFlags & VIDEO_QUEUE_BITS);
}

void recording_start(struct recording *recording, const VkQueueFamilyProperties *family,
		     bool is_one_time)
{
	const struct device *device = recording->device;
	unsigned plan_flags = device->plan_flags;
	bool may = may_hold_queries(device, family);

	give_back_queries(recording);
	array_clear(&recording->events);
	array_clear(&recording->labels);
	recording->begin_ns = plan_flags & PLAN_FRAMES ? now_ns() : 0;
	recording->is_one_time = is_one_time;
	recording->spans = (struct share){ .why_not = may ? GPUC_STATUS_NOT_SCHEDULED
							  : GPUC_STATUS_UNSUPPORTED };
	recording->takes_stamps = may && plan_flags & PLAN_RANGES;
	recording->takes_statistics =
		may && device->wanted_statistics & device->features.statistics;
	if (may)
		recording->statistics_kind = query_statistics_kind(family);
	recording->is_in_pass = recording->is_suspended = recording->is_in_span = false;
	recording->may_resume = device->suspends_passes;
	recording->span_pool = VK_NULL_HANDLE;
}

/* On a tiler, a command inside a pass has no one moment. Between its parts, none may come. */
static bool may_stamp_here(const struct recording *recording)
{
	return !recording->is_in_pass && !recording->is_suspended && !recording->may_resume;
}

static uint32_t write_stamp(struct recording *recording)
{
	const struct query_block *block =
		queries_take(recording->device, &recording->stamps, QUERY_STAMP, 1);

	if (!block)
		return STAMP_NONE;
	recording->device->vk.CmdWriteTimestamp(recording->commands,
						VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, block->pool,
						block->first + block->used - 1);
	return (array_count(struct query_block, &recording->stamps) - 1) * BLOCK_QUERIES +
	       block->used - 1;
}

static struct event *append_event(struct recording *recording)
{
	if (array_count(struct event, &recording->events) == EVENTS_MAX)
		return NULL;
	return array_append(struct event, &recording->events);
}

void recording_add_event(struct recording *recording, struct event event)
{
	struct event *added = append_event(recording);

	if (!added)
		return;
	event.stamp = recording->takes_stamps && may_stamp_here(recording) ? write_stamp(recording)
									   : STAMP_NONE;
	*added = event;
}

static bool append_label(struct recording *recording, const char *text, uint32_t *ret_offset)
{
	/* A few bytes more than are shown, so that the cut falls between two characters. */
	size_t length = strnlen(text, LABEL_SIZE + 3);

	*ret_offset = (uint32_t)buffer_size(&recording->labels);

	char *copy = *ret_offset < EVENTS_MAX * LABEL_SIZE
			     ? buffer_extend(&recording->labels, length + 1)
			     : NULL;

	if (copy)
		*(char *)mempcpy(copy, text, length) = '\0';
	return copy;
}

void recording_add_label(struct recording *recording, const char *text)
{
	struct event event = { .type = EVENT_LABEL_BEGIN };

	if (append_label(recording, text ? text : "", &event.label))
		recording_add_event(recording, event);
}

void recording_begin_span(struct recording *recording, uint32_t views)
{
	struct device *device = recording->device;

	recording->is_in_span = true;
	recording->may_resume = false;
	recording->spans.total++;
	if (!recording->takes_statistics)
		return;
	if (device->program_counts_statistics) {
		share_miss(&recording->spans, GPUC_STATUS_BUSY);
		return;
	}

	const struct query_block *block =
		queries_take(device, &recording->statistics, recording->statistics_kind, views);

	if (!block) {
		share_miss(&recording->spans, GPUC_STATUS_FAILED);
		return;
	}
	recording->spans.measured++;
	recording->span_pool = block->pool;
	recording->span_query = block->first + block->used - views;
	device->vk.CmdBeginQuery(recording->commands, block->pool, recording->span_query, 0);
}

void recording_end_span(struct recording *recording)
{
	if (recording->span_pool)
		recording->device->vk.CmdEndQuery(recording->commands, recording->span_pool,
						  recording->span_query);
	recording->span_pool = VK_NULL_HANDLE;
	recording->is_in_span = false;
}

static bool borrow_blocks(struct buffer *blocks, const struct buffer *from)
{
	array_for_each(const struct query_block, block, from) {
		struct query_block *copy = array_append(struct query_block, blocks);

		if (!copy)
			return false;
		*copy = *block;
		copy->is_borrowed = true;
	}
	return true;
}

void recording_include(struct recording *recording, const struct recording *secondary)
{
	uint32_t stamps = array_count(struct query_block, &recording->stamps) * BLOCK_QUERIES;
	bool has_stamps = borrow_blocks(&recording->stamps, &secondary->stamps);

	regions_include(recording, secondary);
	recording->spans.total += secondary->spans.total;
	if (borrow_blocks(&recording->statistics, &secondary->statistics))
		recording->spans.measured += secondary->spans.measured;
	share_miss(&recording->spans, secondary->spans.why_not);
	if (!recording->is_in_pass)
		recording->is_suspended = secondary->is_suspended;

	array_for_each(const struct event, event, &secondary->events) {
		const char *labels = buffer_data(&secondary->labels);
		struct event copy = *event, *added;

		if (copy.type == EVENT_LABEL_BEGIN &&
		    !append_label(recording, labels + event->label, &copy.label))
			return;
		copy.stamp = has_stamps ? stamp_after(copy.stamp, stamps) : STAMP_NONE;
		added = append_event(recording);
		if (added)
			*added = copy;
	}
}
