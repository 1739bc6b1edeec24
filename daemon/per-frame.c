/* SPDX-License-Identifier: MIT */
#include "daemon/per-frame.h"
#include "daemon/device.h"
#include "daemon/period.h"
#include "daemon/samples.h"
#include "daemon/source.h"

#define NEIGHBOURHOOD 64 /* frames within which operands may be combined */

/* Passes come up at uneven gaps: if the last reading stood in alone, some would count often. */
#define RECENT_READINGS 4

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

void per_frame_load(struct feed *program, const struct measured_frame *frame)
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

struct value per_frame_reading(const struct counter *counter, const struct frame_record *record)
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
		return per_frame_reading(counter, record);
	for (uint32_t i = 0; i < counter->operand_count; i++)
		operands[i] = per_frame_reading(binding_operand(binding, i), record);
	if (counter->spans_passes)
		borrow_operands(binding, record, operands);
	return counter_evaluate(counter, operands, record->time.number / NS_PER_S);
}

bool per_frame_has_sensor(const struct binding *binding)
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
				 const struct frame_record *record, uint64_t completion)
{
	const struct counter_info *info = sensor->info;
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
		if (record->cpu_interval_ns == 0)
			return value_missing(GPUC_STATUS_NOT_SCHEDULED, info->unit);
		tally.total *= (double)record->cpu_interval_ns / (double)period;
	}
	return tally_result(&tally, info->combine, info->unit, (double)period);
}

static struct value device_value(const struct binding *binding, const struct measured_frame *frame,
				 const struct frame_times *times, uint64_t completion_ns)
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
			operands[i] = sensor_value(operand, binding->period_ns, frame->record,
						   completion_ns);
	}

	struct value value =
		counter_evaluate(binding->counter, operands, (double)length / NS_PER_S);

	if (value_has_number(&value))
		value.flags |= GPUC_VALUE_DEVICE_WIDE;
	return value;
}

struct value per_frame_value(const struct binding *binding, const struct measured_frame *frame,
			     const struct frame_times *times, uint64_t completion_ns)
{
	if (binding->counter->feed == binding->tap->program)
		return program_value(binding, frame->record);
	return device_value(binding, frame, times, completion_ns);
}
