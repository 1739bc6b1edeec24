/* SPDX-License-Identifier: MIT */
/*
 * Times the frames of several VkDevices that take short turns on one thread, so that all meet the
 * same core and caches. One has the layer. Prints lines for contenders.bash, each after its case.
 * The thread is timed by the wall clock, since some sandboxes count CPU time in steps of 10 ms.
 */
#include "bench/measure.h"
#include "tests/programs/workload.h"

#define FRAMES_MAX 32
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

static const struct pace {
	const char *name;
	unsigned turns, frames;
	unsigned spin_us, sleep_us; /* after each frame, long enough for an empty one to finish */
	bool has_work;
} paces[] = {
	{ "empty", 20, FRAMES_MAX, 0, 0, false },
	{ "warm", 16, 12, 250, 0, false },
	{ "cold", 16, 8, 0, 1000, false },
	{ "busy", 8, 8, 0, 0, true },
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

static void run_frame(struct gpu *gpu, const struct pace *pace, double took[MEASURE_COUNT])
{
	uint64_t begin = now_ns();

	work_record(gpu, gpu->slots->work, 0, 0);

	uint64_t recorded = now_ns();

	frame_submit(gpu, gpu->slots, gpu->slots->work);

	uint64_t submitted = now_ns(), resumed;

	if (pace->sleep_us)
		usleep(pace->sleep_us);
	while ((resumed = now_ns()) < submitted + pace->spin_us * NS_PER_US)
		continue;
	frame_wait(gpu, gpu->slots);

	uint64_t end = now_ns();

	took[RECORD] = (double)(recorded - begin) / NS_PER_US;
	took[SUBMIT] = (double)(submitted - recorded) / NS_PER_US;
	took[WAIT] = (double)(end - resumed) / NS_PER_US;
	took[THREAD] = took[RECORD] + took[SUBMIT] + took[WAIT];
	took[WALL] = (double)(end - begin) / NS_PER_US;
}

/* Gives medians, in us. The first frames, in which the GPU changes over, are left out. */
static void take_turn(struct contender *contender, const struct pace *pace,
		      double ret[MEASURE_COUNT])
{
	double took[FRAMES_MAX][MEASURE_COUNT], column[FRAMES_MAX];
	unsigned first = pace->frames / 4;

	become(contender, pace);
	for (unsigned frame = 0; frame < pace->frames; frame++)
		run_frame(&contender->gpu, pace, took[frame]);
	for (int measure = 0; measure < MEASURE_COUNT; measure++) {
		for (unsigned frame = first; frame < pace->frames; frame++)
			column[frame - first] = took[frame][measure];
		ret[measure] = percentile(column, pace->frames - first, 0.5);
	}
}

static void find_work_of_1_ms(const struct pace *pace)
{
	double took[MEASURE_COUNT];

	for (int i = 0; i < 8; i++) {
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

static void run_round(VkInstance plain, VkInstance layered, unsigned round)
{
	for (size_t i = 0; i < ARRAY_LENGTH(contenders); i++) {
		struct contender *contender = &contenders[(i + round) % ARRAY_LENGTH(contenders)];

		contender->gpu = (struct gpu){ 0 };
		become(contender, paces);
		gpu_open(&contender->gpu, contender->has_layer ? layered : plain);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(paces); i++) {
		if (paces[i].has_work && round == 0)
			find_work_of_1_ms(&paces[i]);
		compare(&paces[i], round);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(contenders); i++)
		gpu_close(&contenders[i].gpu);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_FAILURE, "usage: gpuc run -- layer-thread SECONDS");

	uint64_t deadline = now_ns() + strtoul(argv[1], NULL, 10) * NS_PER_S;

	options.width = options.height = 32;
	options.swapchains = 0;
	options.cost = true;

	VkInstance layered = instance_new();

	setenv("GPUC_DISABLE", "1", true);

	VkInstance plain = instance_new();

	for (unsigned round = 0; round < ROUNDS_MIN || now_ns() < deadline; round++)
		run_round(plain, layered, round);
	vkDestroyInstance(plain, NULL);
	vkDestroyInstance(layered, NULL);
	return EXIT_SUCCESS;
}
