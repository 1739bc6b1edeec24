/* SPDX-License-Identifier: MIT */
#include "cli/live/usage.h"
#include "cli/base/memory.h"
#include "protocol/util.h"

void kept_values_set(struct kept_values *kept, const struct gpuc_values *values)
{
	const struct gpuc_value *value;
	int r = kept->owner ? 0 : gpuc_frame_new(&kept->owner);

	for (size_t i = 0; r == 0 && (value = gpuc_values_get(values, i)); i++)
		r = gpuc_frame_set_value(
			kept->owner, gpuc_value_get_name(value), gpuc_value_get_number(value),
			gpuc_value_get_unit(value), gpuc_value_get_status(value),
			gpuc_value_get_coverage(value), gpuc_value_get_flags(value));
	if (r < 0)
		out_of_memory();
}

void kept_values_clear(struct kept_values *kept)
{
	gpuc_frame_free(kept->owner);
	kept->owner = NULL;
}

const struct gpuc_values *kept_values_all(const struct kept_values *kept)
{
	return kept->owner ? gpuc_frame_get_values(kept->owner) : NULL;
}

const struct gpuc_value *kept_values_get(const struct kept_values *kept, size_t index)
{
	return kept->owner ? gpuc_values_get(kept_values_all(kept), index) : NULL;
}

const struct gpuc_value *kept_values_find(const struct kept_values *kept, const char *name)
{
	return kept->owner ? gpuc_values_find(kept_values_all(kept), name) : NULL;
}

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
	return row;
}

static void release_row(struct usage_row *row)
{
	free(row->process);
	free(row->cgroup);
	free(row->device);
	kept_values_clear(&row->values);
}

static void remove_rows(struct usage_rows *rows, const char *device, uint64_t expired_by)
{
	size_t kept = 0;

	for (size_t i = 0; i < rows->count; i++) {
		struct usage_row *row = &rows->items[i];

		if (streq(row->device, device) || row->expiry_ns < expired_by)
			release_row(row);
		else
			rows->items[kept++] = *row;
	}
	rows->count = kept;
}

void usage_rows_update(struct usage_rows *rows, const struct gpuc_event *event, uint64_t expiry_ns)
{
	const char *device = gpuc_event_get_device(event);
	const struct gpuc_usage *usage;

	remove_rows(rows, device, 0);
	for (size_t i = 0; (usage = gpuc_event_get_usage(event, i)); i++) {
		struct usage_row *row =
			add_row(rows, gpuc_usage_get_pid(usage), gpuc_usage_get_process(usage),
				gpuc_usage_get_cgroup(usage), device);

		row->uid = gpuc_usage_get_uid(usage);
		row->measured = true;
		row->expiry_ns = expiry_ns;
		kept_values_set(&row->values, gpuc_usage_get_values(usage));
	}
}

void usage_rows_expire(struct usage_rows *rows, uint64_t now)
{
	remove_rows(rows, "", now);
}

void usage_rows_add_program(struct usage_rows *rows, uint32_t pid, const char *process,
			    const char *device)
{
	struct usage_row *row = NULL;

	for (size_t i = 0; i < rows->count && !row; i++)
		if (rows->items[i].pid == pid && streq(rows->items[i].device, device))
			row = &rows->items[i];
	if (!row)
		row = add_row(rows, pid, process, "", device);
	row->sends_frames = true;
}

void usage_rows_release(struct usage_rows *rows)
{
	for (size_t i = 0; i < rows->count; i++)
		release_row(&rows->items[i]);
	free(rows->items);
	*rows = (struct usage_rows){ 0 };
}
