/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/pidfd.h>

#include "cli/base/command.h"
#include "cli/base/table.h"
#include "cli/base/units.h"
#include "cli/live/live.h"
#include "protocol/util.h"

/* A program looks for a daemon once a second, and this one may be new. */
#define ARRIVAL_TIMEOUT_NS (1500 * NS_PER_MS)
#define ARRIVAL_PAUSE_NS (50 * NS_PER_MS)

static struct {
	const char *device, *output;
	char *counters;
	uint64_t count, latency_ns;
	uint32_t pid;
	bool json, ranges;
	struct region_options regions;
} options;

static void add_columns(struct table *table, const struct gpuc_list *counters)
{
	table_add_wide_column(table, "PID", ALIGN_RIGHT, 7);
	table_add_wide_column(table, "PROCESS", ALIGN_LEFT, options.ranges ? 28 : 15);
	table_add_wide_column(table, "FRAME", ALIGN_RIGHT, 7);
	table_add_wide_column(table, "GPU TIME", ALIGN_RIGHT, 11);
	table_add_wide_column(table, "CPU TIME", ALIGN_RIGHT, 11);
	table_add_column(table, "VIEWS", ALIGN_RIGHT);
	table_add_column(table, "UI", ALIGN_RIGHT);
	for (size_t i = 0; i < gpuc_list_get_count(counters); i++)
		table_add_wide_column(table,
				      gpuc_counter_get_name(gpuc_list_get_counter(counters, i)),
				      ALIGN_RIGHT, VALUE_WIDTH);
}

static void add_range(struct table *table, const struct gpuc_range *range)
{
	int indent = 2 + 2 * (int)MIN(gpuc_range_get_depth(range), 8);
	bool pass = gpuc_range_get_kind(range) == GPUC_RANGE_PASS;

	table_add_cell(table, "%s", "");
	table_add_cell(table, "%*s%s", indent, "", gpuc_range_get_label(range));
	table_add_cell(table, "%s", pass ? "pass" : "label");
	table_add_cell(table, "%s", format_ms(gpuc_range_get_time_ms(range)).text);
	table_end_row(table);
}

static void show_frame(const struct gpuc_event *event, void *data)
{
	const struct gpuc_frame *frame = gpuc_event_get_frame(event);
	const struct gpuc_values *values = gpuc_frame_get_values(frame);
	enum gpuc_status status = gpuc_frame_get_time_status(frame);
	struct table *table = data;

	table_add_cell(table, "%" PRIu32, gpuc_frame_get_pid(frame));
	table_add_cell(table, "%s", gpuc_frame_get_process(frame));
	table_add_cell(table, "%" PRIu64, gpuc_frame_get_index(frame));
	if (status > GPUC_STATUS_ESTIMATED)
		table_add_cell(table, "%s", gpuc_status_name(status));
	else
		table_add_cell(table, "%s%s", status == GPUC_STATUS_ESTIMATED ? "~" : "",
			       format_ms(gpuc_frame_get_time_ms(frame)).text);
	table_add_cell(table, "%s", format_ms(gpuc_frame_get_cpu_time_ms(frame)).text);
	table_add_cell(table, "%" PRIu32, gpuc_frame_get_rendered_view_count(frame));
	table_add_cell(table, "%" PRIu32, gpuc_frame_get_ui_view_count(frame));
	for (size_t i = 0; i < gpuc_values_get_count(values); i++)
		table_add_cell(table, "%s", format_value(gpuc_values_get(values, i)).text);
	for (size_t i = 0; i < gpuc_frame_get_range_count(frame); i++)
		add_range(table, gpuc_frame_get_range(frame, i));
	table_print(table, stdout);
}

/* Whether the daemon knows a program with this pid, or any program for 0. */
static bool is_known(struct gpuc_client *client, uint32_t pid)
{
	autolist struct gpuc_list *programs = NULL;

	if (gpuc_client_list_programs(client, &programs) < 0)
		return false;
	for (size_t i = 0; i < gpuc_list_get_count(programs); i++)
		if (!pid || gpuc_program_get_pid(gpuc_list_get_program(programs, i)) == pid)
			return true;
	return false;
}

/* Such a process may just not have made its Vulkan device yet. */
static bool has_layer_enabled(uint32_t pid)
{
	autofree char *path = text_printf("/proc/%" PRIu32 "/environ", pid), *entry = NULL;
	FILE *file = fopen(path, "re");
	bool enabled = false, disabled = false;
	size_t size = 0;

	if (!file)
		return false;
	while (getdelim(&entry, &size, '\0', file) > 0) {
		enabled |= streq(entry, "GPUC_ENABLE=1");
		disabled |= has_prefix(entry, "GPUC_DISABLE=");
	}
	fclose(file);
	return enabled && !disabled;
}

static int check_process(struct gpuc_client *client, uint32_t pid)
{
	uint64_t deadline_ns = now_ns() + ARRIVAL_TIMEOUT_NS;

	while (!is_known(client, pid) && !has_layer_enabled(pid)) {
		if (kill((pid_t)pid, 0) < 0 && errno == ESRCH)
			return print_error("there is no process %" PRIu32, pid);
		if (now_ns() >= deadline_ns)
			return print_error(
				"process %" PRIu32
				" is not under the layer; start it with GPUC_ENABLE=1 in its environment, or through 'gpuc run'",
				pid);
		sleep_until(now_ns() + ARRIVAL_PAUSE_NS);
	}
	return EXIT_SUCCESS;
}

static int follow(struct live *live, struct table *table)
{
	autorequest struct gpuc_request *request =
		make_request(GPUC_STREAM_FRAMES, options.device, options.counters, 0);
	autoclose int process_fd = options.pid ? pidfd_open((pid_t)options.pid, 0) : -1;

	if (!request)
		return EXIT_FAILURE;
	regions_request(request,
			GPUC_REQUEST_INTERACTIVE | (options.ranges ? GPUC_REQUEST_RANGES : 0),
			&options.regions);
	gpuc_request_set_pid(request, options.pid);
	if (options.latency_ns)
		gpuc_request_set_latency_ns(request, options.latency_ns);
	if (live_open(live, request) < 0)
		return print_client_error(live->client);
	if (options.pid && check_process(live->client, options.pid) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	if (!options.pid && isatty(STDERR_FILENO) && !is_known(live->client, 0))
		print_error("waiting for a program that was started with GPUC_ENABLE=1");

	add_columns(table, gpuc_session_get_counters(live->sessions[0]));
	live->show = show_frame;
	live->data = table;
	live->limit = options.count;
	live->until_fd = process_fd;
	return live_stream(live, options.output, options.json);
}

static int run(char **operands)
{
	struct table table = { 0 };
	struct live live;
	int status = live_connect(&live);

	if (status == EXIT_SUCCESS)
		status = follow(&live, &table);
	table_release(&table);
	return live_finish(&live, status);
}

static const struct command_option known_options[] = {
	{ "pid", 'p', "PID", "only this process, until it exits", parse_pid, &options.pid },
	OPTION_COUNTERS(&options.counters),
	OPTION_DEVICE(&options.device),
	{ "count", 'n', "N", "stop after N frames", parse_count, &options.count },
	{ "ranges", 0, NULL, "time each pass and labelled range", parse_flag, &options.ranges },
	REGION_OPTIONS(options.regions),
	OPTION_LATENCY(&options.latency_ns, "50ms"),
	OPTION_OUTPUT(&options.output),
	OPTION_JSON(&options.json),
	{ 0 },
};

const struct command frames_command = {
	.name = "frames",
	.summary = "Stream the frames of running programs",
	.details =
		"A program sends frames if it was started with GPUC_ENABLE=1, or marks them itself.\n",
	.options = known_options,
	.examples = "  GPUC_ENABLE=1 vkcube &\n"
		    "  gpuc frames --pid $! --count 10\n"
		    "  gpuc frames -c gpu.power --json | jq .timeMs\n",
	.run = run,
};
