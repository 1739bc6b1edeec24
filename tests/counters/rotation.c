/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "counters/rotation.h"
#include "tests/suite.h"

#define FRAMES 10000
#define PASSES_MAX 16

/* The worst error in any pass's estimate of the total, when every Nth frame is ten times heavier.
 */
static double worst_error(uint32_t passes, uint32_t period, uint32_t phase, uint64_t first)
{
	double sums[PASSES_MAX] = { 0 }, turns[PASSES_MAX] = { 0 }, total = 0, worst = 0;
	float equal[PASSES_MAX];

	for (uint32_t pass = 0; pass < passes; pass++)
		equal[pass] = 1.0F / passes;
	for (uint64_t frame = first; frame < first + FRAMES; frame++) {
		uint32_t pass = rotation_pick(frame, equal, passes);
		double work = frame % period == phase ? 10 : 1;

		sums[pass] += work;
		turns[pass]++;
		total += work;
	}
	for (uint32_t pass = 0; pass < passes; pass++) {
		ck_assert_double_gt(turns[pass], 0);
		worst = fmax(worst, fabs(sums[pass] / turns[pass] * FRAMES / total - 1));
	}
	return worst;
}

static void expect_estimates(uint32_t passes, uint32_t longest_period)
{
	for (uint32_t period = 2; period <= longest_period; period++) {
		for (int trial = 0; trial < 4; trial++) {
			double error = worst_error(passes, period, random_below(period),
						   random_below(UINT32_MAX));

			ck_assert_msg(error < 0.03, "%u passes, period %u: off by %.1f%%", passes,
				      period, 100 * error);
		}
	}
}

START_TEST(periodic_work_is_estimated_within_3_percent)
{
	expect_estimates(2, 50);
	expect_estimates(3, 32);
	expect_estimates(4, 32);
	expect_estimates(8, 16);
}

START_TEST(passes_get_their_share_and_never_wait_long)
{
	for (int trial = 0; trial < 200; trial++) {
		uint32_t count = 1 + random_below(PASSES_MAX);
		float weights[PASSES_MAX];
		uint32_t turns[PASSES_MAX] = { 0 }, last[PASSES_MAX] = { 0 };
		uint64_t first = (uint64_t)random_below(UINT32_MAX) << 20;
		double total = 0;

		for (uint32_t i = 0; i < count; i++)
			total += weights[i] = 1 + random_below(20);
		for (uint32_t i = 0; i < count; i++)
			weights[i] /= total;
		for (uint32_t turn = 0; turn < FRAMES; turn++) {
			uint32_t pass = rotation_pick(first + turn, weights, count);

			if (turn - last[pass] > 2 / weights[pass])
				ck_abort_msg("pass %u came after %u turns", pass,
					     turn - last[pass]);
			last[pass] = turn;
			turns[pass]++;
		}
		for (uint32_t i = 0; i < count; i++)
			ck_assert_double_eq_tol(turns[i], FRAMES * weights[i], 8);
	}
}

START_TEST(weights_that_fall_short_still_give_a_pass)
{
	const float weights[] = { 0.1F, 0, 0.1F };

	for (uint64_t turn = UINT64_MAX - 50; turn != 50; turn++) {
		uint32_t pass = rotation_pick(turn, weights, 3);

		ck_assert(pass == 0 || pass == 2);
	}
}

TEST_MAIN("rotation", periodic_work_is_estimated_within_3_percent,
	  passes_get_their_share_and_never_wait_long, weights_that_fall_short_still_give_a_pass)
