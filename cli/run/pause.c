/* SPDX-License-Identifier: MIT */
#include "cli/base/command.h"
#include "cli/base/print.h"
#include "cli/live/live.h"
#include "cli/live/waiting.h"
#include "cli/run/child.h"
#include "protocol/util.h"

static const char *device;

static int open_session(struct live *live)
{
	autorequest struct gpuc_request *request = make_request(GPUC_STREAM_PAUSE, device, NULL, 0);

	if (!request)
		return EXIT_FAILURE;
	return live_open(live, request) < 0 ? print_client_error(live->client) : EXIT_SUCCESS;
}

static int run_paused(struct live *live, char **command, int *wait_status)
{
	int status = child_start(command, request_stop);

	if (status != EXIT_SUCCESS)
		return status;
	/* Following the session is what renews it if the daemon restarts. */
	live->outlives_output = true;
	status = live_follow(live) == EXIT_SUCCESS ? EXIT_SUCCESS : EXIT_WRAPPER_FAILED;
	*wait_status = child_wait();
	if (live->gaps)
		print_error("gpucd left meanwhile, so the counters may not have stayed free");
	return status;
}

static int run(char **command)
{
	struct live live;
	int status = EXIT_WRAPPER_FAILED, wait_status = 0;

	if (live_connect(&live) == EXIT_SUCCESS && open_session(&live) == EXIT_SUCCESS)
		status = run_paused(&live, command, &wait_status);
	status = live_finish(&live, status);
	return wait_status != 0 ? child_end_alike(wait_status) : status;
}

const struct command pause_command = {
	.name = "pause",
	.summary = "Lend the hardware counters to another profiler",
	.operands = "[--] COMMAND [ARGUMENT...]",
	.operands_min = 1,
	.operands_max = ANY_NUMBER,
	.wraps_program = true,
	.details =
		"Starts the command once gpucd has let go of the counter bank and the clock mode, and\n"
		"keeps them free until it ends. Sensors and frame times carry on. It exits as the\n"
		"command did, or with 125 if it could not pause.\n",
	.options = (const struct command_option[]){ OPTION_DEVICE(&device), { 0 } },
	.examples = "  gpuc pause -- renderdoccmd capture ./game\n",
	.run = run,
};
