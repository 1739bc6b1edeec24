/* SPDX-License-Identifier: MIT */
#include "daemon/series.h"
#include "tests/suite.h"

static struct series series;

static void push(uint64_t begin, uint64_t end, double number)
{
	struct value value = isnan(number) ? value_missing(GPUC_STATUS_BUSY, GPUC_UNIT_BYTES)
					   : value_measured(number, GPUC_UNIT_BYTES);

	series_push(&series, (struct interval){ begin, end }, &value);
}

static struct value over(enum gpuc_combine combine, uint64_t begin, uint64_t end)
{
	struct tally tally = { 0 };

	series_fold(&series, combine, (struct interval){ begin, end }, end - begin, &tally);
	return tally_result(&tally, combine, GPUC_UNIT_BYTES, (double)(end - begin));
}

static void expect(struct value value, double number, enum gpuc_status status, float coverage)
{
	ck_assert_int_eq(value.status, status);
	ck_assert_float_eq_tol(value.coverage, coverage, 1e-6);
	if (value_has_number(&value))
		ck_assert_double_eq_tol(value.number, number, 1e-9);
	ck_assert(value_is_valid(&value));
}

START_TEST(each_kind_combines_in_its_own_way)
{
	push(0, 100, 10);
	push(100, 400, 50);
	expect(over(GPUC_COMBINE_SUM, 0, 400), 60, GPUC_STATUS_OK, 1);
	expect(over(GPUC_COMBINE_MEAN, 0, 400), 40, GPUC_STATUS_OK, 1);
	expect(over(GPUC_COMBINE_LAST, 0, 400), 50, GPUC_STATUS_OK, 1);
	expect(over(GPUC_COMBINE_LAST, 0, 399), 10, GPUC_STATUS_OK, 1);
	expect(over(GPUC_COMBINE_LAST, 100, 399), NAN, GPUC_STATUS_NOT_SCHEDULED, 0);
	expect(over(GPUC_COMBINE_SUM, 100, 160), 10, GPUC_STATUS_ESTIMATED, 1);
}
END_TEST

START_TEST(what_was_not_measured_is_estimated_or_missing)
{
	push(0, 100, 10);
	push(100, 400, NAN);
	expect(over(GPUC_COMBINE_SUM, 0, 400), 40, GPUC_STATUS_ESTIMATED, 0.25F);
	expect(over(GPUC_COMBINE_MEAN, 0, 400), 10, GPUC_STATUS_ESTIMATED, 0.25F);
	expect(over(GPUC_COMBINE_LAST, 0, 400), NAN, GPUC_STATUS_BUSY, 0);
	expect(over(GPUC_COMBINE_SUM, 100, 400), NAN, GPUC_STATUS_BUSY, 0);
	expect(over(GPUC_COMBINE_SUM, 400, 500), NAN, GPUC_STATUS_NOT_SCHEDULED, 0);
}
END_TEST

START_TEST(windows_of_any_length_add_up_to_the_total)
{
	uint64_t end = 0;
	double total = 0;

	for (unsigned i = 0; i < 3000; i++) {
		uint64_t begin = end;
		double number = random_below(1000);

		end += 1 + random_below(200);
		push(begin, end, number);
		total += number;
	}
	for (unsigned round = 0; round < 20; round++) {
		uint64_t period = 1 + random_below(5000);
		double sum = 0;

		for (uint64_t begin = 0; begin < end; begin += period)
			sum += over(GPUC_COMBINE_SUM, begin, MIN(begin + period, end)).number;
		ck_assert_double_eq_tol(sum, total, 1e-3);
	}
}
END_TEST

START_TEST(memory_stays_flat)
{
	for (uint64_t time = 0; time < 100 * NS_PER_S; time += NS_PER_MS)
		push(time, time + NS_PER_MS, 1);
	ck_assert_uint_le(series.capacity, 4096);
	expect(over(GPUC_COMBINE_SUM, 97 * NS_PER_S, 98 * NS_PER_S), 1000, GPUC_STATUS_OK, 1);
}
END_TEST

static struct value attribute(struct interval work, uint64_t previous_end, uint64_t next_begin)
{
	struct frame_times frame = { &work, 1, previous_end, next_begin };

	return series_attribute(&series, GPUC_COMBINE_SUM, GPUC_UNIT_BYTES, &frame);
}

START_TEST(a_reading_that_touches_one_frame_counts_whole)
{
	push(0, 100, 7);
	push(100, 200, 20);
	push(200, 300, 100);
	push(300, 400, 30);
	push(400, 500, 9);
	expect(attribute((struct interval){ 180, 330 }, 0, UINT64_MAX), 150, GPUC_STATUS_OK, 1);
	expect(attribute((struct interval){ 180, 330 }, 100, 400), 150, GPUC_STATUS_OK, 1);

	/* The next frame has 60 of the last reading's 90 busy nanoseconds. */
	expect(attribute((struct interval){ 180, 330 }, 0, 340), 130, GPUC_STATUS_ESTIMATED, 1);
	expect(attribute((struct interval){ 450, 550 }, 0, UINT64_MAX), 18, GPUC_STATUS_ESTIMATED,
	       0.5F);
	expect(attribute((struct interval){ 600, 700 }, 0, UINT64_MAX), NAN, GPUC_STATUS_FAILED, 0);
}
END_TEST

START_TEST(idle_time_within_a_frame_is_left_out)
{
	struct interval work[] = { { 10, 20 }, { 30, 90 }, { 250, 260 } };
	struct frame_times frame = { work, ARRAY_LENGTH(work), 0, UINT64_MAX };

	push(0, 100, 1);
	push(100, 200, 1000);
	push(200, 300, 2);
	expect(series_attribute(&series, GPUC_COMBINE_SUM, GPUC_UNIT_BYTES, &frame), 3,
	       GPUC_STATUS_OK, 1);
}
END_TEST

TEST_MAIN("series", each_kind_combines_in_its_own_way,
	  what_was_not_measured_is_estimated_or_missing, windows_of_any_length_add_up_to_the_total,
	  memory_stays_flat, a_reading_that_touches_one_frame_counts_whole,
	  idle_time_within_a_frame_is_left_out)
