/* SPDX-License-Identifier: MIT */
#include "layer/report.h"

/* How far the two clocks may seem to disagree before the calibration is not believed. */
#define CLOCK_SLACK_NS (2 * NS_PER_MS)

static struct interval extent_in_ticks(const struct frame_state *frame)
{
	struct interval extent = *array_items(struct interval, &frame->intervals);

	array_for_each(const struct interval, interval, &frame->intervals) {
		if ((int64_t)(interval->begin_ns - extent.begin_ns) < 0)
			extent.begin_ns = interval->begin_ns;
		if ((int64_t)(interval->end_ns - extent.end_ns) > 0)
			extent.end_ns = interval->end_ns;
	}
	return extent;
}

/* The work ran after it was submitted and before it was seen to be finished. */
static struct gpu_clock clock_for(struct device *device, struct frame_state *frame)
{
	struct gpu_clock clock = device->clock;

	if (!buffer_size(&frame->intervals))
		return clock;

	struct interval ticks = extent_in_ticks(frame);
	int64_t after_submit =
		(int64_t)(gpu_clock_to_ns(&clock, ticks.begin_ns) - frame->first_submit_ns);
	int64_t before_seen =
		(int64_t)(frame->last_activity_ns - gpu_clock_to_ns(&clock, ticks.end_ns));
	bool is_believable = device->features.calibration &&
			     MIN(after_submit, before_seen) > -(int64_t)CLOCK_SLACK_NS;

	if (!is_believable)
		frame->record.flags |= GPUC_FRAME_UNCALIBRATED;
	if (!is_believable || after_submit < 0) {
		clock.ticks = ticks.begin_ns;
		clock.ns = frame->first_submit_ns;
	}
	return clock;
}

static void conclude_time(struct frame_state *frame, const struct gpu_clock *clock,
			  struct measured_frame *message)
{
	struct interval *intervals = array_items(struct interval, &frame->intervals);
	uint32_t count = array_count(struct interval, &frame->intervals);
	uint64_t sum = 0;

	for (uint32_t i = 0; i < count; i++)
		intervals[i] = (struct interval){ gpu_clock_to_ns(clock, intervals[i].begin_ns),
						  gpu_clock_to_ns(clock, intervals[i].end_ns) };
	count = intervals_unite(intervals, count);
	for (uint32_t i = 0; i < count; i++)
		sum += intervals[i].end_ns - intervals[i].begin_ns;
	frame->record.time = share_value(&frame->batches, (double)sum, GPUC_UNIT_NANOSECONDS);
	if (count)
		frame->record.gpu =
			(struct interval){ intervals[0].begin_ns, intervals[count - 1].end_ns };
	message->intervals = intervals;
	message->interval_count = MIN(count, FRAME_INTERVALS_MAX);
}

static void conclude_ranges(struct frame_state *frame, const struct gpu_clock *clock,
			    struct measured_frame *message)
{
	array_for_each(struct range, range, &frame->outline.ranges) {
		range->begin_ns = value_has_number(&range->time)
					  ? gpu_clock_to_ns(clock, range->begin_ns)
					  : 0;
		range->time.number *= clock->ns_per_tick;
	}
	message->ranges = array_items(struct range, &frame->outline.ranges);
	message->range_count = array_count(struct range, &frame->outline.ranges);
}

static void add_statistics(struct device *device, const struct frame_state *frame)
{
	for (unsigned wanted = device->wanted_statistics; wanted; wanted &= wanted - 1) {
		unsigned bit = (unsigned)__builtin_ctz(wanted);
		struct reading *reading = array_append(struct reading, &device->readings);

		if (!reading)
			return;
		*reading = (struct reading){
			.counter = bit,
			.value =
				device->features.statistics & 1U << bit
					? share_value(&frame->spans, (double)frame->statistics[bit],
						      GPUC_UNIT_GENERIC)
					: value_missing(GPUC_STATUS_UNSUPPORTED, GPUC_UNIT_GENERIC),
		};
	}
}

static void add_hardware_counters(struct device *device, struct frame_state *frame,
				  struct measured_frame *message)
{
	if (value_has_number(&frame->record.time))
		frame->sums.time_ns = (uint64_t)frame->record.time.number;
	message->slice = capture_report(device->capture, &frame->sums, &device->readings);
	array_for_each(const struct reading, reading, &device->readings)
		if (reading->value.flags & GPUC_VALUE_CLOCKS_PINNED)
			frame->record.flags |= GPUC_FRAME_CLOCKS_PINNED;
}

/* A program waits for a captured frame while it makes later ones, so their times grow too. */
static void flag_wait_for_capture(struct region_schedule *regions, struct frame_state *frame)
{
	struct frame_record *record = &frame->record;
	bool end_is_known = record->gpu.end_ns && !(record->flags & GPUC_FRAME_UNCALIBRATED);

	if (record->flags & GPUC_FRAME_EXCLUSIVE)
		regions->capture_end_ns =
			end_is_known ? record->gpu.end_ns : frame->last_activity_ns;
	else if (record->end_ns - record->cpu_interval_ns < regions->capture_end_ns)
		record->flags |= GPUC_FRAME_EXCLUSIVE;
}

static void report_frame(struct device *device, struct frame_state *frame)
{
	struct message message = { .type = MESSAGE_MEASURED_FRAME,
				   .measured.record = &frame->record };
	struct gpu_clock clock = clock_for(device, frame);

	conclude_time(frame, &clock, &message.measured);
	conclude_ranges(frame, &clock, &message.measured);
	flag_wait_for_capture(&device->regions, frame);
	array_clear(&device->readings);
	add_statistics(device, frame);
	if (device->capture)
		add_hardware_counters(device, frame, &message.measured);
	message.measured.readings = array_items(struct reading, &device->readings);
	message.measured.reading_count = array_count(struct reading, &device->readings);
	report_dropped_frames(device);
	if (link_send(&device->feed, message) < 0)
		device->frames.dropped++;
}

static void leave_to_collector(struct device *device, struct frame_state *frame)
{
	if (!frame->has_woken_collector)
		worker_wake(&device->collector.worker);
	frame->has_woken_collector = true;
}

void report_finished_frames(struct device *device)
{
	struct frames *frames = &device->frames;
	struct frame_state *frame;

	if (device->capture) {
		capture_next_frame(device->capture, frames->next_index);
		regions_next_frame(device);
	}
	for (; (frame = frames_oldest(frames)) && !frame->running; frames_remove_oldest(frames)) {
		if (buffer_size(&frame->region_passes))
			return leave_to_collector(device, frame);
		if (!(frames->plan_flags & PLAN_FRAMES) || frame->is_dropped)
			continue;
		if (channel_is_full())
			frames->dropped++;
		else
			report_frame(device, frame);
	}
}

void report_dropped_frames(struct device *device)
{
	struct frames *frames = &device->frames;

	if (frames->dropped && frames->plan_flags & PLAN_FRAMES)
		link_send(&device->feed,
			  (struct message){ .type = MESSAGE_LOST,
					    .lost = { frames->dropped, LOST_OVERFLOW } });
	frames->dropped = 0;
}
