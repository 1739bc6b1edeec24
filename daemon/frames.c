/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/frames.h"
#include "daemon/period.h"
#include "daemon/readings.h"
#include "daemon/samples.h"
#include "daemon/session.h"
#include "daemon/source.h"

#define NEIGHBOURHOOD 64 /* frames within which operands may be combined */

/* Passes come up at uneven gaps. If the last reading stood in alone, some would count many times.
 */
#define RECENT_READINGS 4
#define NEXT_FRAME_PATIENCE_NS (200 * NS_PER_MS)

/* A held frame has been vetted, so its slice is free to hold the time that it arrived. */
static uint64_t arrival_of(const struct measured_frame *frame)
{
	return frame->slice;
}

/* A program could state any time, so nothing waits longer on account of one. */
static uint64_t completion_of(const struct measured_frame *frame)
{
	uint64_t end = MAX(frame->record->gpu.end_ns, frame->record->end_ns);

	return end && end < arrival_of(frame) ? end : arrival_of(frame);
}

static bool is_neighbour(const struct frame_value *earlier, const struct frame_record *record)
{
	return earlier->frame && record->index - earlier->frame < NEIGHBOURHOOD;
}

static void set_latest(struct counter *counter, const struct frame_record *record,
		       struct value value)
{
	counter->latest = (struct frame_value){ record->index + 1, value };
	if (!value_has_number(&value))
		return;

	uint32_t older = is_neighbour(&counter->recent, record) ? counter->recent_count : 0;

	value.number += (counter->recent.value.number - value.number) * older / (older + 1);
	counter->recent_count = MIN(older + 1, RECENT_READINGS - 1);
	counter->recent = (struct frame_value){ record->index + 1, value };
}

/* Spreads a frame's readings over its program's counters, once for all who want them. */
static void load(struct feed *program, const struct measured_frame *frame)
{
	const struct frame_record *record = frame->record;
	struct value interval =
		value_measured((double)record->cpu_interval_ns, GPUC_UNIT_NANOSECONDS);

	if (record->cpu_interval_ns == 0)
		interval = value_missing(GPUC_STATUS_NOT_SCHEDULED, GPUC_UNIT_NANOSECONDS);
	set_latest(program->counters[FRAME_COUNT], record, value_measured(1, GPUC_UNIT_GENERIC));
	set_latest(program->counters[FRAME_GPU_TIME], record, record->time);
	set_latest(program->counters[FRAME_CPU_TIME], record, interval);

	for (uint32_t i = 0; i < frame->reading_count; i++)
		set_latest(feed_counter_at(program, frame->readings[i].counter), record,
			   frame->readings[i].value);
}

struct value frames_value_of(const struct counter *counter, const struct frame_record *record)
{
	if (counter->latest.frame == record->index + 1)
		return counter->latest.value;

	bool withheld = counter_needs_lease(counter) && counter->feed->device->lease.withheld;

	return value_missing(withheld ? GPUC_STATUS_BUSY : GPUC_STATUS_NOT_SCHEDULED,
			     counter->info->unit);
}

/* Fills in what other passes read in the frames before, if this frame read any operand itself. */
static void borrow_operands(const struct binding *binding, const struct frame_record *record,
			    struct value *operands)
{
	bool read_any = false;

	for (uint32_t i = 0; i < binding->counter->operand_count; i++)
		read_any |= value_has_number(&operands[i]);

	for (uint32_t i = 0; read_any && i < binding->counter->operand_count; i++) {
		const struct frame_value *earlier = &binding_operand(binding, i)->recent;

		if (operands[i].status != GPUC_STATUS_NOT_SCHEDULED ||
		    !is_neighbour(earlier, record))
			continue;
		operands[i] = earlier->value;
		operands[i].status = GPUC_STATUS_ESTIMATED;
	}
}

static struct value program_value(const struct binding *binding, const struct frame_record *record)
{
	const struct counter *counter = binding->counter;
	struct value operands[FORMULA_OPERANDS_MAX];

	if (!counter->formula)
		return frames_value_of(counter, record);
	for (uint32_t i = 0; i < counter->operand_count; i++)
		operands[i] = frames_value_of(binding_operand(binding, i), record);
	if (counter->spans_passes)
		borrow_operands(binding, record, operands);
	return counter_evaluate(counter, operands, record->time.number / NS_PER_S);
}

bool frames_have_sensor(const struct binding *binding)
{
	const struct counter *counter = binding->counter;

	if (!counter || counter_is_attributed(counter) || source_has_failed(counter->feed->source))
		return true;

	for (uint32_t i = 0; i < counter->operand_count; i++) {
		const struct counter *operand = binding_operand(binding, i);
		uint64_t first = period_round_up(operand->series.started_ns, binding->period_ns);

		if (operand->info->combine != GPUC_COMBINE_LAST)
			first += binding->period_ns;
		if (operand->series.through_ns < first)
			return false;
	}
	return true;
}

/* Only whole public periods are used, so a fast program gives nobody a faster sensor. */
static struct value sensor_value(const struct counter *sensor, uint64_t period,
				 const struct measured_frame *frame)
{
	const struct counter_info *info = sensor->info;
	uint64_t completion = completion_of(frame);
	uint64_t end =
		period_round_down(MIN(sensor->series.through_ns, completion + period / 2), period);
	struct tally tally = { 0 };

	if (end < period || end + period + READING_PATIENCE_NS < completion)
		return value_missing(GPUC_STATUS_FAILED, info->unit);
	series_fold(&sensor->series, info->combine, (struct interval){ end - period, end }, period,
		    &tally);

	/* The reading is of the time around the frame, not of the frame itself. */
	tally.estimated |= info->combine != GPUC_COMBINE_LAST;
	if (info->combine == GPUC_COMBINE_SUM) {
		if (frame->record->cpu_interval_ns == 0)
			return value_missing(GPUC_STATUS_NOT_SCHEDULED, info->unit);
		tally.total *= (double)frame->record->cpu_interval_ns / (double)period;
	}
	return tally_result(&tally, info->combine, info->unit, (double)period);
}

static struct value device_value(const struct binding *binding, const struct measured_frame *frame,
				 const struct frame_times *times)
{
	bool attributed = counter_is_attributed(binding->counter);
	uint64_t length = attributed ? intervals_length(frame->intervals, frame->interval_count)
				     : frame->record->cpu_interval_ns;
	struct value operands[FORMULA_OPERANDS_MAX];

	for (uint32_t i = 0; i < binding->counter->operand_count; i++) {
		const struct counter *operand = binding_operand(binding, i);

		if (attributed)
			operands[i] = series_attribute(&operand->series, operand->info->combine,
						       operand->info->unit, times);
		else
			operands[i] = sensor_value(operand, binding->period_ns, frame);
	}

	struct value value =
		counter_evaluate(binding->counter, operands, (double)length / NS_PER_S);

	if (value_has_number(&value))
		value.flags |= GPUC_VALUE_DEVICE_WIDE;
	return value;
}

static uint64_t work_end(const struct measured_frame *frame)
{
	return frame->interval_count ? frame->intervals[frame->interval_count - 1].end_ns : 0;
}

static void send_frame(struct tap *tap, const struct measured_frame *frame, uint64_t next_begin_ns)
{
	struct session *session = tap->session;
	const struct program *program = &tap->program->program;
	struct frame_times times = { frame->intervals, frame->interval_count, tap->previous_end_ns,
				     next_begin_ns };

	for (uint32_t i = 0; i < session->column_count; i++) {
		const struct binding *binding = &tap->bindings[i];

		if (!binding->counter)
			session->values[i] = binding_missing(binding, session->columns[i]->unit);
		else if (binding->counter->feed == tap->program)
			session->values[i] = program_value(binding, frame->record);
		else
			session->values[i] = device_value(binding, frame, &times);
	}
	tap->previous_end_ns = MAX(tap->previous_end_ns, work_end(frame));

	struct message message = {
		.type = MESSAGE_FRAME,
		.frame = {
			.record = frame->record,
			.process = program->name,
			.device = tap->device->id,
			.pid = (uint32_t)program->pid,
			.context = tap->program->context,
			.values = session->values,
			.value_count = session->column_count,
			.ranges = frame->ranges,
			.range_count = session->flags & GPUC_REQUEST_RANGES ? frame->range_count : 0,
		},
	};

	session_stream(session, &message, arrival_of(frame) - completion_of(frame));
}

static void pass_on(struct tap *tap, const struct measured_frame *frame, uint64_t next_begin_ns)
{
	if (tap->session->kind == GPUC_STREAM_FRAMES)
		send_frame(tap, frame, next_begin_ns);
	else
		samples_add_frame(tap, frame, completion_of(frame));
}

/* When to pass a frame on, unless something comes to make it sooner. 0 is at once. */
static uint64_t due_time(const struct tap *tap, const struct measured_frame *frame, bool has_next)
{
	const struct session *session = tap->session;
	uint64_t due = 0;

	if (session->kind == GPUC_STREAM_SAMPLES)
		return completion_of(frame) <= session->window.end_ns ? 0 : UINT64_MAX;

	for (uint32_t i = 0; i < session->column_count && frame->interval_count > 0; i++) {
		const struct binding *binding = &tap->bindings[i];

		if (!binding->counter || !counter_is_attributed(binding->counter) ||
		    source_has_failed(binding->counter->feed->source))
			continue;
		for (uint32_t j = 0; j < binding->counter->operand_count; j++)
			if (binding_operand(binding, j)->series.through_ns < work_end(frame))
				return arrival_of(frame) + READING_PATIENCE_NS;

		/* Its last reading may be shared with the next frame. */
		if (!has_next && tap->program->connection)
			due = arrival_of(frame) + NEXT_FRAME_PATIENCE_NS;
	}
	return due;
}

static void hold(struct tap *tap, const struct measured_frame *frame)
{
	struct message message = { .type = MESSAGE_MEASURED_FRAME, .measured = *frame };
	struct user *user = tap->session->client->user;
	size_t before = buffer_size(&tap->held);

	if (!(tap->session->flags & GPUC_REQUEST_RANGES))
		message.measured.range_count = 0;
	if (!user_has_room(user, RESOURCE_QUEUED_BYTES, 0) ||
	    message_write(&tap->held, &message) < 0)
		return session_lose(tap->session, 1);
	user->held[RESOURCE_QUEUED_BYTES] += buffer_size(&tap->held) - before;
}

static void release_held(struct tap *tap)
{
	struct message frame, next;

	while (buffer_size(&tap->held) > 0) {
		struct buffer rest = tap->held;

		message_read(&rest, MESSAGE_SIZE_MAX, &frame);

		struct buffer after = rest;
		bool has_next = message_read(&after, MESSAGE_SIZE_MAX, &next) > 0;
		uint64_t due = due_time(tap, &frame.measured, has_next);

		if (due > 0 && due > now_ns())
			return timer_hasten(tap->session->timer, due);

		load(tap->program, &frame.measured);
		pass_on(tap, &frame.measured,
			has_next && next.measured.interval_count
				? next.measured.intervals[0].begin_ns
				: UINT64_MAX);
		user_refund(tap->session->client->user, RESOURCE_QUEUED_BYTES,
			    buffer_size(&tap->held) - buffer_size(&rest));
		tap->held = rest;
	}
}

void frames_release_held(struct session *session)
{
	list_for_each_safe(struct tap, tap, &session->taps, session_link) {
		if (!tap->program)
			continue;
		release_held(tap);
		if (!tap->program->connection && buffer_size(&tap->held) == 0)
			tap_free(tap);
	}
}

static void fan_out(struct feed *program, const struct measured_frame *frame)
{
	bool held_any = false;

	load(program, frame);
	list_for_each(struct tap, tap, &program->taps, program_link) {
		if (tap->session->state != SESSION_STREAMING || tap->closed)
			continue;
		if (buffer_size(&tap->held) == 0 && due_time(tap, frame, false) == 0) {
			pass_on(tap, frame, UINT64_MAX);
		} else {
			hold(tap, frame);
			held_any = true;
		}
	}

	/* Apart from the loop above, since this loads other frames. */
	if (held_any)
		list_for_each(struct tap, tap, &program->taps, program_link)
			release_held(tap);
}

int frames_receive(struct feed *program, const struct measured_frame *measured)
{
	struct frame_record record = *measured->record;
	struct measured_frame frame = *measured;
	uint64_t now = now_ns();

	frame.readings = readings_vet(program, measured->readings, measured->reading_count,
				      measured->slice, record.begin_ns);
	if (!frame.readings)
		return -EPROTO;
	frame.record = &record;
	frame.slice = now;
	if (lease_pinned_clocks(&program->device->lease,
				(struct interval){ record.begin_ns, completion_of(&frame) }))
		record.flags |= GPUC_FRAME_CLOCKS_PINNED;

	if (program->wants_lease && lease_finds_idle(program, now))
		core_changed(program->core);
	program->heard_ns = now;
	program->frame_interval_ns =
		(7 * program->frame_interval_ns + MIN(record.cpu_interval_ns, NS_PER_S)) / 8;
	fan_out(program, &frame);
	return 0;
}

void frames_receive_loss(struct feed *program, const struct lost *lost)
{
	list_for_each(struct tap, tap, &program->taps, program_link) {
		if (lost->reason == LOST_GAP || tap->session->kind != GPUC_STREAM_FRAMES)
			session_mark_gap(tap->session);
		else
			session_lose(tap->session, MIN(lost->count, UINT32_MAX));
	}
}
