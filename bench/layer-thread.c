/* SPDX-License-Identifier: MIT */
/*
 * Times the frames of several VkDevices that take short turns on one thread, so that all meet the
 * same core and caches. One has the layer. Prints lines for contenders.bash, each after its case.
 * The thread is timed by the wall clock, since some sandboxes count CPU time in steps of 10 ms.
 */
#include "bench/measure.h"
#include "tests/programs/workload.h"

#define FRAMES_MAX 12
#define ROUNDS_MIN 3
#define ITERATIONS_MAX 8192

enum measure {
	WAIT,
	RECORD,
	SUBMIT,
	THREAD, /* those three */
	WALL,
	MEASURE_COUNT,
};

static struct contender {
	const char *name;
	bool has_layer, has_stamps, reads, signals;
	struct gpu gpu;
} contenders[] = {
	{ .name = "none" },
	{ .name = "control" },
	{ .name = "unread", .has_stamps = true },
	{ .name = "signalled", .has_stamps = true, .signals = true },
	{ .name = "floor", .has_stamps = true, .reads = true },
	{ .name = "recording", .has_layer = true },
};

/* Turns are as short as can be, since the speed of a shared host moves within milliseconds. */
static const struct pace {
	const char *name;
	unsigned turns, frames;
	unsigned warm_up; /* frames of each turn that are left out, while GPU and caches change over
			   */
	unsigned spin_us, sleep_us; /* after each frame, long enough for an empty one to finish */
	bool has_work, overlaps;
} paces[] = {
	{ "empty", 24, FRAMES_MAX, 4, .has_work = false },
	{ "warm", 24, 5, 2, .spin_us = 250 },
	{ "cold", 40, 5, 3, .sleep_us = 1000 },
	{ "waited", 24, 3, 2, .has_work = true },
	{ "overlapped", 18, 5, 2, .has_work = true, .overlaps = true },
};

static double work = 64; /* iterations of the fragment shader in a busy frame */

static void become(const struct contender *contender, const struct pace *pace)
{
	options.self_time = contender->has_stamps ? TIME_AROUND : TIME_NOT;
	options.unread = !contender->reads;
	options.signal = contender->signals;
	options.draws = pace->has_work ? (unsigned)(work / ITERATIONS_MAX) + 1 : 0;
	options.iterations = pace->has_work ? (unsigned)(work / options.draws) : 0;
}

static void run_frame(struct gpu *gpu, const struct pace *pace, unsigned frame,
		      double took[MEASURE_COUNT])
{
	struct slot *slot = &gpu->slots[pace->overlaps ? frame % 2 : 0];
	struct slot *awaited = &gpu->slots[pace->overlaps ? (frame + 1) % 2 : 0];
	uint64_t begin = now_ns();

	work_record(gpu, slot->work, 0, 0);

	uint64_t recorded = now_ns();

	frame_submit(gpu, slot, slot->work);

	uint64_t submitted = now_ns(), resumed;

	if (pace->sleep_us)
		usleep(pace->sleep_us);
	while ((resumed = now_ns()) < submitted + pace->spin_us * NS_PER_US)
		continue;
	frame_wait(gpu, awaited);

	uint64_t end = now_ns();

	took[RECORD] = (double)(recorded - begin) / NS_PER_US;
	took[SUBMIT] = (double)(submitted - recorded) / NS_PER_US;
	took[WAIT] = (double)(end - resumed) / NS_PER_US;
	took[THREAD] = took[RECORD] + took[SUBMIT] + took[WAIT];
	took[WALL] = (double)(end - begin) / NS_PER_US;
}

/* Gives medians, in us. */
static void take_turn(struct contender *contender, const struct pace *pace,
		      double ret[MEASURE_COUNT])
{
	double took[FRAMES_MAX][MEASURE_COUNT], column[FRAMES_MAX];
	unsigned first = pace->warm_up;

	become(contender, pace);
	for (unsigned frame = 0; frame < pace->frames; frame++)
		run_frame(&contender->gpu, pace, frame, took[frame]);
	for (unsigned i = 0; i < options.in_flight; i++)
		frame_wait(&contender->gpu, &contender->gpu.slots[i]);
	for (int measure = 0; measure < MEASURE_COUNT; measure++) {
		for (unsigned frame = first; frame < pace->frames; frame++)
			column[frame - first] = took[frame][measure];
		ret[measure] = percentile(column, pace->frames - first, 0.5);
	}
}

static void find_work_of_1_ms(const struct pace *pace)
{
	double took[MEASURE_COUNT];

	for (int i = 0; i < 16; i++) {
		take_turn(contenders, pace, took);
		work = MIN(work * 1000 / took[WALL], 1e8);
	}
}

/* Turn 0 only warms up. */
static void compare(const struct pace *pace, unsigned round)
{
	double took[MEASURE_COUNT];

	for (unsigned turn = 0; turn <= pace->turns; turn++) {
		for (size_t i = 0; i < ARRAY_LENGTH(contenders); i++) {
			size_t place = turn % 2 ? i : ARRAY_LENGTH(contenders) - 1 - i;
			struct contender *contender =
				&contenders[(place + turn / 2) % ARRAY_LENGTH(contenders)];

			take_turn(contender, pace, took);
			printf("%s %u %u %s wait %.3f record %.3f submit %.3f thread %.3f wall %.3f\n",
			       pace->name, round, turn, contender->name, took[WAIT], took[RECORD],
			       took[SUBMIT], took[THREAD], took[WALL]);
		}
	}
}

static void run_rounds(uint64_t deadline_ns)
{
	find_work_of_1_ms(&paces[ARRAY_LENGTH(paces) - 1]);
	for (unsigned round = 0; round < ROUNDS_MIN || now_ns() < deadline_ns; round++)
		for (size_t i = 0; i < ARRAY_LENGTH(paces); i++)
			compare(&paces[i], round);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: gpuc run -- layer-thread SECONDS");

	uint64_t deadline = now_ns() + strtoul(argv[1], NULL, 10) * NS_PER_S;

	options.width = options.height = 32;
	options.swapchains = 0;
	options.in_flight = 2;
	options.cost = true;

	VkInstance layered = instance_new();

	setenv("GPUC_DISABLE", "1", true);

	VkInstance plain = instance_new();

	for (size_t i = 0; i < ARRAY_LENGTH(contenders); i++) {
		become(&contenders[i], paces);
		gpu_open(&contenders[i].gpu, contenders[i].has_layer ? layered : plain);
	}
	run_rounds(deadline);
	for (size_t i = 0; i < ARRAY_LENGTH(contenders); i++)
		gpu_close(&contenders[i].gpu);
	vkDestroyInstance(plain, NULL);
	vkDestroyInstance(layered, NULL);
	return EXIT_SUCCESS;
}
