/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <inttypes.h>

#include "cli/base/command.h"
#include "cli/base/memory.h"
#include "cli/base/names.h"
#include "cli/base/table.h"
#include "cli/base/units.h"
#include "cli/live/connect.h"
#include "cli/live/listing.h"
#include "cli/live/usage.h"
#include "protocol/util.h"

#define GRACE_NS (10 * NS_PER_S)

static struct {
	const char *device;
	uint64_t period_ns;
	bool json, cgroups;
} options = { .period_ns = 200 * NS_PER_MS };

static size_t count_reporting_devices(const struct gpuc_session *session)
{
	const struct gpuc_counter *counter;
	struct names devices = { 0 };

	for (size_t i = 0; (counter = gpuc_list_get_counter(gpuc_session_get_counters(session), i));
	     i++)
		names_add(&devices, gpuc_counter_get_device(counter));

	size_t count = devices.count;

	names_release(&devices);
	return count;
}

static int measure(struct gpuc_client *client, const struct gpuc_session *session,
		   struct usage_rows *rows)
{
	uint64_t deadline_ns = now_ns() + 2 * gpuc_session_get_period_ns(session) + GRACE_NS;
	size_t expected = count_reporting_devices(session);
	struct names reported = { 0 };
	const struct gpuc_event *event;
	int status = EXIT_SUCCESS;

	while (reported.count < expected && status == EXIT_SUCCESS) {
		uint64_t left_ns = deadline_ns - MIN(now_ns(), deadline_ns);
		int r = gpuc_client_next_event(client, (int)(left_ns / NS_PER_MS), &event);

		if (r < 0) {
			status = print_client_error(client);
		} else if (r == 0 || left_ns == 0) {
			status = print_error(
				"a GPU's driver does not answer; choose another with --device");
		} else if (gpuc_event_get_error(event)) {
			status = print_error("%s", gpuc_event_get_error(event));
		} else if (gpuc_event_get_duration_ns(event) > 0) {
			usage_rows_update(rows, event, deadline_ns);
			names_add(&reported, gpuc_event_get_device(event));
		}
	}
	names_release(&reported);
	return status;
}

static int add_programs(struct gpuc_client *client, const struct gpuc_device *device,
			struct usage_rows *rows)
{
	autolist struct gpuc_list *programs = NULL;
	const struct gpuc_program *program;

	if (gpuc_client_list_programs(client, &programs) < 0)
		return print_client_error(client);
	for (size_t i = 0; (program = gpuc_list_get_program(programs, i)); i++)
		if (!device || streq(gpuc_device_get_id(device), gpuc_program_get_device(program)))
			usage_rows_add_program(rows, gpuc_program_get_pid(program),
					       gpuc_program_get_process(program),
					       gpuc_program_get_device(program));
	return EXIT_SUCCESS;
}

static void write_values(struct writer *json, const struct gpuc_values *values)
{
	if (!values)
		return write_verbatim(json, "values", "{}");

	size_t size = gpuc_values_to_json(values, NULL, 0) + 1;
	autofree char *text = must(malloc(size));

	gpuc_values_to_json(values, text, size);
	write_verbatim(json, "values", text);
}

static void add_object(struct writer *json, const struct usage_row *row)
{
	begin_object(json, NULL);
	if (!options.cgroups) {
		write_number(json, "pid", row->pid);
		write_text(json, "process", row->process);
		write_boolean(json, "sendsFrames", row->sends_frames);
	}
	if (row->measured && !options.cgroups)
		write_number(json, "uid", row->uid);
	if (row->measured)
		write_text(json, "cgroup", row->cgroup);
	write_text(json, "device", row->device);
	write_values(json, kept_values_all(&row->values));
	end_object(json);
}

static void print_json(const struct usage_rows *rows)
{
	struct writer json;

	writer_open(&json, stdout, false);
	begin_array(&json, NULL);
	for (size_t i = 0; i < rows->count; i++)
		add_object(&json, &rows->items[i]);
	end_array(&json);
	writer_close(&json);
}

static void add_columns(struct table *table, struct names *names, const struct usage_rows *rows)
{
	const struct gpuc_value *value;

	table_add_column(table, "GPU", ALIGN_RIGHT);
	if (options.cgroups) {
		table_add_column(table, "CGROUP", ALIGN_LEFT);
	} else {
		table_add_column(table, "PID", ALIGN_RIGHT);
		table_add_column(table, "PROCESS", ALIGN_LEFT);
		table_add_column(table, "FRAMES", ALIGN_LEFT);
	}
	for (size_t i = 0; i < rows->count; i++)
		for (size_t j = 0; (value = kept_values_get(&rows->items[i].values, j)); j++)
			names_add(names, gpuc_value_get_name(value));
	for (size_t i = 0; i < names->count; i++)
		table_add_column(table, names->items[i], ALIGN_RIGHT);
}

static void print_table(const struct usage_rows *rows, const struct gpuc_list *devices)
{
	struct table table = { 0 };
	struct names names = { 0 };

	add_columns(&table, &names, rows);
	for (size_t i = 0; i < rows->count; i++) {
		const struct usage_row *row = &rows->items[i];
		size_t index = device_index(devices, row->device);

		/* A program may use a device that the daemon's own sources do not see. */
		if (index < gpuc_list_get_count(devices))
			table_add_cell(&table, "%zu", index);
		else
			table_add_cell(&table, "-");
		if (options.cgroups) {
			table_add_cell(&table, "%s", row->cgroup);
		} else {
			table_add_cell(&table, "%" PRIu32, row->pid);
			table_add_cell(&table, "%s", row->process);
			table_add_cell(&table, "%s", row->sends_frames ? "yes" : "no");
		}
		for (size_t j = 0; j < names.count; j++)
			table_add_cell(
				&table, "%s",
				format_value(kept_values_find(&row->values, names.items[j])).text);
	}
	table_print(&table, stdout);
	table_release(&table);
	names_release(&names);
}

static int list(struct gpuc_client *client, struct usage_rows *rows)
{
	autorequest struct gpuc_request *request =
		make_request(options.cgroups ? GPUC_STREAM_CGROUPS : GPUC_STREAM_PROCESSES,
			     options.device, NULL, 0);
	autolist struct gpuc_list *devices = NULL;
	const struct gpuc_device *device = NULL;
	struct gpuc_session *session;

	if (!request)
		return EXIT_FAILURE;
	gpuc_request_set_period_ns(request, options.period_ns);
	gpuc_request_set_latency_ns(request, 0);
	if (gpuc_client_list_devices(client, &devices) < 0)
		return print_client_error(client);
	if (options.device && !(device = find_device(devices, options.device)))
		return EXIT_FAILURE;

	/* Even if no driver reports its users, programs that send frames are known. */
	int r = gpuc_session_open(client, request, &session);

	if (r < 0 && (r != -EOPNOTSUPP || options.cgroups))
		return print_client_error(client);
	if (r == 0 && measure(client, session, rows) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	if (!options.cgroups && add_programs(client, device, rows) != EXIT_SUCCESS)
		return EXIT_FAILURE;

	if (options.json)
		print_json(rows);
	else if (rows->count > 0)
		print_table(rows, devices);
	else
		print_error(
			r == 0 ? "no process that you may see is using a GPU"
			       : "no program is under the layer, and no driver here reports its users");
	return EXIT_SUCCESS;
}

static int run(char **operands)
{
	autoclient struct gpuc_client *client = connect_to_daemon();
	struct usage_rows rows = { 0 };
	int status = client ? list(client, &rows) : EXIT_FAILURE;

	usage_rows_release(&rows);
	return status;
}

static const struct command_option known_options[] = {
	OPTION_DEVICE(&options.device),
	{ "cgroups", 0, NULL, "sum by cgroup: a service, container or app", parse_flag,
	  &options.cgroups },
	{ "period", 'p', "TIME", "how long to measure (200ms)", parse_duration,
	  &options.period_ns },
	OPTION_JSON(&options.json),
	{ 0 },
};

const struct command processes_command = {
	.name = "processes",
	.summary = "List who is using each GPU",
	.details =
		"Other users' processes need root, the gpuc group or polkit. FRAMES says whether\n"
		"'gpuc frames' can follow the process.\n",
	.options = known_options,
	.examples = "  gpuc processes\n"
		    "  gpuc processes --cgroups --json\n",
	.run = run,
};
