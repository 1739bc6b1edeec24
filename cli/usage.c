/* SPDX-License-Identifier: MIT */
#include "cli/usage.h"
#include "cli/print.h"
#include "protocol/util.h"

static struct usage_row *add_row(struct usage_rows *rows, uint32_t pid, const char *process,
				 const char *cgroup, const char *device)
{
	rows->items = must(reallocarray(rows->items, rows->count + 1, sizeof(*rows->items)));

	struct usage_row *row = &rows->items[rows->count++];

	*row = (struct usage_row){
		.pid = pid,
		.process = must(strdup(process)),
		.cgroup = must(strdup(cgroup)),
		.device = must(strdup(device)),
	};
	gpuc_frame_new(&row->holder);
	must(row->holder);
	return row;
}

static void release_row(struct usage_row *row)
{
	free(row->process);
	free(row->cgroup);
	free(row->device);
	gpuc_frame_free(row->holder);
}

static void add_usage(struct usage_rows *rows, const struct gpuc_usage *usage, const char *device)
{
	struct usage_row *row =
		add_row(rows, gpuc_usage_get_pid(usage), gpuc_usage_get_process(usage),
			gpuc_usage_get_cgroup(usage), device);
	const struct gpuc_value *value;

	row->uid = gpuc_usage_get_uid(usage);
	row->measured = true;
	for (size_t i = 0; (value = gpuc_values_get(gpuc_usage_get_values(usage), i)); i++)
		if (gpuc_frame_set_value(
			    row->holder, gpuc_value_get_name(value), gpuc_value_get_number(value),
			    gpuc_value_get_unit(value), gpuc_value_get_status(value),
			    gpuc_value_get_coverage(value), gpuc_value_get_flags(value)) < 0)
			must(NULL);
}

void usage_rows_update(struct usage_rows *rows, const struct gpuc_event *event)
{
	const char *device = gpuc_event_get_device(event);
	size_t kept = 0;

	for (size_t i = 0; i < rows->count; i++) {
		if (streq(rows->items[i].device, device))
			release_row(&rows->items[i]);
		else
			rows->items[kept++] = rows->items[i];
	}
	rows->count = kept;
	for (size_t i = 0; i < gpuc_event_get_usage_count(event); i++)
		add_usage(rows, gpuc_event_get_usage(event, i), device);
}

struct usage_row *usage_rows_add_program(struct usage_rows *rows, uint32_t pid, const char *process,
					 const char *device)
{
	struct usage_row *row = NULL;

	for (size_t i = 0; i < rows->count && !row; i++)
		if (rows->items[i].pid == pid && streq(rows->items[i].device, device))
			row = &rows->items[i];
	if (!row)
		row = add_row(rows, pid, process, "", device);
	row->sends_frames = true;
	return row;
}

void usage_rows_release(struct usage_rows *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		release_row(&rows->items[i]);
	free(rows->items);
	*rows = (struct usage_rows){ 0 };
}
