/* SPDX-License-Identifier: MIT */
#include "daemon/scheduler.h"
#include "tests/suite.h"

enum {
	BLOCKS = 8,
	EVENTS = 64,
	SETS = 64,
	SET_SIZE = 6,
	WANTS = 128,
	USERS = 5
};

struct problem {
	struct demand demand;
	uint32_t slots[BLOCKS], event_blocks[EVENTS], events[SETS][SET_SIZE];
	struct event_set sets[SETS];
	struct want wants[WANTS];
};

static uint64_t bits_of(const uint32_t *events, uint32_t count)
{
	uint64_t bits = 0;

	for (uint32_t i = 0; i < count; i++)
		bits |= UINT64_C(1) << events[i];
	return bits;
}

static uint64_t set_bits(const struct event_set *set)
{
	return bits_of(set->events, set->count);
}

static uint64_t pass_bits(const struct schedule *schedule, uint32_t pass)
{
	return bits_of(&schedule->events[pass * schedule->pass_size], schedule->pass_size);
}

static bool fits(const struct demand *demand, uint64_t bits)
{
	uint32_t used[BLOCKS] = { 0 };

	for (uint32_t event = 0; event < demand->event_count; event++) {
		uint32_t block = demand->event_blocks[event];

		if ((bits >> event & 1) && ++used[block] > demand->slots[block])
			return false;
	}
	return true;
}

static void invent(struct problem *p, uint32_t blocks, uint32_t events, uint32_t sets,
		   uint32_t wants)
{
	p->demand = (struct demand){ p->slots, blocks,   p->event_blocks, events, p->sets,
				     sets,     p->wants, wants,           USERS };
	for (uint32_t i = 0; i < blocks; i++)
		p->slots[i] = 1 + random_below(4);
	for (uint32_t i = 0; i < events; i++)
		p->event_blocks[i] = random_below(blocks);
	for (uint32_t i = 0; i < sets; i++) {
		p->sets[i] = (struct event_set){ p->events[i], 0 };
		for (uint32_t tries = random_below(SET_SIZE - 1) + 1; tries > 0; tries--) {
			uint32_t event = random_below(events);

			if (!(set_bits(&p->sets[i]) >> event & 1))
				p->events[i][p->sets[i].count++] = event;
		}
	}
	for (uint32_t i = 0; i < wants; i++)
		p->wants[i] = (struct want){ random_below(USERS), random_below(sets) };
}

static float share_of(const struct schedule *schedule, uint64_t bits)
{
	float share = 0;

	for (uint32_t pass = 0; pass < schedule->pass_count; pass++)
		share += (pass_bits(schedule, pass) & bits) == bits ? schedule->weights[pass] : 0;
	return share;
}

/* What must share a pass: each wanted set that can, and every other wanted event by itself. */
static size_t list_items(const struct demand *demand, const struct want *want, uint64_t *items)
{
	const struct event_set *set = &demand->sets[want->set];

	items[0] = set_bits(set);
	if (fits(demand, items[0]))
		return 1;
	for (uint32_t i = 0; i < set->count; i++)
		items[i] = UINT64_C(1) << set->events[i];
	return set->count;
}

static bool is_sound(const struct demand *demand, const struct schedule *schedule)
{
	uint64_t items[WANTS * SET_SIZE];
	size_t counts[USERS] = { 0 };

	for (uint32_t pass = 0; pass < schedule->pass_count; pass++)
		if (!fits(demand, pass_bits(schedule, pass)) || schedule->weights[pass] <= 0 ||
		    (uint32_t)__builtin_popcountll(pass_bits(schedule, pass)) !=
			    schedule->pass_size)
			return false;

	for (const struct want *want = demand->wants; want < demand->wants + demand->want_count;
	     want++)
		counts[want->user] += list_items(demand, want, items);

	/* A user's least share depends on what it asks for itself, never on the others' greed. */
	for (const struct want *want = demand->wants; want < demand->wants + demand->want_count;
	     want++)
		for (size_t i = list_items(demand, want, items); i-- > 0;)
			if (share_of(schedule, items[i]) <
			    0.999F / (float)(USERS * counts[want->user]))
				return false;
	return share_of(schedule, 0) > 0.999F && share_of(schedule, 0) < 1.001F;
}

START_TEST(no_limit_is_exceeded_and_nobody_starves)
{
	for (unsigned round = 0; round < 1500; round++) {
		struct schedule schedule;
		struct problem problem;

		invent(&problem, 1 + random_below(BLOCKS), 1 + random_below(EVENTS),
		       1 + random_below(SETS), 1 + random_below(WANTS));
		if (schedule_make(&problem.demand, &schedule) < 0 ||
		    !is_sound(&problem.demand, &schedule))
			ck_abort_msg("round %u", round);
		schedule_release(&schedule);
	}
}
END_TEST

static bool can_pack(const struct demand *demand, const uint64_t *items, size_t count,
		     uint64_t *passes, uint32_t pass_count)
{
	if (count == 0)
		return true;
	for (uint32_t pass = 0; pass < pass_count; pass++)
		if ((passes[pass] & items[0]) == items[0])
			return can_pack(demand, items + 1, count - 1, passes, pass_count);

	for (uint32_t pass = 0; pass < pass_count; pass++) {
		uint64_t before = passes[pass];

		passes[pass] |= items[0];

		bool packed = fits(demand, passes[pass]) &&
			      can_pack(demand, items + 1, count - 1, passes, pass_count);

		passes[pass] = before;
		if (packed || before == 0)
			return packed;
	}
	return false;
}

START_TEST(small_cases_use_as_few_passes_as_exhaustive_search)
{
	for (unsigned round = 0; round < 1500; round++) {
		uint64_t items[WANTS * SET_SIZE], passes[EVENTS] = { 0 };
		struct schedule schedule;
		struct problem problem;
		size_t count = 0;

		invent(&problem, 1 + random_below(3), 2 + random_below(7), 8, 1 + random_below(7));
		for (uint32_t i = 0; i < problem.demand.want_count; i++)
			count += list_items(&problem.demand, &problem.wants[i], items + count);
		if (schedule_make(&problem.demand, &schedule) < 0 ||
		    can_pack(&problem.demand, items, count, passes, schedule.pass_count - 1))
			ck_abort_msg("round %u", round);
		schedule_release(&schedule);
	}
}
END_TEST

START_TEST(a_modest_user_keeps_half_beside_a_greedy_one)
{
	struct problem problem = { .slots = { 2 } };
	struct schedule schedule;

	problem.demand = (struct demand){
		problem.slots, 1, problem.event_blocks, EVENTS, problem.sets, SETS, problem.wants,
		SETS,          2
	};
	for (uint32_t i = 0; i < SETS; i++) {
		problem.events[i][0] = i;
		problem.sets[i] = (struct event_set){ problem.events[i], 1 };
		problem.wants[i] = (struct want){ i == 17 || i == 40, i };
	}
	ck_assert_int_eq(schedule_make(&problem.demand, &schedule), 0);
	ck_assert_uint_eq(schedule.pass_count, 32);
	ck_assert_float_ge(share_of(&schedule, UINT64_C(1) << 17 | UINT64_C(1) << 40), 0.5F);
	schedule_release(&schedule);
}
END_TEST

TEST_MAIN("scheduler", no_limit_is_exceeded_and_nobody_starves,
	  small_cases_use_as_few_passes_as_exhaustive_search,
	  a_modest_user_keeps_half_beside_a_greedy_one)
