/* SPDX-License-Identifier: MIT */
#include <getopt.h>
#include <limits.h>
#include <stdio.h>

#include "tests/programs/workload.h"

struct options options = { .frames = 10,
			   .in_flight = 1,
			   .threads = 1,
			   .devices = 1,
			   .queues = 1,
			   .submits = 1,
			   .passes = 1,
			   .subpasses = 1,
			   .draws = 1,
			   .width = 64,
			   .height = 64,
			   .layers = 1,
			   .heavy_factor = 10,
			   .slow_pass = UINT_MAX,
			   .swapchains = 1 };

#define FLAG(name, member, help)                                                                   \
	{                                                                                          \
		name, NULL, &options.member, 0, 1, help                                            \
	}
#define NUMBER(name, member, least, most, help)                                                    \
	{                                                                                          \
		name, "N", &options.member, least, most, help                                      \
	}
#define CHOICE(name, member, choices, help)                                                        \
	{                                                                                          \
		name, choices, &options.member, 0, 0, help                                         \
	}

static const struct setting {
	const char *name, *argument;
	unsigned *value, least, most;
	const char *help;
} settings[] = {
	NUMBER("frames", frames, 0, UINT_MAX, "frames on each device; 0 for no end (10)"),
	NUMBER("in-flight", in_flight, 1, IN_FLIGHT_MAX, "frames on the GPU at once (1)"),
	NUMBER("devices", devices, 1, DEVICES_MAX, "VkDevices, which take turns (1)"),
	NUMBER("queues", queues, 1, QUEUES_MAX, "queues that share a frame's submits (1)"),
	NUMBER("family", family, 0, 16, "their queue family (0)"),
	NUMBER("threads", threads, 1, THREADS_MAX, "threads that share the recording (1)"),
	NUMBER("submits", submits, 1, SUBMITS_MAX,
	       "submit calls a frame, a command buffer each (1)"),
	NUMBER("passes", passes, 0, 10000, "render passes a submit; each clears the target (1)"),
	NUMBER("subpasses", subpasses, 1, 4, "subpasses a pass (1)"),
	NUMBER("draws", draws, 0, UINT_MAX, "triangles a subpass; each covers the target (1)"),
	NUMBER("dispatches", dispatches, 0, UINT_MAX, "a submit, of 64 invocations each (0)"),
	NUMBER("copy", copy, 0, UINT_MAX, "bytes that each submit copies between buffers (0)"),
	NUMBER("width", width, 1, 16384, "of the target (64)"),
	NUMBER("height", height, 1, 16384, "of the target (64)"),
	NUMBER("layers", layers, 1, 6, "of the target (1)"),
	NUMBER("corner", corner, 0, 16384, "scissor the draws to N by N pixels at the top left"),
	NUMBER("iterations", iterations, 0, 65535, "of a loop in the fragment shader (0)"),
	FLAG("depth", depth, "give passes a depth attachment"),
	FLAG("multiview", multiview, "draw each of --layers as a view"),
	NUMBER("heavy-every", heavy_every, 0, UINT_MAX, "frames N-1, 2N-1... are heavy"),
	NUMBER("heavy-factor", heavy_factor, 1, 10000,
	       "times the draws and copies when heavy (10)"),
	NUMBER("slow-pass", slow_pass, 0, UINT_MAX, "this pass of each frame, from 0, is heavy"),
	FLAG("labels", labels, "label each submit's passes 'Main view', and each of them 'step N'"),
	FLAG("ui", ui, "end the frame with one triangle over the picture, labelled 'HUD'"),
	FLAG("dynamic", dynamic, "dynamic rendering in place of render pass objects"),
	FLAG("suspend", suspend, "resume each submit's last pass in a second command buffer"),
	FLAG("secondaries", secondaries, "draw in secondary command buffers"),
	FLAG("prerecorded", prerecorded, "record once, in place of one-time-submit buffers"),
	FLAG("simultaneous", simultaneous, "record once, and share it among the frames in flight"),
	FLAG("repeat", repeat, "as --simultaneous, with the buffer twice in its batch"),
	CHOICE("delimiter", delimiter, "submit|present|boundary", "present needs an X server"),
	NUMBER("swapchains", swapchains, 1, SWAPCHAINS_MAX, "windows, presented one by one (1)"),
	FLAG("one-present", one_present, "present all windows in one call"),
	FLAG("submit2", submit2, "use vkQueueSubmit2"),
	NUMBER("wait-ms", wait_ms, 0, 60000, "hold each frame back this long with a semaphore"),
	FLAG("hold", hold, "as --simultaneous, and let no frame run until all are submitted"),
	FLAG("signal", signal, "signal a timeline semaphore in each submit"),
	NUMBER("sleep-ms", sleep_ms, 0, 60000, "sleep after each frame"),
	NUMBER("cpu-us", cpu_us, 0, 1000000, "keep the CPU busy in each frame"),
	NUMBER("gate", gate, 0, UINT_MAX,
	       "before every N frames, print 'at FRAME' and read a line"),
	FLAG("fork", fork, "after the first frame, fork a child that calls exit()"),
	FLAG("fork-first", fork_first, "make the instance, and leave the rest to a child"),
	CHOICE("close-files", close_files, "no|files|sockets",
	       "at the second gate, closefrom(3) and open these; fail if they are touched"),
	CHOICE("end", ending, "destroy|exit|exit-early|handler|_exit|kill|idle",
	       "all but exit-early wait for the GPU, handler at exit(); idle prints 'idle'"),
	CHOICE("self-time", self_time, "no|inside|around",
	       "print each frame's GPU time as JSON, from stamps in or around its buffers"),
	FLAG("unread", unread, "write those stamps, but never read them"),
	FLAG("time-passes", time_passes, "write two more, around the passes of each submit"),
	FLAG("own-statistics", own_statistics, "run a pipeline statistics query of its own"),
	FLAG("cost", cost, "before each gate, print what start-up or a frame took, in us"),
	FLAG("compare", compare,
	     "give only the first device the layer, and print what each frame took"),
	FLAG("vulkan-1.0", vulkan_1_0, "ask for no later version and no feature"),
	FLAG("unknown-structures", unknown_structures, "chain structures that no header knows"),
};

static void print_help(void)
{
	puts("Usage: workload [OPTION]...\n"
	     "Draws frames offscreen, with the first Vulkan device. Defaults are in brackets.\n");
	for (size_t i = 0; i < ARRAY_LENGTH(settings); i++)
		printf("  --%s %s\n      %s\n", settings[i].name,
		       settings[i].argument ? settings[i].argument : "", settings[i].help);
}

static unsigned parse_choice(const char *choices, const char *text)
{
	for (unsigned index = 0; *choices; index++) {
		size_t length = strcspn(choices, "|");

		if (length == strlen(text) && has_prefix(choices, text))
			return index;
		choices += length + (choices[length] == '|');
	}
	die("unknown choice: see --help");
}

static unsigned parse_value(const struct setting *setting, const char *text)
{
	char *end;

	if (!setting->argument)
		return 1;
	if (!setting->most)
		return parse_choice(setting->argument, text);

	unsigned long long number = strtoull(text, &end, 10);

	if (end == text || *end || number < setting->least || number > setting->most)
		die("a number is out of range: see --help");
	return (unsigned)number;
}

void options_parse(int argc, char **argv)
{
	struct option known[ARRAY_LENGTH(settings) + 2] = { { "help", no_argument, NULL, 'h' } };
	int index, found;

	for (size_t i = 0; i < ARRAY_LENGTH(settings); i++)
		known[i + 1] = (struct option){ .name = settings[i].name,
						.has_arg = settings[i].argument != NULL };
	while ((found = getopt_long(argc, argv, "", known, &index)) == 0)
		*settings[index - 1].value = parse_value(&settings[index - 1], optarg);
	if (found == 'h') {
		print_help();
		exit(EXIT_SUCCESS);
	}
	if (found != -1 || optind < argc)
		die("see --help");
	if (options.cost && !options.gate)
		die("--cost needs --gate");

	options.simultaneous |= options.repeat | options.hold;
	options.prerecorded |= options.simultaneous;
	options.dynamic |= options.suspend;
	if (options.dynamic)
		options.subpasses = 1;
	if (options.delimiter != BY_PRESENT)
		options.swapchains = 0;
	options.queues = MIN(options.queues, options.submits);
}
