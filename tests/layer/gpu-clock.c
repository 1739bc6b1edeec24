/* SPDX-License-Identifier: MIT */
#include "layer/gpu-clock.h"
#include "tests/suite.h"

START_TEST(differences_survive_a_wrap)
{
	ck_assert_uint_eq(ticks_between(0xffffffff0, 0x10, 36), 32);
	ck_assert_uint_eq(ticks_between(0xfffffff0, 0x10, 32), 32);
	ck_assert_uint_eq(ticks_between(UINT64_MAX - 15, 0x10, 64), 32);
}
END_TEST

/* Over hours, with a calibration each second and stamps from before it and after. */
static void follow_clock(uint32_t bits, double ns_per_tick)
{
	struct gpu_clock clock = { .ns_per_tick = ns_per_tick };
	uint64_t mask = UINT64_MAX >> (64 - bits), offset = mask - 1000;

	for (uint64_t now = 10 * NS_PER_S; now < 20000 * NS_PER_S; now += NS_PER_S) {
		uint64_t seen = now + random_below(NS_PER_S),
			 written = seen - random_below(NS_PER_S);

		gpu_clock_set(&clock, (offset + (uint64_t)((double)now / ns_per_tick)) & mask, bits,
			      now);

		uint64_t stamp = (offset + (uint64_t)((double)written / ns_per_tick)) & mask;
		uint64_t placed =
			gpu_clock_to_ns(&clock, gpu_clock_unwrap(&clock, stamp, bits, seen));

		if (fabs((double)placed - (double)written) > ns_per_tick + 1)
			ck_abort_msg("%u bits: %ju became %ju", bits, (uintmax_t)written,
				     (uintmax_t)placed);
	}
}

START_TEST(stamps_are_placed_across_many_wraps)
{
	follow_clock(32, 1);
	follow_clock(36, 52.083);
	follow_clock(48, 10);
	follow_clock(64, 1);
}
END_TEST

START_TEST(overlapping_queues_count_once)
{
	struct interval intervals[] = { { 8, 9 }, { 3, 6 }, { 0, 4 } };
	const struct interval expected[] = { { 0, 6 }, { 8, 9 } };

	ck_assert_uint_eq(intervals_unite(intervals, 3), 2);
	ck_assert_mem_eq(intervals, expected, sizeof(expected));
}
END_TEST

static uint64_t bits_of(const struct interval *intervals, uint32_t count)
{
	uint64_t bits = 0;

	for (uint32_t i = 0; i < count; i++)
		bits |= (UINT64_C(1) << intervals[i].end_ns) -
			(UINT64_C(1) << intervals[i].begin_ns);
	return bits;
}

START_TEST(a_union_covers_the_same_time_in_order)
{
	for (int round = 0; round < 2000; round++) {
		struct interval intervals[12];
		uint32_t count = random_below(13);

		for (uint32_t i = 0; i < count; i++) {
			intervals[i].begin_ns = random_below(55);
			intervals[i].end_ns = intervals[i].begin_ns + random_below(8);
		}

		uint64_t before = bits_of(intervals, count);

		count = intervals_unite(intervals, count);
		ck_assert_uint_eq(bits_of(intervals, count), before);
		for (uint32_t i = 1; i < count; i++)
			ck_assert_uint_lt(intervals[i - 1].end_ns, intervals[i].begin_ns);
	}
}
END_TEST

TEST_MAIN("gpu-clock", differences_survive_a_wrap, stamps_are_placed_across_many_wraps,
	  overlapping_queues_count_once, a_union_covers_the_same_time_in_order)
