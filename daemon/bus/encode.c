/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "daemon/bus/encode.h"
#include "daemon/bus/private.h"

#define VALUE_COST 80 /* without its name */

struct column {
	char name[NAME_SIZE];
	uint32_t unit;
};

int columns_add(struct columns *columns, const struct counter_info *counter)
{
	struct column *column = buffer_extend(&columns->items, sizeof(*column));

	if (!column)
		return -ENOMEM;
	column->unit = counter->unit;
	snprintf(column->name, sizeof(column->name), "%s", counter->name);
	columns->cost += VALUE_COST + strlen(column->name);
	return 0;
}

void columns_release(struct columns *columns)
{
	buffer_release(&columns->items);
}

size_t columns_count(const struct columns *columns)
{
	return buffer_size(&columns->items) / sizeof(struct column);
}

static const struct column *column_at(const struct columns *columns, size_t index)
{
	return (const struct column *)buffer_data(&columns->items) + index;
}

size_t encode_cost(size_t size, const struct columns *columns)
{
	return 2 * size + columns->cost;
}

static int close_unless(int r, sd_bus_message *output)
{
	return r < 0 ? r : sd_bus_message_close_container(output);
}

int encode_columns(sd_bus_message *output, const struct columns *columns)
{
	int r = sd_bus_message_open_container(output, 'a', "(ss)");

	for (size_t i = 0; r >= 0 && i < columns_count(columns); i++)
		r = sd_bus_message_append(output, "(ss)", column_at(columns, i)->name,
					  unit_name(column_at(columns, i)->unit));
	return close_unless(r, output);
}

static double to_ms(double ns)
{
	return ns / (double)NS_PER_MS;
}

static double to_ms_unless_zero(uint64_t ns)
{
	return ns ? to_ms((double)ns) : NAN;
}

static int append_value(sd_bus_message *output, const char *name, const struct value *value)
{
	return sd_bus_message_append(output, VALUE_TYPE, name, value->number,
				     unit_name(value->unit), status_name(value->status),
				     (double)value->coverage, (uint32_t)value->flags);
}

static int append_values(sd_bus_message *output, const struct value *values, size_t count,
			 const struct columns *columns)
{
	int r = sd_bus_message_open_container(output, 'a', VALUE_TYPE);

	for (size_t i = 0; r >= 0 && i < MIN(count, columns_count(columns)); i++)
		r = append_value(output, column_at(columns, i)->name, &values[i]);
	return close_unless(r, output);
}

static int append_ranges(sd_bus_message *output, const struct range *ranges, size_t count)
{
	int r = sd_bus_message_open_container(output, 'a', RANGE_TYPE);

	for (size_t i = 0; r >= 0 && i < count; i++)
		r = sd_bus_message_append(
			output, RANGE_TYPE, ranges[i].label, range_kind_name(ranges[i].kind),
			ranges[i].depth, to_ms_unless_zero(ranges[i].begin_ns),
			to_ms(ranges[i].time.number), status_name(ranges[i].time.status));
	return close_unless(r, output);
}

static int open_frame(sd_bus_message *output, const char *fields, const struct frame *frame)
{
	const struct frame_record *record = frame->record;
	int r = sd_bus_message_open_container(output, 'r', fields);

	if (r < 0)
		return r;
	return sd_bus_message_append(output, AGGREGATE_FIELDS, frame->pid, record->index,
				     to_ms_unless_zero(record->begin_ns),
				     to_ms(record->time.number), record->views, record->ui_views);
}

static int append_aggregate(sd_bus_message *output, const struct message *message,
			    const struct columns *columns)
{
	return close_unless(open_frame(output, AGGREGATE_FIELDS, &message->frame), output);
}

static int append_frame(sd_bus_message *output, const struct message *message,
			const struct columns *columns)
{
	const struct frame *frame = &message->frame;
	const struct frame_record *record = frame->record;
	int r = open_frame(output, FRAME_FIELDS, frame);

	if (r >= 0)
		r = sd_bus_message_append(
			output, "sssddddssuu", frame->process, frame->device,
			status_name(record->time.status), (double)record->time.coverage,
			to_ms_unless_zero(record->cpu_interval_ns),
			to_ms_unless_zero(record->gpu.begin_ns),
			to_ms_unless_zero(record->gpu.end_ns), delimiter_name(record->delimiter),
			view_method_name(record->view_method), record->flags, frame->context);
	if (r >= 0)
		r = append_values(output, frame->values, frame->value_count, columns);
	if (r >= 0)
		r = append_ranges(output, frame->ranges, frame->range_count);
	return close_unless(r, output);
}

static int append_sample(sd_bus_message *output, const struct message *message,
			 const struct columns *columns)
{
	const struct sample *sample = &message->sample;
	int r = sd_bus_message_open_container(output, 'r', SAMPLE_FIELDS);

	if (r >= 0)
		r = sd_bus_message_append(output, "tt", sample->time_ns, sample->duration_ns);
	if (r >= 0)
		r = append_values(output, sample->values, sample->value_count, columns);
	return close_unless(r, output);
}

static int append_readings(sd_bus_message *output, const struct message *message,
			   const struct columns *columns)
{
	const struct value *values = message->sample.values;
	int r = 0;

	for (size_t i = 0; r >= 0 && i < MIN(message->sample.value_count, columns_count(columns));
	     i++)
		r = sd_bus_message_append(output, READING_TYPE, column_at(columns, i)->name,
					  values[i].number, unit_name(values[i].unit),
					  status_name(values[i].status));
	return r;
}

/* Values are sorted by row, so *next moves through them once. */
static int append_process(sd_bus_message *output, const struct usage *usage, uint32_t row,
			  uint32_t *next)
{
	const struct usage_process *process = &usage->processes[row];
	int r = sd_bus_message_open_container(output, 'r', PROCESS_FIELDS);

	if (r >= 0)
		r = sd_bus_message_append(output, "uuss", process->pid, process->uid, process->name,
					  process->cgroup);
	if (r >= 0)
		r = sd_bus_message_open_container(output, 'a', VALUE_TYPE);
	for (; r >= 0 && *next < usage->value_count && usage->values[*next].process == row; ++*next)
		r = append_value(output, usage->values[*next].name, &usage->values[*next].value);
	return close_unless(close_unless(r, output), output);
}

static int append_processes(sd_bus_message *output, const struct message *message,
			    const struct columns *columns)
{
	uint32_t next = 0;
	int r = 0;

	for (uint32_t row = 0; r >= 0 && row < message->usage.process_count; row++)
		r = append_process(output, &message->usage, row, &next);
	return r;
}

static int append_usage(sd_bus_message *output, const struct message *message,
			const struct columns *columns)
{
	int r = sd_bus_message_open_container(output, 'r', USAGE_FIELDS);

	if (r >= 0)
		r = sd_bus_message_append(output, "tt", message->usage.time_ns,
					  message->usage.duration_ns);
	if (r >= 0)
		r = sd_bus_message_open_container(output, 'a', PROCESS_TYPE);
	if (r >= 0)
		r = append_processes(output, message, columns);
	return close_unless(close_unless(r, output), output);
}

static int append_counter(sd_bus_message *output, const struct message *message,
			  const struct columns *columns)
{
	const struct counter_info *counter = &message->counter;

	return sd_bus_message_append(output, COUNTER_TYPE, counter->name, unit_name(counter->unit),
				     counter->description, counter->source,
				     scope_name(counter->scope), combine_name(counter->combine),
				     counter->shortest_period_ns, counter->flags);
}

static int append_block(sd_bus_message *output, const struct message *message,
			const struct columns *columns)
{
	const struct block_info *block = &message->block;

	return sd_bus_message_append(output, BLOCK_TYPE, block->name, block->type, block->flags,
				     block->instances, block->highest_event, block->slots,
				     block->global_only_slots, block->streaming_slots);
}

static int append_program(sd_bus_message *output, const struct message *message,
			  const struct columns *columns)
{
	return sd_bus_message_append(output, PROGRAM_TYPE, message->program.pid,
				     message->program.process, message->program.device);
}

static int append_grid_counter(sd_bus_message *output, const struct regions *regions, size_t index)
{
	const struct grid_counter *counter = &regions->counters[index];
	size_t count = grid_regions(regions->grid);
	int r = sd_bus_message_open_container(output, 'r', GRID_COUNTER_FIELDS);

	if (r >= 0)
		r = sd_bus_message_append(output, "ss", counter->name, unit_name(counter->unit));
	if (r >= 0)
		r = sd_bus_message_append_array(output, 'd', regions->values + index * count,
						count * sizeof(double));
	return close_unless(r, output);
}

static int append_regions(sd_bus_message *output, const struct message *message,
			  const struct columns *columns)
{
	const struct regions *regions = &message->regions;
	const struct pass_grid *grid = regions->grid;
	int r = sd_bus_message_open_container(output, 'r', REGIONS_FIELDS);

	if (r >= 0)
		r = sd_bus_message_append(output, REGIONS_HEAD, regions->pid, regions->process,
					  regions->device, grid->frame_index, grid->pass,
					  grid->pass_index, grid->layer, skip_name(grid->skip),
					  grid->width, grid->height, grid->region_width,
					  grid->region_height, grid_columns(grid), grid_rows(grid));
	if (r >= 0)
		r = sd_bus_message_open_container(output, 'a', "(" GRID_COUNTER_FIELDS ")");
	for (size_t i = 0; r >= 0 && i < regions->counter_count; i++)
		r = append_grid_counter(output, regions, i);
	return close_unless(close_unless(r, output), output);
}

const struct encoding encoding_regions = { MESSAGE_REGIONS, REGIONS_TYPE, append_regions };
const struct encoding encoding_counter = { MESSAGE_COUNTER, COUNTER_TYPE, append_counter };
const struct encoding encoding_block = { MESSAGE_BLOCK, BLOCK_TYPE, append_block };
const struct encoding encoding_program = { MESSAGE_PROGRAM, PROGRAM_TYPE, append_program };
const struct encoding encoding_aggregate = { MESSAGE_FRAME, AGGREGATE_TYPE, append_aggregate };
const struct encoding encoding_frame = { MESSAGE_FRAME, FRAME_TYPE, append_frame };
const struct encoding encoding_sample = { MESSAGE_SAMPLE, SAMPLE_TYPE, append_sample };
const struct encoding encoding_usage = { MESSAGE_USAGE, USAGE_TYPE, append_usage };
const struct encoding encoding_readings = { MESSAGE_SAMPLE, READING_TYPE, append_readings };
const struct encoding encoding_processes = { MESSAGE_USAGE, PROCESS_TYPE, append_processes };

const char *encode_error_name(int code)
{
	switch (code) {
	case EACCES:
	case EPERM:
		/* Under the standard name, busctl would hide how to get access. */
		return BUS_NAME ".Error.AccessDenied";
	case EINVAL:
	case ERANGE:
		return SD_BUS_ERROR_INVALID_ARGS;
	case E2BIG:
	case EDQUOT:
		return SD_BUS_ERROR_LIMITS_EXCEEDED;
	case ENOMEM:
		return SD_BUS_ERROR_NO_MEMORY;
	case EOPNOTSUPP:
		return SD_BUS_ERROR_NOT_SUPPORTED;
	case ETIMEDOUT:
		return SD_BUS_ERROR_TIMEOUT;
	case ENOENT:
		return BUS_NAME ".Error.UnknownCounter";
	case ENODEV:
		return BUS_NAME ".Error.UnknownDevice";
	case ESRCH:
		return BUS_NAME ".Error.UnknownProcess";
	case ENODATA:
		return BUS_NAME ".Error.NoLayer";
	case EBUSY:
		return BUS_NAME ".Error.Busy";
	case ESHUTDOWN:
		return BUS_NAME ".Error.Stopping";
	default:
		return SD_BUS_ERROR_FAILED;
	}
}
