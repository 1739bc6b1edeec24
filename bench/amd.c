/* SPDX-License-Identifier: MIT */
/*
 * The CPU time that gpucd's own code takes to turn AMD's results into values, beside the floor of
 * copying those results once. The chip has the L2 and shader blocks of a Navi31.
 */
#include <stdio.h>

#include "counters/amd/trace.h"
#include "protocol/util.h"

#define ROWS 1526 /* 10 ms at 2.5 GHz */
#define COUNTERS_MAX 16

static struct amd_pass pass;
static struct value values[COUNTERS_MAX];
static uint64_t *counts;
static uint8_t *input, *copy;
static size_t input_size;

static void *append(struct buffer *file, const void *data, size_t size)
{
	return memcpy(buffer_extend(file, size), data, size);
}

static void make_trace(void)
{
	uint32_t offset = ROWS * 8 + pass.entry_count * 20;
	uint32_t chunk_size = 40 + offset + pass.entry_count * ROWS * 2;
	const uint32_t head[] = { 0x50303042,       1,          6,    0, 20, 8,
				  2 << 16,          chunk_size, 0,    0, 40, ROWS,
				  pass.entry_count, 20,         16384 };
	struct buffer file = { 0 };

	append(&file, head, sizeof(head));
	for (uint64_t row = 0; row < ROWS; row++)
		append(&file, &row, sizeof(row));
	for (uint32_t i = 0; i < pass.entry_count; i++) {
		append(&file, &pass.entries[i], sizeof(*pass.entries));
		append(&file, (uint32_t[]){ offset + i * ROWS * 2, 2 }, 8);
	}
	for (uint32_t i = 0; i < pass.entry_count * ROWS; i++)
		append(&file, &(uint16_t){ 1 + i % 1000 }, 2);
	input = buffer_data(&file);
	input_size = buffer_size(&file);
}

static void copy_input(void)
{
	memcpy(copy, input, input_size);
	__asm__ volatile("" ::: "memory");
}

static void read_counts(void)
{
	amd_pass_read(&pass, counts, 1, values);
}

static void read_trace_in(uint32_t parts)
{
	struct amd_trace trace;

	if (amd_trace_open(&trace, input, input_size, pass.entries, pass.entry_count) < 0)
		abort();
	for (uint32_t part = 0; part < parts; part++) {
		amd_trace_count(&trace, ROWS * part / parts, ROWS * (part + 1) / parts, counts);
		read_counts();
	}
}

static void read_trace_whole(void)
{
	read_trace_in(1);
}

static void read_trace_finely(void)
{
	read_trace_in(100);
}

static double best_us(void (*run)(void), int repeats)
{
	uint64_t best = UINT64_MAX;

	for (int round = 0; round < 20; round++) {
		uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);

		for (int i = 0; i < repeats; i++)
			run();

		uint64_t spent = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;

		best = MIN(best, spent);
	}
	return (double)best / repeats / NS_PER_US;
}

static void report(const char *what, void (*run)(void), int repeats)
{
	double ours = best_us(run, repeats), floor = best_us(copy_input, repeats);

	printf("%-42s %8.2f us, %5.1f times a copy of its %zu bytes\n", what, ours, ours / floor,
	       input_size);
}

int main(void)
{
	static const struct amd_chip chip = {
		.generation = AMD_GFX11,
		.features.perfCounters = VK_TRUE,
		.block_count = 2,
		.blocks = { { VK_GPA_PERF_BLOCK_GL2C_AMD, 0, 24, 258, 2, 4, 8 },
			    { VK_GPA_PERF_BLOCK_SQ_WGP_AMD, 0, 48, 511, 0, 8, 16 } },
	};
	static struct offer offer;
	static struct amd_bank bank;
	const uint32_t counters[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 };

	if (amd_bank_open(&bank, &chip, GPUC_SCOPE_FRAME, &offer) < 0 ||
	    amd_pass_build(&pass, &bank, counters, ARRAY_LENGTH(counters), false) < 0)
		return EXIT_FAILURE;
	counts = calloc(pass.entry_count, sizeof(*counts));
	copy = malloc((size_t)pass.entry_count * ROWS * 4);
	input = (uint8_t *)counts;
	input_size = pass.entry_count * sizeof(*counts);

	printf("%zu counters, on %u instances in all\n", ARRAY_LENGTH(counters), pass.entry_count);
	report("a cumulative sample", read_counts, 1000);
	make_trace();
	report("10 ms of stream, as one period", read_trace_whole, 5);
	report("10 ms of stream, as periods of 100 us", read_trace_finely, 5);
	return EXIT_SUCCESS;
}
