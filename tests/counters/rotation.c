/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "counters/rotation.h"
#include "tests/suite.h"

#define FRAMES 10000
#define PASSES_MAX 16
#define PERIOD_MAX 600
#define SKIPPED UINT32_MAX

/* The pass that measured each frame. */
struct run {
	uint32_t passes, picks[FRAMES], turns[PASSES_MAX];
};

/* With a round, it has the lease for about a third of so many frames, and then two others do. */
static void rotate(struct run *run, uint32_t passes, uint32_t round)
{
	struct rotation rotation = { 0 };
	uint64_t first = (uint64_t)random_below(UINT32_MAX) << 8;
	uint32_t holder = 0, left = 0;
	float equal[PASSES_MAX];

	*run = (struct run){ .passes = passes };
	for (uint32_t pass = 0; pass < passes; pass++)
		equal[pass] = 1.0F / passes;
	for (uint32_t frame = 0; frame < FRAMES; frame++) {
		if (round && !left--) {
			holder = (holder + 1) % 3;
			left = round / 4 + random_below(round / 6);
		}
		run->picks[frame] =
			holder ? SKIPPED : rotation_pick(&rotation, first + frame, equal, passes);
		if (!holder)
			run->turns[run->picks[frame]]++;
	}
	for (uint32_t pass = 0; pass < passes; pass++)
		ck_assert_uint_gt(run->turns[pass], 0);
	rotation_reset(&rotation);
}

/* The worst error in any pass's estimate of the total, if every Nth frame is ten times heavier. */
static double worst_error(const struct run *run, uint32_t period, uint32_t phase)
{
	double seen[PASSES_MAX] = { 0 }, heavy = 0, worst = 0;

	for (uint32_t frame = phase; frame < FRAMES; frame += period, heavy++)
		if (run->picks[frame] != SKIPPED)
			seen[run->picks[frame]]++;
	for (uint32_t pass = 0; pass < run->passes; pass++)
		worst = fmax(worst, fabs((1 + 9 * seen[pass] / run->turns[pass]) /
						 (1 + 9 * heavy / FRAMES) -
					 1));
	return worst;
}

/* For every period up to the longest, in every phase. */
static void expect_estimates(const struct run *run, uint32_t longest_period, double error_max)
{
	for (uint32_t period = 2; period <= longest_period; period++) {
		for (uint32_t phase = 0; phase < period; phase++) {
			double error = worst_error(run, period, phase);

			if (error >= error_max)
				ck_abort_msg("%u passes, period %u: off by %.1f%%", run->passes,
					     period, 100 * error);
		}
	}
}

START_TEST(no_period_is_locked_onto)
{
	static const struct {
		uint32_t passes, within_3_percent;
		double error_max;
	} cases[] = { { 2, 60, 0.05 }, { 3, 32, 0.08 }, { 4, 24, 0.09 }, { 8, 8, 0.14 } };
	static struct run run;

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		rotate(&run, cases[i].passes, 0);
		expect_estimates(&run, cases[i].within_3_percent, 0.03);
		expect_estimates(&run, PERIOD_MAX, cases[i].error_max);
	}
}

START_TEST(no_round_of_the_lease_is_locked_onto)
{
	static struct run run;

	for (uint32_t round = 96; round <= 384; round += 8) {
		rotate(&run, 4, round);
		expect_estimates(&run, 4, 0.03);
	}
}

START_TEST(passes_get_their_share_and_never_wait_long)
{
	for (int trial = 0; trial < 100; trial++) {
		struct rotation rotation = { 0 };
		uint32_t count = 1 + random_below(PASSES_MAX);
		uint32_t turns[PASSES_MAX] = { 0 }, last[PASSES_MAX] = { 0 };
		float weights[PASSES_MAX];
		double total = 0;

		for (uint32_t i = 0; i < count; i++)
			total += weights[i] = 1 + random_below(20);
		for (uint32_t i = 0; i < count; i++)
			weights[i] /= total;
		for (uint32_t turn = 1; turn <= 2000; turn++) {
			uint32_t pass = rotation_pick(&rotation, turn, weights, count);

			if (turn - last[pass] > ceil(ROTATION_LONGEST_GAP / weights[pass]))
				ck_abort_msg("pass %u came after %u turns", pass,
					     turn - last[pass]);
			last[pass] = turn;
			turns[pass]++;
		}
		for (uint32_t i = 0; i < count; i++)
			ck_assert_double_eq_tol(turns[i], 2000 * weights[i], 10);
		rotation_reset(&rotation);
	}
}

START_TEST(a_turn_keeps_its_pass_and_a_pass_without_weight_has_none)
{
	const float weights[] = { 0, 0.1F, 0, 0.1F };
	struct rotation rotation = { 0 };

	for (uint64_t turn = UINT64_MAX - 50; turn != 50; turn++) {
		uint32_t pass = rotation_pick(&rotation, turn, weights, 4);

		ck_assert(pass == 1 || pass == 3);
		ck_assert_uint_eq(rotation_pick(&rotation, turn, weights, 4), pass);
	}
	rotation_reset(&rotation);
}

TEST_MAIN("rotation", no_period_is_locked_onto, no_round_of_the_lease_is_locked_onto,
	  passes_get_their_share_and_never_wait_long,
	  a_turn_keeps_its_pass_and_a_pass_without_weight_has_none)
