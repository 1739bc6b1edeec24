/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "cli/base/command.h"
#include "cli/base/names.h"
#include "cli/base/table.h"
#include "cli/base/units.h"
#include "cli/live/live.h"
#include "protocol/util.h"

/* With more counters than this, each gets a row instead of a column. */
#define COLUMNS_MAX 6

static struct {
	const char *device, *output;
	char *counters;
	uint64_t count, period_ns, latency_ns;
	bool json;
} options = { .period_ns = NS_PER_S, .latency_ns = 100 * NS_PER_MS };

struct view {
	const struct gpuc_list *devices;
	struct names counters;
	struct table table;
	uint64_t start_ns;
};

static void add_columns(struct view *view)
{
	bool by_column = view->counters.count <= COLUMNS_MAX;
	int longest = 0;

	table_add_wide_column(&view->table, "TIME", ALIGN_RIGHT, 10);
	table_add_column(&view->table, "GPU", ALIGN_RIGHT);
	for (size_t i = 0; i < view->counters.count; i++) {
		longest = MAX(longest, text_width(view->counters.items[i]));
		if (by_column)
			table_add_wide_column(&view->table, view->counters.items[i], ALIGN_RIGHT,
					      VALUE_WIDTH);
	}
	if (!by_column) {
		table_add_wide_column(&view->table, "COUNTER", ALIGN_LEFT, longest);
		table_add_wide_column(&view->table, "VALUE", ALIGN_RIGHT, VALUE_WIDTH);
	}
}

static void begin_row(struct view *view, const struct gpuc_event *event)
{
	double elapsed_ns = (double)(int64_t)(gpuc_event_get_time_ns(event) - view->start_ns);

	table_add_cell(&view->table, "%.3f s", elapsed_ns / NS_PER_S);
	table_add_cell(&view->table, "%zu",
		       device_index(view->devices, gpuc_event_get_device(event)));
}

static void show_sample(const struct gpuc_event *event, void *data)
{
	const struct gpuc_values *values = gpuc_event_get_values(event);
	struct view *view = data;
	bool by_column = view->counters.count <= COLUMNS_MAX;

	if (!view->start_ns)
		view->start_ns = gpuc_event_get_time_ns(event);
	if (by_column)
		begin_row(view, event);
	for (size_t i = 0; i < view->counters.count; i++) {
		const struct gpuc_value *value = gpuc_values_find(values, view->counters.items[i]);

		if (!by_column && !value)
			continue;
		if (!by_column) {
			begin_row(view, event);
			table_add_cell(&view->table, "%s", view->counters.items[i]);
		}
		table_add_cell(&view->table, "%s", format_value(value).text);
	}
	table_print(&view->table, stdout);
}

/* A device that lacks a counter is left out, unless all do. Any other refusal is final. */
static int open_on_every_device(struct live *live, struct gpuc_request *request)
{
	for (size_t i = 0; i < gpuc_list_get_count(live->devices); i++) {
		gpuc_request_set_device(request,
					gpuc_device_get_id(gpuc_list_get_device(live->devices, i)));

		int r = live_open(live, request);

		if (r < 0 && r != -ENOENT)
			return print_client_error(live->client);
	}
	if (gpuc_list_get_count(live->devices) == 0)
		return print_error("no GPU was found; see 'gpuc doctor'");
	return live->session_count > 0 ? EXIT_SUCCESS
				       : print_lacking_counters(live->client, options.counters);
}

static void take_grant(struct view *view, const struct gpuc_session *session)
{
	const struct gpuc_list *counters = gpuc_session_get_counters(session);
	uint64_t period_ns = gpuc_session_get_period_ns(session);

	for (size_t i = 0; i < gpuc_list_get_count(counters); i++)
		names_add(&view->counters,
			  gpuc_counter_get_name(gpuc_list_get_counter(counters, i)));
	if (period_ns != options.period_ns)
		print_error("the granted period on %s is %s", gpuc_session_get_device(session),
			    format_quantity((double)period_ns, GPUC_UNIT_NANOSECONDS).text);
}

static int follow(struct live *live, struct view *view)
{
	autorequest struct gpuc_request *request = make_request(
		GPUC_STREAM_SAMPLES, options.device, options.counters, GPUC_REQUEST_INTERACTIVE);

	if (!request)
		return EXIT_FAILURE;
	gpuc_request_set_period_ns(request, options.period_ns);
	gpuc_request_set_latency_ns(request, options.latency_ns);
	if (options.device && live_open(live, request) < 0)
		return print_client_error(live->client);
	if (!options.device && open_on_every_device(live, request) != EXIT_SUCCESS)
		return EXIT_FAILURE;

	for (size_t i = 0; i < live->session_count; i++)
		take_grant(view, live->sessions[i]);
	view->devices = live->devices;
	add_columns(view);
	live->show = show_sample;
	live->data = view;
	live->limit = options.count;
	live->is_brisk = options.period_ns <= NS_PER_S / 10;
	return live_stream(live, options.output, options.json);
}

static int run(char **operands)
{
	struct view view = { 0 };
	struct live live;
	int status = live_connect(&live);

	if (status == EXIT_SUCCESS)
		status = follow(&live, &view);
	names_release(&view.counters);
	table_release(&view.table);
	return live_finish(&live, status);
}

static const struct command_option known_options[] = {
	OPTION_COUNTERS(&options.counters),
	OPTION_DEVICE(&options.device),
	{ "period", 'p', "TIME", "the time between samples (1s)", parse_duration,
	  &options.period_ns },
	{ "count", 'n', "N", "stop after N samples of each device", parse_count, &options.count },
	OPTION_LATENCY(&options.latency_ns, "100ms"),
	OPTION_OUTPUT(&options.output),
	OPTION_JSON(&options.json),
	{ 0 },
};

const struct command sample_command = {
	.name = "sample",
	.summary = "Stream device counters",
	.details =
		"Without --counters it reads the sensors. Without --device it reads every device\n"
		"that has the counters.\n",
	.options = known_options,
	.examples = "  gpuc sample --count 1\n"
		    "  gpuc sample -c gpu.power,gpu.temperature --period 100ms\n"
		    "  gpuc sample -c 'memory.*' --device 0 --json\n",
	.run = run,
};
