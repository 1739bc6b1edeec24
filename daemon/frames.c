/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/frames.h"
#include "daemon/per-frame.h"
#include "daemon/readings.h"
#include "daemon/samples.h"
#include "daemon/session.h"
#include "daemon/source.h"

#define NEXT_FRAME_PATIENCE_NS (200 * NS_PER_MS)

struct arrival {
	struct measured_frame frame;
	uint64_t time_ns;
};

/* A program could state any time, so nothing waits longer on account of one. */
static uint64_t completion_of(const struct arrival *arrival)
{
	const struct frame_record *record = arrival->frame.record;
	uint64_t end = MAX(record->gpu.end_ns, record->end_ns);

	return end && end < arrival->time_ns ? end : arrival->time_ns;
}

static uint64_t work_end(const struct measured_frame *frame)
{
	return frame->interval_count ? frame->intervals[frame->interval_count - 1].end_ns : 0;
}

static void send_frame(struct tap *tap, const struct arrival *arrival, uint64_t next_begin_ns)
{
	const struct measured_frame *frame = &arrival->frame;
	uint64_t completion = completion_of(arrival);
	struct session *session = tap->session;
	const struct program *program = &tap->program->program;
	struct frame_times times = { frame->intervals, frame->interval_count, tap->previous_end_ns,
				     next_begin_ns };

	for (uint32_t i = 0; i < session->column_count; i++) {
		const struct binding *binding = &tap->bindings[i];

		if (binding->counter)
			session->values[i] = per_frame_value(binding, frame, &times, completion);
		else
			session->values[i] = binding_missing(binding, session->columns[i]->unit);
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

	session_stream(session, &message, arrival->time_ns - completion);
}

static void pass_on(struct tap *tap, const struct arrival *arrival, uint64_t next_begin_ns)
{
	if (tap->session->kind == GPUC_STREAM_FRAMES)
		send_frame(tap, arrival, next_begin_ns);
	else
		samples_add_frame(tap, &arrival->frame, completion_of(arrival));
}

/* When to pass a frame on, unless something comes to make it sooner. 0 is at once. */
static uint64_t due_time(const struct tap *tap, const struct arrival *arrival, bool has_next)
{
	const struct measured_frame *frame = &arrival->frame;
	const struct session *session = tap->session;
	uint64_t due = 0;

	if (session->kind == GPUC_STREAM_SAMPLES)
		return completion_of(arrival) <= session->window.end_ns ? 0 : UINT64_MAX;

	for (uint32_t i = 0; i < session->column_count && frame->interval_count > 0; i++) {
		const struct binding *binding = &tap->bindings[i];

		if (!binding->counter || !counter_is_attributed(binding->counter) ||
		    source_has_failed(binding->counter->feed->source))
			continue;
		for (uint32_t j = 0; j < binding->counter->operand_count; j++)
			if (binding_operand(binding, j)->series.through_ns < work_end(frame))
				return arrival->time_ns + READING_PATIENCE_NS;

		/* Its last reading may be shared with the next frame. */
		if (!has_next && tap->program->connection)
			due = arrival->time_ns + NEXT_FRAME_PATIENCE_NS;
	}
	return due;
}

/* A held frame is a message, followed by the time that it arrived. */
static void hold(struct tap *tap, const struct arrival *arrival)
{
	struct message message = { .type = MESSAGE_MEASURED_FRAME, .measured = arrival->frame };
	struct client *client = tap->session->client;
	size_t before = buffer_size(&tap->held);
	uint64_t *time = NULL;

	if (!(tap->session->flags & GPUC_REQUEST_RANGES))
		message.measured.range_count = 0;
	if (client_has_room(client) && message_write(&tap->held, &message) == 0)
		time = buffer_extend(&tap->held, sizeof(*time));
	if (!time) {
		tap->held.end = tap->held.start + before;
		return session_lose(tap->session, 1);
	}
	*time = arrival->time_ns;
	client_charge_bytes(client, buffer_size(&tap->held) - before);
}

static bool read_held(struct buffer *held, struct arrival *ret)
{
	struct message message;

	if (message_read(held, MESSAGE_SIZE_MAX, &message) <= 0)
		return false;
	*ret = (struct arrival){ message.measured, *(const uint64_t *)buffer_data(held) };
	buffer_consume(held, sizeof(uint64_t));
	return true;
}

static void release_held(struct tap *tap)
{
	struct arrival first, next;

	for (struct buffer rest = tap->held; read_held(&rest, &first); tap->held = rest) {
		struct buffer after = rest;
		bool has_next = read_held(&after, &next);
		uint64_t due = due_time(tap, &first, has_next);

		if (due > 0 && due > now_ns())
			return timer_hasten(tap->session->timer, due);

		per_frame_load(tap->program, &first.frame);
		pass_on(tap, &first,
			has_next && next.frame.interval_count ? next.frame.intervals[0].begin_ns
							      : UINT64_MAX);
		client_refund_bytes(tap->session->client,
				    buffer_size(&tap->held) - buffer_size(&rest));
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

static void fan_out(struct feed *program, const struct arrival *arrival)
{
	bool held_any = false;

	per_frame_load(program, &arrival->frame);
	list_for_each(struct tap, tap, &program->taps, program_link) {
		if (tap->session->state != SESSION_STREAMING || tap->closed)
			continue;
		if (buffer_size(&tap->held) == 0 && due_time(tap, arrival, false) == 0) {
			pass_on(tap, arrival, UINT64_MAX);
		} else {
			hold(tap, arrival);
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
	uint64_t now = now_ns();
	struct arrival arrival = { *measured, now };

	arrival.frame.readings = readings_vet(program, measured->readings, measured->reading_count,
					      measured->slice, record.begin_ns);
	if (!arrival.frame.readings)
		return -EPROTO;
	arrival.frame.record = &record;
	if (lease_pinned_clocks(&program->device->lease,
				(struct interval){ record.begin_ns, completion_of(&arrival) }))
		record.flags |= GPUC_FRAME_CLOCKS_PINNED;

	if (program->wants_lease && lease_finds_idle(program, now))
		core_changed(program->core);
	program->heard_ns = now;
	program->frame_interval_ns =
		(7 * program->frame_interval_ns + MIN(record.cpu_interval_ns, NS_PER_S)) / 8;
	fan_out(program, &arrival);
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
