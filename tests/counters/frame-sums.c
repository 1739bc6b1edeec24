/* SPDX-License-Identifier: MIT */
#include "counters/frame-sums.h"
#include "tests/suite.h"

#define NUMBER(number) value_measured(number, GPUC_UNIT_GENERIC)
#define MISSING(why) value_missing(GPUC_STATUS_##why, GPUC_UNIT_GENERIC)

/* A frame of three command buffers, which take 10, 30 and 60 ns. The first `count` were sampled. */
static struct value frame_of(enum gpuc_combine combine, bool timed, size_t count,
			     const struct value *values)
{
	const uint64_t times_ns[] = { 10, 30, 60 };
	struct frame_sums sums = { .buffers = 3, .time_ns = timed ? 100 : 0 };
	struct buffer readings = { 0 };

	for (size_t i = 0; i < count; i++)
		frame_sums_add(&sums, 7, combine, &values[i], timed ? times_ns[i] : 0);
	frame_sums_read(&sums, &readings);
	ck_assert_uint_eq(buffer_size(&readings), sizeof(struct reading));

	struct reading reading = *(struct reading *)buffer_data(&readings);

	ck_assert(reading.counter == 7 && value_is_valid(&reading.value));
	buffer_release(&readings);
	buffer_release(&sums.items);
	return reading.value;
}

static void expect(struct value value, enum gpuc_status status, double number, double coverage)
{
	ck_assert_int_eq(value.status, status);
	ck_assert_double_eq_tol(value.number, number, 1e-9);
	ck_assert_double_eq_tol(value.coverage, coverage, 1e-6);
}

START_TEST(a_whole_frame_is_exact_and_a_part_is_an_estimate)
{
	const struct value values[] = { NUMBER(1), NUMBER(5), NUMBER(10) };

	expect(frame_of(GPUC_COMBINE_SUM, true, 3, values), GPUC_STATUS_OK, 16, 1);
	expect(frame_of(GPUC_COMBINE_MEAN, true, 3, values), GPUC_STATUS_OK, 7.6, 1);
	expect(frame_of(GPUC_COMBINE_SUM, true, 2, values), GPUC_STATUS_ESTIMATED, 15, 0.4);
	expect(frame_of(GPUC_COMBINE_MEAN, true, 2, values), GPUC_STATUS_ESTIMATED, 4, 0.4);
	expect(frame_of(GPUC_COMBINE_SUM, false, 2, values), GPUC_STATUS_ESTIMATED, 9, 2.0 / 3);
}

START_TEST(one_failed_sample_fails_the_frame)
{
	const struct value values[] = { NUMBER(1), MISSING(FAILED), NUMBER(10) };

	ck_assert_int_eq(frame_of(GPUC_COMBINE_SUM, true, 3, values).status, GPUC_STATUS_FAILED);
}

START_TEST(a_ratio_of_nothing_is_left_out)
{
	const struct value values[] = { MISSING(NOT_SCHEDULED), MISSING(NOT_SCHEDULED),
					NUMBER(80) };

	expect(frame_of(GPUC_COMBINE_MEAN, true, 3, values), GPUC_STATUS_OK, 80, 1);
	ck_assert_int_eq(frame_of(GPUC_COMBINE_MEAN, true, 2, values).status,
			 GPUC_STATUS_NOT_SCHEDULED);
}

TEST_MAIN("frame-sums", a_whole_frame_is_exact_and_a_part_is_an_estimate,
	  one_failed_sample_fails_the_frame, a_ratio_of_nothing_is_left_out)
