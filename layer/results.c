/* SPDX-License-Identifier: MIT */
/* Adds a finished bracket's results to its frame. */
#include "layer/bracket.h"

/* A bracket's two timestamps, and where they lie in unwrapped ticks. */
struct timing {
	uint64_t stamps[2];
	uint64_t begin, length;
	const uint64_t *results; /* of its recordings' queries; NULL if they could not be read */
};

static bool read_stamps(struct queue *queue, const struct bracket *bracket, uint64_t stamps[2])
{
	struct device *device = queue->device;
	size_t size = 2 * sizeof(*stamps);

	if (device->reads_on_host)
		return device->vk.GetQueryPoolResults(
			       device->handle, queue->query_pool, 2 * bracket->index, 2, size,
			       stamps, sizeof(*stamps), VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
	memcpy(stamps, readback_at(&queue->readback, bracket->index * size), size);
	return true;
}

static const uint64_t *read_queries(struct queue *queue, const struct bracket *bracket)
{
	struct device *device = queue->device;

	if (bracket->is_void)
		return NULL;
	if (bracket->readback_offset)
		return readback_at(&queue->readback, bracket->readback_offset);
	if (!bracket->owns_blocks)
		return NULL;

	array_clear(&device->query_results);
	array_for_each(const struct query_block, block, &bracket->blocks) {
		size_t size = query_block_size(device, block);
		void *results = buffer_extend(&device->query_results, size);

		if (!results ||
		    device->vk.GetQueryPoolResults(
			    device->handle, block->pool, block->first, block->used, size, results,
			    query_size(device, block->kind), VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
			return NULL;
	}
	return buffer_size(&bracket->blocks) ? buffer_data(&device->query_results) : NULL;
}

static bool read_timing(struct queue *queue, const struct bracket *bracket, uint64_t now,
			struct timing *ret)
{
	struct device *device = queue->device;

	if (bracket->is_void || !read_stamps(queue, bracket, ret->stamps))
		return false;
	ret->length = ticks_between(ret->stamps[0], ret->stamps[1], queue->timestamp_bits);

	/* It cannot have run for longer than it has been submitted, whatever the clocks' drift. */
	if ((double)ret->length * device->clock.ns_per_tick >
	    1.1 * (double)(now - bracket->submit_ns + NS_PER_MS))
		return false;
	if (!device->features.calibration || !device->clock.ns)
		gpu_clock_set(&device->clock, ret->stamps[1], device->timestamp_bits, now);
	ret->begin = gpu_clock_unwrap(&device->clock, ret->stamps[1], device->timestamp_bits, now) -
		     ret->length;
	return true;
}

/* In ticks after the bracket began. */
static uint64_t place_stamp(struct queue *queue, const struct timing *timing, uint32_t stamp)
{
	if (stamp == STAMP_BATCH_BEGIN)
		return 0;
	if (stamp == STAMP_BATCH_END)
		return timing->length;
	if (!timing->results)
		return UINT64_MAX;
	return ticks_between(timing->stamps[0], timing->results[stamp], queue->timestamp_bits);
}

/* `timing` is NULL if the bracket failed. Until the frame is reported, ranges are in ticks. */
static void add_segments(struct queue *queue, const struct bracket *bracket,
			 const struct timing *timing)
{
	struct range *ranges = array_items(struct range, &bracket->frame->outline.ranges);

	array_for_each(const struct segment, segment, &bracket->segments) {
		struct range *range = &ranges[segment->range];
		uint64_t begin = timing ? place_stamp(queue, timing, segment->begin) : 0;
		uint64_t end = timing ? place_stamp(queue, timing, segment->end) : 0;

		if (!timing || begin > end || end > timing->length) {
			range->time = value_missing(GPUC_STATUS_FAILED, GPUC_UNIT_NANOSECONDS);
			continue;
		}
		if (!range->begin_ns)
			range->begin_ns = timing->begin + begin;
		range->time.number += (double)(end - begin);
	}
}

static void add_statistics(struct queue *queue, const struct bracket *bracket,
			   const uint64_t *results)
{
	array_for_each(const struct query_block, block, &bracket->blocks) {
		VkQueryPipelineStatisticFlags counted =
			query_statistics(queue->device, block->kind);
		const uint64_t *result = results;

		for (uint32_t query = 0; query < block->used; query++)
			for (unsigned bits = counted; bits; bits &= bits - 1)
				bracket->frame->statistics[__builtin_ctz(bits)] += *result++;
		results += query_block_size(queue->device, block) / sizeof(*results);
	}
	bracket->frame->spans.measured += bracket->spans;
}

static void add_samples(struct queue *queue, const struct bracket *bracket, uint64_t ticks)
{
	double share_ns = (double)ticks * queue->device->clock.ns_per_tick / bracket->buffer_count;

	array_for_each(const struct loan, loan, &bracket->loans)
		if (loan->sample)
			capture_collect(loan->sample, (uint64_t)share_ns, &bracket->frame->sums);
}

static void add_results(struct queue *queue, const struct bracket *bracket, uint64_t now)
{
	struct frame_state *frame = bracket->frame;
	struct timing timing = { .results = read_queries(queue, bracket) };
	struct interval *interval = read_timing(queue, bracket, now, &timing)
					    ? array_append(struct interval, &frame->intervals)
					    : NULL;

	add_segments(queue, bracket, interval ? &timing : NULL);
	if (interval) {
		*interval = (struct interval){ timing.begin, timing.begin + timing.length };
		frame->batches.measured++;
	} else {
		share_miss(&frame->batches, GPUC_STATUS_FAILED);
	}
	if (timing.results)
		add_statistics(queue, bracket, timing.results);
	else if (bracket->spans)
		share_miss(&frame->spans, GPUC_STATUS_FAILED);
	if (!bracket->is_void)
		add_samples(queue, bracket, interval ? timing.length : 0);
	frame->last_activity_ns = now;
	frame->running--;
}

void bracket_finish(struct queue *queue, struct bracket *bracket, uint64_t now)
{
	if (bracket->frame)
		add_results(queue, bracket, now);
	array_for_each(const struct loan, loan, &bracket->loans)
		if (loan->sample)
			capture_recycle(loan->sample);
	array_clear(&bracket->loans);
	if (bracket->owns_blocks)
		queries_give_back(queue->device, &bracket->blocks);
	if (bracket->readback_offset)
		readback_return(&queue->readback, bracket->readback_taken);
	list_remove(&bracket->link);
	queue_keep_spare(queue, bracket);
	queue->device->running--;
}
