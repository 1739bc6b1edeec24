/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>

#include "cli/base/memory.h"
#include "cli/base/statistics.h"
#include "cli/base/table.h"
#include "cli/base/units.h"
#include "cli/live/connect.h"
#include "cli/run/summary.h"
#include "protocol/util.h"

struct summary_entry {
	uint32_t pid, context;
	char *process, *device;
	struct frame_statistics frames;
	struct counter_summary *counters;
};

static struct summary_entry *entry_for(struct summary *summary, const struct gpuc_frame *frame)
{
	size_t counter_count = gpuc_values_get_count(gpuc_frame_get_values(frame));

	for (size_t i = summary->count; i-- > 0;) {
		struct summary_entry *entry = &summary->entries[i];

		if (entry->pid == gpuc_frame_get_pid(frame) &&
		    entry->context == gpuc_frame_get_context(frame) &&
		    streq(entry->device, gpuc_frame_get_device(frame)))
			return entry;
	}
	summary->entries =
		must(reallocarray(summary->entries, summary->count + 1, sizeof(*summary->entries)));
	summary->entries[summary->count] = (struct summary_entry){
		.pid = gpuc_frame_get_pid(frame),
		.context = gpuc_frame_get_context(frame),
		.process = must(strdup(gpuc_frame_get_process(frame))),
		.device = must(strdup(gpuc_frame_get_device(frame))),
		.counters = must(calloc(counter_count + 1, sizeof(struct counter_summary))),
	};
	return &summary->entries[summary->count++];
}

void summary_add(struct summary *summary, const struct gpuc_frame *frame)
{
	const struct gpuc_values *values = gpuc_frame_get_values(frame);
	struct summary_entry *entry = entry_for(summary, frame);
	double cpu_ms = gpuc_frame_get_cpu_time_ms(frame);
	const struct gpuc_value *value;

	frame_statistics_add(&entry->frames, gpuc_frame_get_time_ms(frame), cpu_ms,
			     gpuc_frame_get_flags(frame));
	for (size_t i = 0; (value = gpuc_values_get(values, i)); i++)
		counter_summary_add(&entry->counters[i], gpuc_value_get_number(value),
				    gpuc_value_get_status(value), gpuc_value_get_coverage(value),
				    cpu_ms);
}

static void add_times(struct table *table, const char *name, struct distribution *times)
{
	table_add_cell(table, "%s", name);
	table_add_cell(table, "%s", format_ms(distribution_mean(times)).text);
	table_add_cell(table, "%s", format_ms(distribution_percentile(times, 50)).text);
	table_add_cell(table, "%s", format_ms(distribution_percentile(times, 99)).text);
	table_add_cell(table, "%s", format_ms(distribution_max(times)).text);
}

static void print_times(struct frame_statistics *frames, FILE *stream)
{
	static const char *const headings[] = { "MEAN", "MEDIAN", "99TH PCT", "MAXIMUM" };
	struct table table = { 0 };

	table_add_column(&table, "FRAME TIME", ALIGN_LEFT);
	for (size_t i = 0; i < ARRAY_LENGTH(headings); i++)
		table_add_column(&table, headings[i], ALIGN_RIGHT);
	add_times(&table, "GPU", &frames->gpu);
	add_times(&table, "CPU", &frames->cpu);
	table_print(&table, stream);
	table_release(&table);
}

static void add_counter(struct table *table, const struct gpuc_counter *counter,
			const struct counter_summary *summary)
{
	enum gpuc_unit unit = gpuc_counter_get_unit(counter);
	enum gpuc_combine combine = gpuc_counter_get_combine(counter);
	struct estimate mean = counter_summary_mean(summary, combine),
			total = counter_summary_total(summary);
	bool has_total = combine == GPUC_COMBINE_SUM && summary->measured > 0;

	table_add_cell(table, "%s", gpuc_counter_get_name(counter));
	table_add_cell(table, "%s", format_estimate(mean, unit).text);
	table_add_cell(table, "%s",
		       format_quantity(summary->measured ? summary->max : NAN, unit).text);
	table_add_cell(table, "%s", has_total ? format_estimate(total, unit).text : "-");
	table_add_cell(table, "%s",
		       format_quantity(100 * mean.coverage, GPUC_UNIT_PERCENTAGE).text);
}

static void print_counters(const struct summary_entry *entry, const struct gpuc_list *counters,
			   FILE *stream)
{
	static const char *const headings[] = { "MEAN", "MAXIMUM", "TOTAL", "COVERAGE" };
	struct table table = { 0 };

	table_add_column(&table, "COUNTER", ALIGN_LEFT);
	for (size_t i = 0; i < ARRAY_LENGTH(headings); i++)
		table_add_column(&table, headings[i], ALIGN_RIGHT);
	for (size_t i = 0; i < gpuc_list_get_count(counters); i++)
		add_counter(&table, gpuc_list_get_counter(counters, i), &entry->counters[i]);
	fputc('\n', stream);
	table_print(&table, stream);
	table_release(&table);
}

static void print_heading(const struct summary_entry *entry, const struct gpuc_list *devices,
			  FILE *stream)
{
	const struct gpuc_device *device =
		gpuc_list_get_device(devices, device_index(devices, entry->device));
	const char *name = device ? gpuc_device_get_name(device) : "";
	const struct frame_statistics *frames = &entry->frames;
	double fps = frame_statistics_fps(frames);

	fprintf(stream, "\n%s (%s)", entry->process, format_pid(entry->pid, entry->context).text);
	if (*entry->device)
		fprintf(stream, " on %s", *name ? name : entry->device);
	fprintf(stream, ": %" PRIu64 " frame%s", frames->frames, frames->frames == 1 ? "" : "s");
	if (isfinite(fps))
		fprintf(stream, ", %.1f fps", fps);
	fputc('\n', stream);
	if (frames->exclusive)
		fprintf(stream, "The times leave out %" PRIu64 " that a capture slowed.\n",
			frames->exclusive);
	fputc('\n', stream);
}

void summary_print(struct summary *summary, const struct gpuc_list *devices,
		   const struct gpuc_list *counters, FILE *stream)
{
	for (size_t i = 0; i < summary->count; i++) {
		print_heading(&summary->entries[i], devices, stream);
		print_times(&summary->entries[i].frames, stream);
		if (gpuc_list_get_count(counters) > 0)
			print_counters(&summary->entries[i], counters, stream);
	}
}

void summary_release(struct summary *summary)
{
	for (size_t i = 0; i < summary->count; i++) {
		frame_statistics_release(&summary->entries[i].frames);
		free(summary->entries[i].process);
		free(summary->entries[i].device);
		free(summary->entries[i].counters);
	}
	free(summary->entries);
}
