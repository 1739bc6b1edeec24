/* SPDX-License-Identifier: MIT */
/* How often the noise model cries wolf, and how often it misses, over many made-up runs. */
#include <math.h>
#include <stdbool.h>

#include "cli/compare/noise.h"
#include "tests/suite.h"

#define FRAMES 1000
#define TRIALS 500

static double normal(void)
{
	return sqrt(-2 * log((random_below(1000000) + 1) / 1e6)) *
	       cos(M_PI * random_below(1000000) / 1e6);
}

struct model {
	double spread, correlation; /* of frames, each much like the last */
	double scenes;              /* how much heavier the second half is */
	double step;                /* how much slower the machine is for a part of each run */
	int runs;
};

/* Whole runs differ by 1%. */
static void add_run(struct side *side, const struct model *model, double first, double second)
{
	double series[FRAMES], drift = normal(), level = 5 * (1 + 0.01 * normal()), sum = 0;
	size_t step_at = FRAMES / 8 + random_below(FRAMES * 3 / 4);
	bool slow_first = random_below(2);

	for (size_t i = 0; i < FRAMES; i++) {
		drift = model->correlation * drift +
			sqrt(1 - model->correlation * model->correlation) * normal();
		sum += series[i] = level * (1 + model->spread * drift) *
				   (i < FRAMES / 2 ? first : second * (1 + model->scenes)) *
				   ((i < step_at) == slow_first ? 1 + model->step : 1);
	}
	side_add(side, sum / FRAMES, series, FRAMES, MEAN);
}

/* The two halves of the later runs take so many times as long. */
static double share_flagged(struct model model, double first, double second)
{
	int flagged = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct side before = { 0 }, after = { 0 };

		for (int run = 0; run < model.runs || run == 0; run++) {
			add_run(&before, &model, 1, 1);
			add_run(&after, &model, first, second);
		}
		flagged += change_between(&before, &after) > noise_between(&before, &after);
	}
	return (double)flagged / TRIALS;
}

START_TEST(reruns_are_seldom_flagged)
{
	ck_assert_double_lt(share_flagged((struct model){ 0.01 }, 1, 1), 0.04);
	ck_assert_double_lt(share_flagged((struct model){ 0.2, 0.9 }, 1, 1), 0.02);
	ck_assert_double_lt(share_flagged((struct model){ 0.2, 0.99 }, 1, 1), 0.04);
	ck_assert_double_lt(share_flagged((struct model){ 0.2, 0.99, .runs = 3 }, 1, 1), 0.04);
	ck_assert_double_lt(share_flagged((struct model){ 0.02, .step = 0.2 }, 1, 1), 0.02);
}
END_TEST

START_TEST(a_tenth_more_is_flagged)
{
	ck_assert_double_gt(share_flagged((struct model){ 0.1 }, 1.1, 1.1), 0.97);
	ck_assert_double_gt(share_flagged((struct model){ 0.02, 0.9 }, 1.1, 1.1), 0.97);
	ck_assert_double_gt(share_flagged((struct model){ 0.05, .scenes = 2 }, 1.1, 1.1), 0.97);
}
END_TEST

START_TEST(three_runs_vouch_for_one_slower_scene)
{
	ck_assert_double_gt(share_flagged((struct model){ 0.05, .runs = 3 }, 1, 1.3), 0.97);
}
END_TEST

START_TEST(too_few_numbers_give_no_answer)
{
	double whole[POINTS_LEAST] = { 0 }, holed[POINTS_LEAST] = { NAN };
	struct side known = { 0 }, unknown = { 0 };

	side_add(&known, 0, whole, POINTS_LEAST, 50);
	side_add(&unknown, 0, holed, POINTS_LEAST, 50);
	ck_assert_double_finite(noise_between(&known, &known));
	ck_assert_double_nan(noise_between(&known, &unknown));
}
END_TEST

TEST_MAIN("noise", reruns_are_seldom_flagged, a_tenth_more_is_flagged,
	  three_runs_vouch_for_one_slower_scene, too_few_numbers_give_no_answer)
