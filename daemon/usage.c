/* SPDX-License-Identifier: MIT */
#include "daemon/usage.h"
#include "daemon/device.h"
#include "daemon/session.h"
#include "daemon/tap.h"

struct row {
	const struct usage_process *process;
	const struct usage_value *values;
	uint32_t value_count;
};

struct table {
	struct usage_process *processes;
	struct usage_value *values;
	uint32_t process_count, value_count;
	uint32_t row_start; /* the first value of the last row */
};

static size_t find_visible_rows(const struct session *session, const struct usage *usage,
				struct row *rows)
{
	size_t count = 0;

	for (uint32_t i = 0, value = 0; i < usage->process_count; i++) {
		const struct usage_process *process = &usage->processes[i];
		uint32_t first = value;

		while (value < usage->value_count && usage->values[value].process == i)
			value++;
		if (value > first && session_may_see(session, process->uid, (pid_t)process->pid))
			rows[count++] =
				(struct row){ process, &usage->values[first], value - first };
	}
	return count;
}

static int compare_cgroups(const void *a, const void *b)
{
	return strcmp(((const struct row *)a)->process->cgroup,
		      ((const struct row *)b)->process->cgroup);
}

static void start_row(struct table *table, const struct usage_process *process, bool of_cgroup)
{
	struct usage_process *row = &table->processes[table->process_count++];

	*row = *process;
	if (of_cgroup) {
		row->pid = 0;
		memset(row->name, 0, sizeof(row->name));
	}
	table->row_start = table->value_count;
}

static void add_value(struct table *table, const struct usage_value *value)
{
	for (uint32_t i = table->row_start; i < table->value_count; i++)
		if (streq(table->values[i].name, value->name))
			return value_add_use(&table->values[i].value, &value->value);

	table->values[table->value_count] = *value;
	table->values[table->value_count++].process = table->process_count - 1;
}

static void send_table(struct session *session, const struct usage *usage)
{
	bool by_cgroup = session->kind == GPUC_STREAM_CGROUPS;
	autofree struct row *rows = calloc(usage->process_count + 1, sizeof(*rows));
	autofree struct usage_process *processes =
		calloc(usage->process_count + 1, sizeof(*processes));
	autofree struct usage_value *values = calloc(usage->value_count + 1, sizeof(*values));
	struct table table = { .processes = processes, .values = values };

	if (!rows || !processes || !values)
		return session_lose(session, 1);

	size_t count = find_visible_rows(session, usage, rows);

	if (by_cgroup)
		qsort(rows, count, sizeof(*rows), compare_cgroups);
	for (size_t i = 0; i < count; i++) {
		if (i == 0 || !by_cgroup || compare_cgroups(&rows[i - 1], &rows[i]) != 0)
			start_row(&table, rows[i].process, by_cgroup);
		for (uint32_t j = 0; j < rows[i].value_count; j++)
			add_value(&table, &rows[i].values[j]);
	}

	struct message message = { .type = MESSAGE_USAGE, .usage = *usage };

	message.usage.processes = processes;
	message.usage.process_count = table.process_count;
	message.usage.values = values;
	message.usage.value_count = table.value_count;
	session_stream(session, &message, 0);
}

void usage_receive(struct feed *feed, const struct usage *usage)
{
	struct usage named = *usage;

	named.device = feed->device->id;
	feed->heard_ns = now_ns();
	list_for_each(struct tap, tap, &feed->device->taps, device_link) {
		struct session *session = tap->session;

		if (session_reads_usage(session) && session->state == SESSION_STREAMING &&
		    session->period_ns == usage->period_ns)
			send_table(session, &named);
	}
}
