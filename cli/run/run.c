/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>

#include "cli/base/command.h"
#include "cli/base/print.h"
#include "cli/live/live.h"
#include "cli/live/waiting.h"
#include "cli/run/child.h"
#include "cli/run/manifest.h"
#include "cli/run/summary.h"
#include "protocol/util.h"

static struct {
	const char *device, *output;
	char *counters;
	bool ranges, no_ranges;
	struct region_options regions;
} options;

static void prepare_environment(const char *socket, uint64_t tag)
{
	autofree char *hexadecimal = text_printf("%016" PRIx64, tag);

	setenv("GPUC_ENABLE", "1", true);
	setenv("GPUC_TAG", hexadecimal, true);
	unsetenv("GPUC_DISABLE");
	manifest_make_findable();

	/* The program may change its directory, or its $XDG_RUNTIME_DIR. */
	autofree char *absolute = socket && socket[0] != '/' ? realpath(socket, NULL) : NULL;

	if (socket)
		setenv("GPUC_SOCKET", absolute ? absolute : socket, true);
}

/* A device without per-region counters is no reason not to run the program. */
static int open_with_regions(struct live *live, struct gpuc_request *request, uint32_t flags)
{
	regions_request(request, flags, &options.regions);

	int r = live_open(live, request);

	if (r != -EOPNOTSUPP || !options.regions.wants_grids)
		return r;
	print_client_error(live->client);
	gpuc_request_set_flags(request, flags);
	return live_open(live, request);
}

/* The tag picks out this program and its children, whatever their pids and namespaces. */
static int open_session(struct live *live)
{
	bool ranges = !options.no_ranges && (options.ranges || options.output);
	autorequest struct gpuc_request *request =
		make_request(GPUC_STREAM_FRAMES, options.device, options.counters, 0);
	uint64_t tag = 0;

	if (!request)
		return EXIT_FAILURE;
	while (tag == 0)
		if (getrandom(&tag, sizeof(tag), 0) < 0)
			return print_error("cannot get a random number: %s", strerror(errno));
	gpuc_request_set_tag(request, tag);
	if (open_with_regions(live, request,
			      GPUC_REQUEST_INTERACTIVE | (ranges ? GPUC_REQUEST_RANGES : 0)) < 0)
		return print_client_error(live->client);
	prepare_environment(gpuc_client_get_socket_path(live->client), tag);
	return EXIT_SUCCESS;
}

static void take_frame(const struct gpuc_event *event, void *summary)
{
	summary_add(summary, gpuc_event_get_frame(event));
}

static void explain_no_frames(const char *program)
{
	autofree char *manifest = manifest_find(NATIVE_BITS);

	if (!manifest)
		print_error("no frames: the Vulkan layer is not installed under " DATADIR
			    "; see 'gpuc doctor'");
	else
		print_error(
			"no frames: either %s gave Vulkan no work%s%s, or it hid the layer by changing XDG_DATA_DIRS or a GPUC_ variable",
			program, options.device ? " on device " : "",
			options.device ? options.device : "");
}

static void report(const struct live *live, struct summary *summary, const char *program)
{
	summary_print(summary, live->devices, gpuc_session_get_counters(live->sessions[0]), stderr);
	regions_summarise(&live->regions);
	if (live->regions.passes[GPUC_SKIP_NONE] && !options.output)
		print_error(
			"the grids were not kept; record them with -o FILE, for 'gpuc heatmap'");
	if (live->lost)
		print_error(
			"%" PRIu64
			" more frames were lost: a queue was full, or the GPU had not finished them",
			live->lost);
	if (live->gaps)
		print_error(
			"frames may be missing: gpucd left, the GPU was lost or the machine slept");
	if (summary->count == 0 && !live->lost && !live->gaps)
		explain_no_frames(program);
}

static int record(struct live *live, char **command, int *wait_status)
{
	struct summary summary = { 0 };
	int status = child_start(command, request_stop);

	if (status != EXIT_SUCCESS)
		return status;
	live->show = take_frame;
	live->data = &summary;
	live->outlives_output = true;
	recorder_start(&live->recorder, command, live->devices, live->sessions, 1);

	bool whole = live_follow(live) == EXIT_SUCCESS;

	recorder_flush(&live->recorder);
	*wait_status = child_wait();
	if (whole || summary.count > 0)
		report(live, &summary, command[0]);
	summary_release(&summary);
	return whole ? EXIT_SUCCESS : EXIT_WRAPPER_FAILED;
}

static int run(char **command)
{
	struct live live;
	int status = EXIT_WRAPPER_FAILED, wait_status = 0;

	if (live_connect(&live) == EXIT_SUCCESS && open_session(&live) == EXIT_SUCCESS &&
	    (!options.output || recorder_open(&live.recorder, options.output) == EXIT_SUCCESS))
		status = record(&live, command, &wait_status);
	status = live_finish(&live, status);

	/* The program's failure matters more than ours. */
	if (wait_status != 0)
		return child_end_alike(wait_status);
	return status == EXIT_FAILURE ? EXIT_WRAPPER_FAILED : status;
}

static const struct command_option known_options[] = {
	OPTION_COUNTERS(&options.counters),
	OPTION_DEVICE(&options.device),
	OPTION_OUTPUT(&options.output),
	{ "ranges", 0, NULL, "time each pass and labelled range (on with -o)", parse_flag,
	  &options.ranges },
	{ "no-ranges", 0, NULL, "time whole frames only, which costs less", parse_flag,
	  &options.no_ranges },
	REGION_OPTIONS(options.regions),
	{ 0 },
};

const struct command run_command = {
	.name = "run",
	.summary = "Run a program, and measure every frame",
	.operands = "[--] PROGRAM [ARGUMENT...]",
	.operands_min = 1,
	.operands_max = ANY_NUMBER,
	.wraps_program = true,
	.details =
		"Runs the program and its children under the Vulkan layer, and prints a summary on\n"
		"standard error. It exits as the program did, or with 125 if it could not measure.\n",
	.options = known_options,
	.examples = "  gpuc run -- vkcube --c 600\n"
		    "  gpuc run -c 'pipeline.*,gpu.power' -o game.jsonl -- ./game\n",
	.run = run,
};
