/* SPDX-License-Identifier: MIT */
/* gpuc devices and gpuc counters. */
#include <inttypes.h>

#include "cli/base/command.h"
#include "cli/base/table.h"
#include "cli/live/connect.h"
#include "cli/live/listing.h"
#include "protocol/util.h"

static struct {
	const char *device;
	bool json, blocks;
} options;

/* One kind of list, in its two forms. */
struct form {
	const char *headings[10]; /* those that start with '>' are aligned right */
	void (*add_row)(struct table *table, const struct gpuc_list *list, size_t index,
			const struct gpuc_list *devices);
	void (*add_object)(struct writer *json, const struct gpuc_list *list, size_t index);
	const char *if_empty;
};

static void print_json(const struct form *form, const struct gpuc_list *list, size_t first,
		       size_t end)
{
	struct writer json;

	writer_open(&json, stdout, false);
	begin_array(&json, NULL);
	for (size_t i = first; i < end; i++)
		form->add_object(&json, list, i);
	end_array(&json);
	writer_close(&json);
}

static void print_list(const struct form *form, const struct gpuc_list *list, size_t first,
		       size_t end, const struct gpuc_list *devices)
{
	struct table table = { 0 };

	if (options.json)
		return print_json(form, list, first, end);
	if (first == end) {
		print_error("%s", form->if_empty);
		return;
	}
	for (const char *const *heading = form->headings; *heading; heading++) {
		bool right = **heading == '>';

		table_add_column(&table, *heading + right, right ? ALIGN_RIGHT : ALIGN_LEFT);
	}
	for (size_t i = first; i < end; i++)
		form->add_row(&table, list, i, devices);
	table_print(&table, stdout);
	table_release(&table);
}

static void add_device_row(struct table *table, const struct gpuc_list *list, size_t index,
			   const struct gpuc_list *devices)
{
	const struct gpuc_device *device = gpuc_list_get_device(list, index);

	table_add_cell(table, "%zu", index);
	table_add_cell(table, "%s", gpuc_device_get_id(device));
	table_add_cell(table, "%s", gpuc_device_get_driver(device));
	table_add_cell(table, "%s", gpuc_device_get_name(device));
}

static void add_device_object(struct writer *json, const struct gpuc_list *list, size_t index)
{
	write_device(json, gpuc_list_get_device(list, index));
}

static const struct form device_form = {
	{ ">GPU", "ID", "DRIVER", "NAME" },
	add_device_row,
	add_device_object,
	"no GPU was found; see 'gpuc doctor'",
};

static void add_counter_row(struct table *table, const struct gpuc_list *list, size_t index,
			    const struct gpuc_list *devices)
{
	const struct gpuc_counter *counter = gpuc_list_get_counter(list, index);
	uint32_t flags = gpuc_counter_get_flags(counter);

	table_add_cell(table, "%zu", device_index(devices, gpuc_counter_get_device(counter)));
	table_add_cell(table, "%s", gpuc_counter_get_name(counter));
	table_add_cell(table, "%s", gpuc_unit_name(gpuc_counter_get_unit(counter)));
	table_add_cell(table, "%s", gpuc_scope_name(gpuc_counter_get_scope(counter)));
	table_add_cell(table, "%s%s%s%s", gpuc_counter_get_description(counter),
		       flags & GPUC_COUNTER_RESTRICTED ? " [restricted]" : "",
		       flags & GPUC_COUNTER_PINS_CLOCKS ? " [pins clocks]" : "",
		       flags & GPUC_COUNTER_EXCLUSIVE ? " [exclusive]" : "");
}

static void add_counter_object(struct writer *json, const struct gpuc_list *list, size_t index)
{
	const struct gpuc_counter *counter = gpuc_list_get_counter(list, index);

	begin_object(json, NULL);
	write_text(json, "device", gpuc_counter_get_device(counter));
	write_counter_members(json, counter);
	write_text(json, "source", gpuc_counter_get_source(counter));
	write_text(json, "scope", gpuc_scope_name(gpuc_counter_get_scope(counter)));
	write_number(json, "shortestPeriodNs", gpuc_counter_get_shortest_period_ns(counter));
	if (*gpuc_counter_get_formula(counter))
		write_text(json, "formula", gpuc_counter_get_formula(counter));
	begin_array(json, "flags");
	for (uint32_t flag = 1; flag; flag <<= 1)
		if ((gpuc_counter_get_flags(counter) & flag) && gpuc_counter_flag_name(flag))
			write_text(json, NULL, gpuc_counter_flag_name(flag));
	end_array(json);
	end_object(json);
}

static const struct form counter_form = {
	{ ">GPU", "COUNTER", "UNIT", "SCOPE", "DESCRIPTION" },
	add_counter_row,
	add_counter_object,
	"no counter was found; see 'gpuc doctor'",
};

static void add_block_row(struct table *table, const struct gpuc_list *list, size_t index,
			  const struct gpuc_list *devices)
{
	const struct gpuc_block *block = gpuc_list_get_block(list, index);

	table_add_cell(table, "%zu", device_index(devices, gpuc_block_get_device(block)));
	table_add_cell(table, "%s", gpuc_block_get_name(block));
	table_add_cell(table, "%" PRIu32, gpuc_block_get_instance_count(block));
	table_add_cell(table, "%" PRIu32, gpuc_block_get_highest_event(block));
	table_add_cell(table, "%" PRIu32, gpuc_block_get_slot_count(block));
	table_add_cell(table, "%" PRIu32, gpuc_block_get_global_only_slot_count(block));
	table_add_cell(table, "%" PRIu32, gpuc_block_get_streaming_slot_count(block));
	table_add_cell(table, "%" PRIu32, gpuc_block_get_type(block));
	table_add_cell(table, "0x%" PRIx32, gpuc_block_get_flags(block));
}

static void add_block_object(struct writer *json, const struct gpuc_list *list, size_t index)
{
	const struct gpuc_block *block = gpuc_list_get_block(list, index);

	begin_object(json, NULL);
	write_text(json, "device", gpuc_block_get_device(block));
	write_text(json, "name", gpuc_block_get_name(block));
	write_number(json, "instances", gpuc_block_get_instance_count(block));
	write_number(json, "highestEvent", gpuc_block_get_highest_event(block));
	write_number(json, "slots", gpuc_block_get_slot_count(block));
	write_number(json, "globalOnlySlots", gpuc_block_get_global_only_slot_count(block));
	write_number(json, "streamingSlots", gpuc_block_get_streaming_slot_count(block));
	write_number(json, "type", gpuc_block_get_type(block));
	write_number(json, "flags", gpuc_block_get_flags(block));
	end_object(json);
}

static const struct form block_form = {
	{ ">GPU", "BLOCK", ">INSTANCES", ">HIGHEST EVENT", ">SLOTS", ">GLOBAL ONLY", ">STREAMING",
	  ">TYPE", ">FLAGS" },
	add_block_row,
	add_block_object,
	"no driver here offers blocks of hardware counters",
};

static int list_devices(char **operands)
{
	autoclient struct gpuc_client *client = connect_to_daemon();
	autolist struct gpuc_list *devices = NULL;

	if (!client)
		return EXIT_FAILURE;
	if (gpuc_client_list_devices(client, &devices) < 0)
		return print_client_error(client);

	size_t first = 0, end = gpuc_list_get_count(devices);

	if (options.device) {
		const struct gpuc_device *device = find_device(devices, options.device);

		if (!device)
			return EXIT_FAILURE;
		first = device_index(devices, gpuc_device_get_id(device));
		end = first + 1;
	}
	print_list(&device_form, devices, first, end, devices);
	return EXIT_SUCCESS;
}

static int list_counters(char **operands)
{
	autoclient struct gpuc_client *client = connect_to_daemon();
	autolist struct gpuc_list *devices = NULL, *list = NULL;

	if (!client)
		return EXIT_FAILURE;

	int r = options.blocks ? gpuc_client_list_blocks(client, options.device, &list)
			       : gpuc_client_list_counters(client, options.device, &list);

	if (r < 0 || gpuc_client_list_devices(client, &devices) < 0)
		return print_client_error(client);
	print_list(options.blocks ? &block_form : &counter_form, list, 0, gpuc_list_get_count(list),
		   devices);
	return EXIT_SUCCESS;
}

static const struct command_option device_options[] = {
	OPTION_DEVICE(&options.device),
	OPTION_JSON(&options.json),
	{ 0 },
};

const struct command devices_command = {
	.name = "devices",
	.summary = "List the GPUs",
	.options = device_options,
	.examples = "  gpuc devices\n"
		    "  gpuc devices --json | jq -r '.[].id'\n",
	.run = list_devices,
};

static const struct command_option counter_options[] = {
	OPTION_DEVICE(&options.device),
	{ "blocks", 0, NULL, "list the hardware's blocks, for raw events", parse_flag,
	  &options.blocks },
	OPTION_JSON(&options.json),
	{ 0 },
};

const struct command counters_command = {
	.name = "counters",
	.summary = "List what each GPU can measure",
	.details = "A restricted counter needs root, the gpuc group or polkit.\n",
	.options = counter_options,
	.examples = "  gpuc counters --device 0\n"
		    "  gpuc counters --blocks\n",
	.run = list_counters,
};
