/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "cli/base/statistics.h"
#include "tests/suite.h"

START_TEST(percentiles_interpolate)
{
	const double times[] = { 40, 10, NAN, 30, -1, 20, INFINITY };
	struct distribution distribution = { 0 };

	ck_assert_double_nan(distribution_percentile(&distribution, 50));
	ck_assert_double_nan(distribution_mean(&distribution));
	ck_assert_double_nan(distribution_max(&distribution));
	for (size_t i = 0; i < ARRAY_LENGTH(times); i++)
		distribution_add(&distribution, times[i]);
	ck_assert_double_eq(distribution_mean(&distribution), 25);
	ck_assert_double_eq(distribution_percentile(&distribution, 0), 10);
	ck_assert_double_eq(distribution_percentile(&distribution, 50), 25);
	ck_assert_double_eq_tol(distribution_percentile(&distribution, 90), 37, 1e-9);
	ck_assert_double_eq(distribution_percentile(&distribution, 100), 40);
	ck_assert_uint_eq(distribution_count_below(&distribution, 30), 2);
	distribution_release(&distribution);
}
END_TEST

/* Spans eight decades, and grows with the rank, so that every percentile is known. */
static double time_at(double share)
{
	return 1e-3 * pow(1e8, share);
}

START_TEST(long_runs_stay_within_the_stated_error)
{
	const uint64_t count = 400009, stride = 7919;
	struct distribution distribution = { 0 };

	for (uint64_t i = 0; i < count; i++)
		distribution_add(&distribution,
				 time_at((double)(i * stride % count) / (count - 1)));
	ck_assert_ptr_null(distribution.values);
	for (int i = 0; i < 300; i++) {
		double share = random_below(100001) / 1e5;

		ck_assert_double_eq_tol(distribution_percentile(&distribution, 100 * share),
					time_at(share), time_at(share) * 0.0005);
	}
	ck_assert_double_eq(distribution_percentile(&distribution, 100), time_at(1));
	distribution_release(&distribution);
}
END_TEST

START_TEST(unmeasured_and_exclusive_frames_are_left_out)
{
	struct frame_statistics statistics = { 0 };

	frame_statistics_add(&statistics, 4, NAN, 0);
	ck_assert_double_nan(frame_statistics_fps(&statistics));
	frame_statistics_add(&statistics, NAN, 10, 0);
	frame_statistics_add(&statistics, 6, 30, GPUC_FRAME_UNCALIBRATED);
	frame_statistics_add(&statistics, 500, 500, GPUC_FRAME_EXCLUSIVE);
	ck_assert_uint_eq(statistics.frames, 4);
	ck_assert_uint_eq(statistics.exclusive, 1);
	ck_assert_double_eq(distribution_mean(&statistics.gpu), 5);
	ck_assert_double_eq(frame_statistics_fps(&statistics), 50);
	frame_statistics_release(&statistics);
}
END_TEST

START_TEST(a_partly_measured_counter_is_an_estimate)
{
	struct counter_summary summary = { 0 };

	counter_summary_add(&summary, 100, GPUC_STATUS_OK, 1, 30);
	counter_summary_add(&summary, 300, GPUC_STATUS_OK, 1, 10);
	ck_assert_int_eq(counter_summary_total(&summary).status, GPUC_STATUS_OK);
	ck_assert_double_eq(counter_summary_total(&summary).number, 400);
	ck_assert_double_eq(counter_summary_mean(&summary, GPUC_COMBINE_SUM).number, 200);
	ck_assert_double_eq(counter_summary_mean(&summary, GPUC_COMBINE_MEAN).number, 150);

	counter_summary_add(&summary, NAN, GPUC_STATUS_NOT_SCHEDULED, 0, 10);
	counter_summary_add(&summary, NAN, GPUC_STATUS_NOT_SCHEDULED, 0, 10);
	ck_assert_int_eq(counter_summary_total(&summary).status, GPUC_STATUS_ESTIMATED);
	ck_assert_double_eq(counter_summary_total(&summary).number, 800);
	ck_assert_double_eq(counter_summary_total(&summary).coverage, 0.5);
	ck_assert_double_eq(summary.min, 100);
}
END_TEST

START_TEST(a_counter_never_measured_says_why)
{
	struct counter_summary summary = { 0 };

	counter_summary_add(&summary, NAN, GPUC_STATUS_BUSY, 0, 10);
	counter_summary_add(&summary, NAN, GPUC_STATUS_NOT_SCHEDULED, 0, 10);
	ck_assert_double_nan(counter_summary_total(&summary).number);
	ck_assert_int_eq(counter_summary_total(&summary).status, GPUC_STATUS_BUSY);
}
END_TEST

TEST_MAIN("statistics", percentiles_interpolate, long_runs_stay_within_the_stated_error,
	  unmeasured_and_exclusive_frames_are_left_out, a_partly_measured_counter_is_an_estimate,
	  a_counter_never_measured_says_why)
