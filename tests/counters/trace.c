/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "counters/amd/trace.h"
#include "tests/suite.h"

#define ROWS 3

static const VkGpaPerfCounterAMD entries[] = { { VK_GPA_PERF_BLOCK_GL2C_AMD, 5, 99 },
					       { VK_GPA_PERF_BLOCK_SQ_AMD, 1, 4 } };

/* Laid out by hand from the format's description, with a foreign chunk first. */
static const struct __attribute__((packed)) file {
	uint32_t header[6], foreign[5], chunk[4], preamble[6];
	uint64_t times[ROWS];
	uint32_t records[2][5];
	uint16_t narrow[ROWS];
	uint32_t wide[ROWS];
} good = {
	.header = { 0x50303042, 1, 6, 0, 24 },
	.foreign = { 3, 0, 20 },
	.chunk = { 8, 2 << 16, 40 + 24 + 40 + 6 + 12 },
	.preamble = { 0, 40, ROWS, 2, 20, 4096 },
	.times = { 100, 110, 120 },
	.records = { { 38, 5, 99, 64, 2 }, { 6, 1, 4, 70, 4 } },
	.narrow = { 1, 20, 65534 },
	.wide = { 65535, 1U << 31, 1U << 31 },
};

static int open_trace(struct amd_trace *trace, const void *file, size_t size)
{
	return amd_trace_open(trace, file, size, entries, ARRAY_LENGTH(entries));
}

START_TEST(rows_add_up_in_64_bits)
{
	struct amd_trace trace;
	uint64_t counts[2];

	ck_assert_int_eq(open_trace(&trace, &good, sizeof(good)), 0);
	ck_assert_uint_eq(trace.row_count, ROWS);
	ck_assert_uint_eq(amd_trace_ticks(&trace, 2), 120);
	ck_assert(amd_trace_count(&trace, 0, ROWS, counts));
	ck_assert_uint_eq(counts[0], 65555);
	ck_assert_uint_eq(counts[1], 65535 + (UINT64_C(1) << 32));
	ck_assert(amd_trace_count(&trace, 1, 2, counts));
	ck_assert_uint_eq(counts[0], 20);
}

START_TEST(a_clamped_row_spoils_only_what_includes_it)
{
	struct file file = good;
	struct amd_trace trace;
	uint64_t counts[2];

	file.narrow[2] = UINT16_MAX;
	ck_assert_int_eq(open_trace(&trace, &file, sizeof(file)), 0);
	ck_assert(amd_trace_count(&trace, 0, 2, counts));
	ck_assert(!amd_trace_count(&trace, 2, 3, counts));
	ck_assert_uint_eq(counts[0], AMD_NO_COUNT);
	ck_assert_uint_eq(counts[1], 1U << 31);
}

START_TEST(long_runs_add_up_at_any_length_and_offset)
{
	enum {
		LONG = 300
	};
	struct __attribute__((packed)) {
		uint32_t record[5];
		uint16_t values[LONG];
	} body = { .record = { 38, 5, 99, 20, 2 } };
	struct amd_trace trace = { LONG, 1, (uint8_t *)&body, (uint8_t *)&body, 20 };

	for (int trial = 0; trial < 2000; trial++) {
		uint32_t end = random_below(LONG + 1), first = random_below(end + 1);
		uint32_t clamped = random_below(2 * LONG);
		uint64_t sum = 0, count;

		for (uint32_t i = 0; i < LONG; i++) {
			body.values[i] = i == clamped ? UINT16_MAX : random_below(UINT16_MAX);
			sum += i >= first && i < end ? body.values[i] : 0;
		}
		amd_trace_count(&trace, first, end, &count);
		ck_assert_uint_eq(count, clamped >= first && clamped < end ? AMD_NO_COUNT : sum);
	}
}

#define EXPECT_ERROR(error, change)                                                                \
	do {                                                                                       \
		struct file file = good;                                                           \
		file.change;                                                                       \
		ck_assert_int_eq(open_trace(&(struct amd_trace){ 0 }, &file, sizeof(file)),        \
				 -(error));                                                        \
	} while (0)

START_TEST(unsound_traces_are_refused)
{
	EXPECT_ERROR(EBADMSG, header[0] = 0);
	EXPECT_ERROR(EBADMSG, foreign[2] = 0);
	EXPECT_ERROR(EBADMSG, chunk[1] = 1 << 16);
	EXPECT_ERROR(EBADMSG, preamble[2] = UINT32_MAX);
	EXPECT_ERROR(EBADMSG, preamble[3] = 1);
	EXPECT_ERROR(EBADMSG, times[1] = 99);
	EXPECT_ERROR(EBADMSG, records[0][1] = 4);
	EXPECT_ERROR(EBADMSG, records[1][3] = 71);
	EXPECT_ERROR(EBADMSG, records[1][4] = 3);
}

START_TEST(a_trace_without_rows_is_no_data)
{
	struct file file = good;

	memmove(file.times, file.records, sizeof(file.records));
	file.preamble[2] = 0;
	ck_assert_int_eq(open_trace(&(struct amd_trace){ 0 }, &file, sizeof(file)), -ENODATA);
}

/* On the heap and of the exact size, so that a sanitizer sees any stray read. */
START_TEST(no_damage_leads_outside_the_file)
{
	for (int trial = 0; trial < 20000; trial++) {
		size_t size = trial < (int)sizeof(good) ? (size_t)trial + 1 : sizeof(good);
		autofree uint8_t *file = memcpy(malloc(size), &good, size);
		struct amd_trace trace;
		uint64_t counts[2];

		for (int i = size == sizeof(good) ? 1 + random_below(3) : 0; i > 0; i--)
			file[random_below(size)] = random_below(256);
		if (open_trace(&trace, file, size) < 0)
			continue;
		amd_trace_count(&trace, 0, trace.row_count, counts);
		ck_assert(size == sizeof(good) && trace.row_count <= ROWS);
	}
}

TEST_MAIN("trace", rows_add_up_in_64_bits, long_runs_add_up_at_any_length_and_offset,
	  a_clamped_row_spoils_only_what_includes_it, unsound_traces_are_refused,
	  a_trace_without_rows_is_no_data, no_damage_leads_outside_the_file)
