/* SPDX-License-Identifier: MIT */
/* How often the noise model cries wolf, and how often it misses, over many made-up runs. */
#include <math.h>

#include "cli/compare/noise.h"
#include "tests/suite.h"

#define FRAMES 1000
#define TRIALS 500

static double normal(void)
{
	return sqrt(-2 * log((random_below(1000000) + 1) / 1e6)) *
	       cos(M_PI * random_below(1000000) / 1e6);
}

/* Frames vary by `spread`, each much like the last, and whole runs by 1%. */
static struct side make_run(double time, double spread, double correlation)
{
	double series[FRAMES], drift = normal(), level = time * (1 + 0.01 * normal()), sum = 0;
	struct side side = { 0 };

	for (size_t i = 0; i < FRAMES; i++) {
		drift = correlation * drift + sqrt(1 - correlation * correlation) * normal();
		sum += series[i] = level * (1 + spread * drift);
	}
	side_add(&side, sum / FRAMES, variance_within_run(series, FRAMES, MEAN));
	return side;
}

static double share_flagged(double slowdown, double spread, double correlation)
{
	int flagged = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct side before = make_run(5, spread, correlation);
		struct side after = make_run(5 * slowdown, spread, correlation);

		flagged += side_mean(&after) - side_mean(&before) > noise_between(&before, &after);
	}
	return (double)flagged / TRIALS;
}

START_TEST(reruns_are_seldom_flagged)
{
	ck_assert_double_lt(share_flagged(1, 0.01, 0), 0.02);
	ck_assert_double_lt(share_flagged(1, 0.2, 0.9), 0.02);
	ck_assert_double_lt(share_flagged(1, 0.2, 0.99), 0.03);
}
END_TEST

START_TEST(a_tenth_more_is_flagged)
{
	ck_assert_double_gt(share_flagged(1.1, 0.1, 0), 0.99);
	ck_assert_double_gt(share_flagged(1.1, 0.05, 0.9), 0.98);
}
END_TEST

START_TEST(too_few_numbers_give_no_answer)
{
	double series[POINTS_LEAST] = { NAN };
	struct side known = { 0 }, unknown = { 0 };

	side_add(&known, 1, 0);
	side_add(&unknown, 1, variance_within_run(series, POINTS_LEAST, 50));
	ck_assert_double_nan(noise_between(&known, &unknown));
}
END_TEST

TEST_MAIN("noise", reruns_are_seldom_flagged, a_tenth_more_is_flagged,
	  too_few_numbers_give_no_answer)
