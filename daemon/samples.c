/* SPDX-License-Identifier: MIT */
#include "daemon/samples.h"
#include "daemon/access.h"
#include "daemon/core.h"
#include "daemon/frames.h"
#include "daemon/per-frame.h"
#include "daemon/period.h"
#include "daemon/session.h"
#include "daemon/source.h"

#define FRAME_GRACE_NS (5 * NS_PER_MS) /* beyond the program's share of the latency */

#define for_each_operand(binding, i)                                                               \
	for (uint32_t i = 0; (binding)->counter && (i) < (binding)->counter->operand_count; (i)++)

/* NULL while the device is unplugged. */
static struct tap *device_tap(const struct session *session)
{
	list_for_each(struct tap, tap, &session->taps, session_link)
		if (!tap->program)
			return tap;
	return NULL;
}

/* Point readings need no interval to pass, so a slow session of them starts with a sample. */
static bool starts_at_once(const struct tap *tap)
{
	const struct session *session = tap->session;

	if (session->reads_frames || session->period_ns < access_public_period(session->core))
		return false;
	for (uint32_t i = 0; i < session->column_count; i++) {
		const struct binding *binding = &tap->bindings[i];

		if (!binding->counter || binding->counter->formula ||
		    binding->counter->info->combine != GPUC_COMBINE_LAST)
			return false;
	}
	return true;
}

static bool is_fresh(const struct session *session, const struct counter *counter)
{
	return counter->public_reading.time.end_ns + access_public_period(session->core) >
	       session->opened_ns;
}

void samples_prepare(struct session *session)
{
	const struct tap *tap = device_tap(session);

	if (!tap || !starts_at_once(tap))
		return;
	for (uint32_t i = 0; i < session->column_count; i++)
		if (!is_fresh(session, tap->bindings[i].counter))
			tap->bindings[i].counter->feed->plan_forced = true;
}

bool samples_can_start(const struct tap *tap)
{
	if (!starts_at_once(tap))
		return true;
	for (uint32_t i = 0; i < tap->session->column_count; i++) {
		const struct counter *counter = tap->bindings[i].counter;

		if (!is_fresh(tap->session, counter) && !source_has_failed(counter->feed->source))
			return false;
	}
	return true;
}

static void send_sample(struct session *session, uint64_t time_ns, uint64_t age_ns)
{
	struct message message = {
		.type = MESSAGE_SAMPLE,
		.sample = { time_ns, session->period_ns, session->values, session->column_count },
	};

	session_stream(session, &message, age_ns);
}

/* Returns the sample's time. */
static uint64_t send_public_readings(struct tap *tap)
{
	struct session *session = tap->session;
	uint64_t time = 0;

	for (uint32_t i = 0; i < session->column_count; i++) {
		const struct counter *counter = tap->bindings[i].counter;

		session->values[i] = value_missing(GPUC_STATUS_FAILED, counter->info->unit);
		if (!is_fresh(session, counter))
			continue;
		session->values[i] = counter->public_reading.value;
		if (value_has_number(&session->values[i]))
			session->values[i].flags |= GPUC_VALUE_POINT;
		time = MAX(time, counter->public_reading.time.end_ns);
		tap->bindings[i].operands[0].folded_ns = counter->public_reading.time.end_ns;
	}
	time = time ? time : now_ns();
	send_sample(session, time, session->latency_ns);
	return time;
}

void samples_start(struct session *session)
{
	struct tap *tap = device_tap(session);
	uint64_t now = now_ns(), period = session->period_ns, tick = session->tick_ns, end;
	bool reads_device = false;

	for (uint32_t i = 0; i < session->column_count; i++)
		reads_device |= session->columns[i]->scope == GPUC_SCOPE_DEVICE;

	if (!reads_device) {
		end = now + period;
	} else if (tap && starts_at_once(tap)) {
		end = period_round_down(send_public_readings(tap) + period + tick / 2, tick);
		/* The probe must have had the plan by then. */
		end = MAX(end,
			  period_round_up(now + access_public_period(session->core) / 4, tick));
	} else {
		end = period_round_up(now, tick) + period;
	}
	session->window = (struct interval){ end - MIN(period, end), end };
	session->first_window_ns = session->window.begin_ns;
	samples_advance(session);
}

static bool is_slowed_by_capture(const struct counter *counter, const struct frame_record *record)
{
	return record->flags & GPUC_FRAME_EXCLUSIVE &&
	       (counter->index == FRAME_GPU_TIME || counter->index == FRAME_CPU_TIME);
}

void samples_add_frame(struct tap *tap, const struct measured_frame *frame, uint64_t end_ns)
{
	struct session *session = tap->session;
	const struct value *time = &frame->record->time;

	if (end_ns <= session->first_window_ns)
		return;
	/* One that has just missed its sample counts in the next. Any later, it is lost. */
	if (end_ns + session->period_ns <= session->window.begin_ns) {
		session->gap = true;
		return;
	}
	tap->frame_count++;
	tap->gpu_seconds += value_has_number(time) ? time->number / NS_PER_S : 0;

	for (struct binding *binding = tap->bindings;
	     binding < tap->bindings + session->column_count; binding++) {
		for_each_operand(binding, i) {
			const struct counter *operand = binding_operand(binding, i);
			struct value value = per_frame_reading(operand, frame->record);

			if (is_slowed_by_capture(operand, frame->record))
				continue;
			tally_add(&binding->operands[i].tally, operand->info->combine, &value, 1,
				  1);
		}
	}
}

/* Operands are combined over the whole sample before a formula divides them. */
static struct value take_value(struct binding *binding, double whole, double seconds)
{
	struct value operands[FORMULA_OPERANDS_MAX];

	for_each_operand(binding, i) {
		const struct counter_info *info = binding_operand(binding, i)->info;
		struct tally *tally = &binding->operands[i].tally;

		operands[i] = tally_result(tally, info->combine, info->unit, whole);
		*tally = (struct tally){ 0 };
	}
	return counter_evaluate(binding->counter, operands, seconds);
}

void samples_collect_program(struct tap *tap)
{
	struct session *session = tap->session;

	for (uint32_t i = 0; i < session->column_count; i++) {
		const struct counter_info *column = session->columns[i];
		struct binding *binding = &tap->bindings[i];
		double frames = (double)tap->frame_count;
		struct value value;

		if (binding->counter == tap->program->counters[FRAME_COUNT] && frames == 0) {
			value = value_measured(0, column->unit);
			frames = 1e-9; /* a true zero, but no reason to scale anything */
		} else if (frames == 0 || column->scope == GPUC_SCOPE_DEVICE) {
			continue;
		} else if (binding->counter) {
			value = take_value(binding, frames, tap->gpu_seconds);
		} else {
			value = binding_missing(binding, column->unit);
		}
		tally_add(&session->totals[i].tally, column->combine, &value, frames, 1);
		session->totals[i].whole += frames;
	}
	tap->frame_count = 0;
	tap->gpu_seconds = 0;
}

/* Takes in the readings that have come. Returns whether more are due for this window. */
static bool fold_readings(struct tap *tap)
{
	const struct session *session = tap->session;
	bool more_is_due = false;

	for (struct binding *binding = tap->bindings;
	     binding < tap->bindings + session->column_count; binding++) {
		for_each_operand(binding, i) {
			const struct counter *counter = binding_operand(binding, i);
			struct operand *operand = &binding->operands[i];
			struct interval span = {
				MAX(operand->folded_ns, session->window.begin_ns),
				MIN(counter->series.through_ns, session->window.end_ns),
			};

			if (span.begin_ns < span.end_ns) {
				series_fold(&counter->series, counter->info->combine, span,
					    session->period_ns, &operand->tally);
				operand->folded_ns = span.end_ns;
			}
			if (span.end_ns < session->window.end_ns)
				more_is_due |= !source_has_failed(counter->feed->source);
		}
	}
	return more_is_due;
}

static struct value take_device_value(struct binding *binding, const struct counter_info *column)
{
	const struct session *session = binding->tap->session;

	if (!binding->counter)
		return binding_missing(binding, column->unit);

	for_each_operand(binding, i) {
		struct operand *operand = &binding->operands[i];

		if (operand->folded_ns >= session->window.end_ns)
			continue;
		/* An earlier point reading does not stand for the one that never came. */
		if (binding_operand(binding, i)->info->combine == GPUC_COMBINE_LAST)
			operand->tally = (struct tally){ 0 };
		operand->tally.reason = GPUC_STATUS_FAILED;
	}
	return take_value(binding, (double)session->period_ns,
			  (double)session->period_ns / NS_PER_S);
}

static void finish_sample(struct session *session, struct tap *device, uint64_t now)
{
	list_for_each(struct tap, tap, &session->taps, session_link)
		if (tap->program)
			samples_collect_program(tap);

	for (uint32_t i = 0; i < session->column_count; i++) {
		const struct counter_info *column = session->columns[i];
		struct program_total *total = &session->totals[i];

		if (column->scope != GPUC_SCOPE_DEVICE) {
			session->values[i] = tally_result(&total->tally, column->combine,
							  column->unit, total->whole);
			*total = (struct program_total){ 0 };
		} else if (device) {
			session->values[i] = take_device_value(&device->bindings[i], column);
		} else {
			session->values[i] = value_missing(GPUC_STATUS_FAILED, column->unit);
		}
	}
	send_sample(session, session->window.end_ns, now - session->window.end_ns);
}

static void move_window(struct session *session, uint64_t periods)
{
	session->window.end_ns += periods * session->period_ns;
	session->window.begin_ns = session->window.end_ns - session->period_ns;
	if (session->reads_frames)
		frames_release_held(session);
}

/* If the daemon itself was stopped, the readings of that time are no longer there. */
static void skip_forgotten_windows(struct session *session, uint64_t now)
{
	uint64_t behind = now > session->window.end_ns ? now - session->window.end_ns : 0;

	if (behind < SERIES_HISTORY_NS || behind < session->period_ns)
		return;
	list_for_each(struct tap, tap, &session->taps, session_link) {
		for (uint32_t column = 0; column < session->column_count; column++)
			for_each_operand(&tap->bindings[column], i)
				tap->bindings[column].operands[i].tally = (struct tally){ 0 };
		tap->frame_count = 0;
		tap->gpu_seconds = 0;
	}
	memset(session->totals, 0, session->column_count * sizeof(*session->totals));
	session_lose(session, behind / session->period_ns);
	move_window(session, behind / session->period_ns);
}

void samples_advance(struct session *session)
{
	struct tap *device = device_tap(session);
	uint64_t grace = session->reads_frames ? session->latency_ns / 2 + FRAME_GRACE_NS : 0;
	uint64_t patience = session->latency_ns + READING_PATIENCE_NS;
	uint64_t now = now_ns();

	skip_forgotten_windows(session, now);
	for (;;) {
		bool waits_for_probe = device && fold_readings(device);
		uint64_t end = session->window.end_ns;
		uint64_t due = waits_for_probe ? timer_round_up(end + patience) : end + grace;

		/* An early timer is harmless, and cheaper than moving it for every sample. */
		if (now < due)
			return timer_hasten(session->timer, due);
		finish_sample(session, device, now);
		move_window(session, 1);
	}
}
