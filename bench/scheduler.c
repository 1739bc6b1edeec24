/* SPDX-License-Identifier: MIT */
/*
 * Times the scheduler on a bank somewhat fuller than AMD's: 12 blocks of 2 to 8 slots, with 160
 * counters that are read directly and 60 that are derived from 2 to 4 of them.
 */
#include "daemon/scheduler.h"
#include "bench/measure.h"

enum {
	BLOCKS = 12,
	EVENTS = 160,
	SETS = EVENTS + 60,
	SET_SIZE = 4,
	COUNTERS = 100,
	ROUNDS = 200
};

static unsigned short seed[3] = { 1, 2, 3 };

static uint32_t below(uint32_t bound)
{
	return (uint32_t)(erand48(seed) * bound);
}

static double time_one_plan(uint32_t sessions, uint32_t *passes)
{
	uint32_t slots[BLOCKS], event_blocks[EVENTS], events[SETS][SET_SIZE];
	struct event_set sets[SETS];
	autofree struct want *wants = calloc(sessions * COUNTERS, sizeof(*wants));
	struct demand demand = {
		slots, BLOCKS, event_blocks,        EVENTS,   sets,
		SETS,  wants,  sessions * COUNTERS, sessions,
	};
	struct schedule schedule;

	for (uint32_t i = 0; i < BLOCKS; i++)
		slots[i] = 2 << below(3);
	for (uint32_t i = 0; i < EVENTS; i++)
		event_blocks[i] = below(BLOCKS);
	for (uint32_t i = 0; i < SETS; i++) {
		sets[i] = (struct event_set){ events[i], i < EVENTS ? 1 : 2 + below(SET_SIZE - 1) };
		events[i][0] = i < EVENTS ? i : below(EVENTS);
		for (uint32_t j = 1; j < sets[i].count; j++)
			events[i][j] =
				(events[i][j - 1] + 1 + below(EVENTS / SET_SIZE - 1)) % EVENTS;
	}
	for (uint32_t i = 0; wants && i < sessions * COUNTERS; i++)
		wants[i] = (struct want){ i / COUNTERS, below(SETS) };

	uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (!wants || schedule_make(&demand, &schedule) < 0)
		errx(EXIT_FAILURE, "no schedule");

	uint64_t spent = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;

	*passes += schedule.pass_count;
	schedule_release(&schedule);
	return (double)spent / 1e3;
}

int main(void)
{
	for (uint32_t sessions = 64; sessions <= 640; sessions *= 10) {
		double times[ROUNDS];
		uint32_t passes = 0;

		for (unsigned i = 0; i < ROUNDS; i++)
			times[i] = time_one_plan(sessions, &passes);
		printf("replanning %u sessions of %d counters (%.1f passes): median %.0f us, worst %.0f us\n",
		       sessions, COUNTERS, (double)passes / ROUNDS, percentile(times, ROUNDS, 0.5),
		       percentile(times, ROUNDS, 1));
	}
	return 0;
}
