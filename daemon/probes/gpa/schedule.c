/* SPDX-License-Identifier: MIT */
#include "daemon/probes/gpa/schedule.h"

/* Well before a 32-bit counter can overflow. */
#define SPLIT_TURN_MAX_NS (50 * NS_PER_MS)

/* A stream can be read only once it has ended, and takes megabytes by then. */
#define STREAM_TURN_MAX_NS (10 * NS_PER_MS)

static void add_pass(struct gpa_schedule *schedule, const struct amd_bank *bank,
		     const struct plan *plan, uint32_t number)
{
	struct gpa_pass *pass = array_add(struct gpa_pass, &schedule->passes);
	struct buffer counters = { 0 };
	uint32_t row = 0;

	*pass = (struct gpa_pass){ 0 };
	for (uint32_t i = 0; i < plan->entry_count; i++) {
		row += i && plan->entries[i].counter != plan->entries[i - 1].counter;
		if (plan->entries[i].pass != number)
			continue;
		*array_add(uint32_t, &counters) = plan->entries[i].counter;
		*array_add(uint32_t, &pass->rows) = row;
		array_add(struct value, &schedule->values);
	}
	if (amd_pass_build(&pass->events, bank, buffer_data(&counters),
			   array_count(uint32_t, &counters), schedule->streams) < 0)
		must(NULL);
	buffer_release(&counters);
}

/* Enough for every pass to come up in every period. */
static uint32_t count_turns(const struct gpa_schedule *schedule, const struct plan *plan)
{
	uint64_t longest_ns = schedule->streams ? STREAM_TURN_MAX_NS : SPLIT_TURN_MAX_NS;
	uint64_t most = schedule->period_ns / AMD_SPLIT_PERIOD_MIN_NS;
	double turns = ceil((double)schedule->period_ns / longest_ns);

	for (uint32_t i = 0; plan->pass_count > 1 && i < plan->pass_count; i++)
		if (plan->weights[i] > 0)
			turns = fmax(turns, ceil(ROTATION_LONGEST_GAP / plan->weights[i]));
	return fmin(turns, most);
}

void gpa_schedule_make(struct gpa_schedule *schedule, const struct amd_bank *bank,
		       const struct plan *plan)
{
	gpa_schedule_release(schedule);
	if (!plan->entry_count || !plan->pass_count)
		return;

	schedule->period_ns = NEVER;
	for (uint32_t i = 0; i < plan->entry_count; i++) {
		uint32_t counter = plan->entries[i].counter;

		schedule->period_ns = MIN(schedule->period_ns, plan->entries[i].period_ns);
		if (!i || counter != plan->entries[i - 1].counter)
			*array_add(struct reading, &schedule->readings) =
				(struct reading){ .counter = counter,
						  .value.unit = bank->events[counter].unit };
	}
	schedule->streams = !amd_chip_splits_samples(&bank->chip) ||
			    (schedule->period_ns < AMD_SPLIT_PERIOD_MIN_NS &&
			     bank->chip.features.streamingPerfCounters);
	schedule->turns_per_period = count_turns(schedule, plan);
	schedule->weights = plan->weights;
	for (uint32_t i = 0; i < plan->pass_count; i++)
		add_pass(schedule, bank, plan, i);
}

void gpa_schedule_release(struct gpa_schedule *schedule)
{
	array_for_each(struct gpa_pass, pass, &schedule->passes) {
		amd_pass_release(&pass->events);
		buffer_release(&pass->rows);
	}
	rotation_reset(&schedule->rotation);
	buffer_release(&schedule->passes);
	buffer_release(&schedule->readings);
	buffer_release(&schedule->values);
	*schedule = (struct gpa_schedule){ 0 };
}

const struct gpa_pass *gpa_schedule_pass(struct gpa_schedule *schedule, uint64_t turn)
{
	uint32_t count = array_count(struct gpa_pass, &schedule->passes);

	return array_items(struct gpa_pass, &schedule->passes) +
	       rotation_pick(&schedule->rotation, turn, schedule->weights, count);
}

uint64_t gpa_schedule_turn_end(const struct gpa_schedule *schedule, uint64_t now_ns)
{
	uint64_t period_ns = schedule->period_ns, turns = schedule->turns_per_period;

	if (!turns)
		return tick_after(now_ns + STREAM_TURN_MAX_NS - period_ns, period_ns);

	/* The last turn of a period takes the remainder. */
	uint64_t turn_ns = period_ns / turns, next = now_ns % period_ns / turn_ns + 1;

	return next >= turns ? tick_after(now_ns, period_ns)
			     : now_ns - now_ns % period_ns + next * turn_ns;
}

void gpa_schedule_set_missing(struct gpa_schedule *schedule, enum gpuc_status why)
{
	array_for_each(struct reading, reading, &schedule->readings)
		reading->value = value_missing(why, reading->value.unit);
}

void gpa_schedule_set_counts(struct gpa_schedule *schedule, const struct gpa_pass *pass,
			     const uint64_t *counts, uint64_t duration_ns, uint8_t flags)
{
	struct reading *readings = buffer_data(&schedule->readings);
	struct value *values = buffer_data(&schedule->values);

	if (!readings || !values)
		return;
	gpa_schedule_set_missing(schedule, GPUC_STATUS_NOT_SCHEDULED);
	amd_pass_read(&pass->events, counts, duration_ns, values);
	array_for_each(uint32_t, row, &pass->rows) {
		readings[*row].value = *values++;
		readings[*row].value.flags = flags;
	}
}
