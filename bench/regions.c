/* SPDX-License-Identifier: MIT */
/* What one captured 4K pass of 8 counters costs, beside copying the same bytes. See regions.sh. */
#include "bench/measure.h"
#include "tests/regions/stub.h"

#define ROUNDS 2001
#define COUNTERS 8

enum step {
	RECORD,
	DECODE,
	SEND,
	COPY,
	STEPS
};

static double times[STEPS][ROUNDS];

static void discard(void *data, const struct regions *regions)
{
}

static void encode(void *buffer, const struct regions *regions)
{
	buffer_consume(buffer, buffer_size(buffer));
	if (message_write(buffer,
			  &(struct message){ .type = MESSAGE_REGIONS, .regions = *regions }) < 0)
		abort();
}

static void run_round(struct capture *capture, enum step step, int round)
{
	static const struct capture_render_pass pass = { .area.extent = { 3840, 2160 },
							 .subpasses = 1,
							 .layers = 1 };
	static uint32_t written[60 * 34 * COUNTERS] = { 1, 2, 3 };
	static struct buffer buffer;
	const VkRenderPassPerformanceCountersByRegionBeginInfoARM *info;
	uint64_t start = now_ns();
	struct capture_sample *sample = stub_record(capture, &pass, &info);
	uint64_t recorded = now_ns();

	memcpy((void *)(uintptr_t)info->pCounterAddresses[0], written, sizeof(written));

	uint64_t copied = now_ns();

	if (capture_decode(sample, step == SEND ? encode : discard, &buffer) != GPUC_SKIP_NONE)
		abort();
	times[step][round] = now_ns() - copied;
	times[RECORD][round] = recorded - start;
	times[COPY][round] = copied - recorded;
	capture_recycle(sample);
}

int main(void)
{
	static const char *const names[STEPS] = { "record (the program's thread)",
						  "decode (the layer's thread)",
						  "decode and encode", "floor: copy the grid" };
	struct stub_counter counters[COUNTERS];

	for (uint32_t i = 0; i < COUNTERS; i++)
		counters[i] = (struct stub_counter){ "counter", i, 1 };
	stub = (struct stub){ stub_limits(COUNTERS, (VkExtent2D){ 64, 64 }, 4, 64), "", counters,
			      COUNTERS };

	struct capture *capture = stub_open();

	stub_plan(capture, 0, COUNTERS);
	for (int round = 0; round < ROUNDS; round++) {
		run_round(capture, DECODE, round);
		run_round(capture, SEND, round);
	}
	capture_close(capture);

	printf("A 3840x2160 pass of %d counters, in us: median, and 99th percentile\n", COUNTERS);
	for (int step = 0; step < STEPS; step++)
		printf("  %-32s %7.2f %7.2f\n", names[step],
		       percentile(times[step], ROUNDS, 0.5) / NS_PER_US,
		       percentile(times[step], ROUNDS, 0.99) / NS_PER_US);
	return 0;
}
