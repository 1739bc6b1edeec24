/* SPDX-License-Identifier: MIT */
/*
 * What the frames between two gates took, for the benchmarks. The thread is timed by the wall
 * clock, since some sandboxes count CPU time in steps of 10 ms.
 */
#include <stdio.h>

#include "bench/measure.h"
#include "tests/programs/workload.h"

#define FRAMES_MAX 4096

static double steps[STEP_COUNT][FRAMES_MAX], whole[FRAMES_MAX]; /* in us */
static unsigned frames;
static uint64_t begin_ns, begin_cpu_ns;

void cost_begin(void)
{
	frames = 0;
	begin_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	begin_ns = now_ns();
}

void cost_add_frame(const uint64_t took_ns[STEP_COUNT])
{
	unsigned frame = frames++ % FRAMES_MAX;

	whole[frame] = 0;
	for (int step = 0; step < STEP_COUNT; step++)
		whole[frame] += steps[step][frame] = (double)took_ns[step] / NS_PER_US;
}

void cost_print(void)
{
	static const char *const names[STEP_COUNT] = { "wait", "record", "submit" };
	unsigned kept = MIN(frames, FRAMES_MAX);
	double scale = 1.0 / NS_PER_US / frames, sum = 0;

	printf("wall %.3f", (double)(now_ns() - begin_ns) * scale);
	printf(" cpu %.3f", (double)(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - begin_cpu_ns) * scale);
	for (unsigned i = 0; i < kept; i++)
		sum += whole[i];
	printf(" mean %.3f median %.3f", sum / kept, percentile(whole, kept, 0.5));
	for (int step = 0; step < STEP_COUNT; step++)
		printf(" %s %.3f", names[step], percentile(steps[step], kept, 0.5));
	putchar('\n');
}
