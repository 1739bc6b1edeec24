/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "protocol/message.h"
#include "protocol/text.h"
#include "protocol/wire.h"

#define AS_MANY_AS_FIT(items) (MESSAGE_SIZE_MAX / sizeof(*(items)))

struct header {
	uint32_t size; /* of the whole message */
	uint32_t type;
	uint32_t id;
	uint32_t reserved;
};

_Static_assert(sizeof(struct header) == MESSAGE_HEADER_SIZE, "wire size");

static bool field_is_clean(const char *field, size_t size)
{
	return memchr(field, '\0', size) && text_is_clean(field);
}

static bool is_duration(const struct value *value)
{
	return value_is_valid(value) && value->unit == GPUC_UNIT_NANOSECONDS &&
	       !(value->number < 0);
}

static void move_values(struct wire *wire, const struct value **values, uint32_t *count)
{
	wire_array(wire, *values, *count, SESSION_COUNTERS_MAX);
	for (uint32_t i = 0; wire_is_checking(wire) && i < *count; i++)
		wire_require(wire, value_is_valid(&(*values)[i]));
}

static void move_reading_array(struct wire *wire, const struct reading **readings, uint32_t *count)
{
	wire_array(wire, *readings, *count, AS_MANY_AS_FIT(*readings));
	for (uint32_t i = 0; wire_is_checking(wire) && i < *count; i++)
		wire_require(wire, value_is_valid(&(*readings)[i].value));
}

static void move_ranges(struct wire *wire, const struct range **ranges, uint32_t *count)
{
	wire_array(wire, *ranges, *count, FRAME_RANGES_MAX);
	for (uint32_t i = 0; wire_is_checking(wire) && i < *count; i++) {
		const struct range *range = &(*ranges)[i];

		wire_require(wire, field_is_clean(range->label, sizeof(range->label)) &&
					   range_kind_name(range->kind) &&
					   is_duration(&range->time));
	}
}

static void move_frame_record(struct wire *wire, const struct frame_record **pointer)
{
	const struct frame_record *record = wire_record(wire, *pointer);

	if (!record || !wire_is_checking(wire))
		return;
	wire_require(wire, is_duration(&record->time) && record->ui_views <= record->views);
	wire_require(wire, record->gpu.begin_ns <= record->gpu.end_ns);
	wire_require(wire, delimiter_name(record->delimiter));
	wire_require(wire, view_method_name(record->view_method));
}

/* Every version starts like this, so that peers can tell that they differ. */
static void move_hello(struct wire *wire, struct message *message)
{
	wire_u32_pair(wire, &message->hello.version, &message->hello.role);
	if (message->hello.role == ROLE_DAEMON)
		wire_u32_pair(wire, &message->welcome.pid, &message->welcome.flags);
	else
		wire_u64(wire, &message->hello.tag);
}

static void move_error(struct wire *wire, struct error *error)
{
	wire_u32(wire, &error->code);
	wire_text(wire, &error->text, TEXT_SIZE);
	wire_require(wire, error->code > 0 && error->code < 4096);
}

static void move_lost(struct wire *wire, struct lost *lost)
{
	wire_u64(wire, &lost->count);
	wire_u32(wire, &lost->reason);
	wire_require(wire, lost->reason <= LOST_GAP);
}

static void move_device(struct wire *wire, struct device_info *device)
{
	wire_text(wire, &device->id, NAME_SIZE);
	wire_text(wire, &device->name, TEXT_SIZE);
	wire_text(wire, &device->driver, TEXT_SIZE);
	wire_text(wire, &device->source, NAME_SIZE);
	wire_text(wire, &device->resolves, NAME_SIZE);
}

static void move_counter(struct wire *wire, struct counter_info *counter)
{
	wire_text(wire, &counter->name, NAME_SIZE);
	wire_text(wire, &counter->description, TEXT_SIZE);
	wire_text(wire, &counter->device, NAME_SIZE);
	wire_text(wire, &counter->source, NAME_SIZE);
	wire_text(wire, &counter->formula, TEXT_SIZE);
	wire_u64(wire, &counter->shortest_period_ns);
	wire_u32_pair(wire, &counter->unit, &counter->scope);
	wire_u32_pair(wire, &counter->combine, &counter->flags);
	wire_u32_pair(wire, &counter->block, &counter->event);
	wire_require(wire, unit_name(counter->unit) && scope_name(counter->scope) &&
				   combine_name(counter->combine));
}

static void move_block(struct wire *wire, struct block_info *block)
{
	wire_text(wire, &block->name, NAME_SIZE);
	wire_text(wire, &block->device, NAME_SIZE);
	wire_u32_pair(wire, &block->type, &block->flags);
	wire_u32_pair(wire, &block->instances, &block->highest_event);
	wire_u32_pair(wire, &block->slots, &block->global_only_slots);
	wire_u32(wire, &block->streaming_slots);
}

static void move_program(struct wire *wire, struct program_info *program)
{
	wire_text(wire, &program->process, PROCESS_NAME_SIZE);
	wire_text(wire, &program->device, NAME_SIZE);
	wire_u32(wire, &program->pid);
}

static void move_request(struct wire *wire, struct request *request)
{
	wire_text(wire, &request->device, NAME_SIZE);
	wire_text(wire, &request->counters, SELECTION_SIZE);
	wire_u64(wire, &request->period_ns);
	wire_u64(wire, &request->latency_ns);
	wire_u64(wire, &request->tag);
	wire_u32_pair(wire, &request->pid, &request->kind);
	wire_u32_pair(wire, &request->flags, &request->capture_interval);
	wire_require(wire, request->kind <= GPUC_STREAM_PAUSE);
}

static void move_granted(struct wire *wire, struct granted *granted)
{
	wire_text(wire, &granted->device, NAME_SIZE);
	wire_u64(wire, &granted->period_ns);
	wire_u64(wire, &granted->latency_ns);
}

static void move_sample(struct wire *wire, struct sample *sample)
{
	wire_u64(wire, &sample->time_ns);
	wire_u64(wire, &sample->duration_ns);
	move_values(wire, &sample->values, &sample->value_count);
}

static void move_frame(struct wire *wire, struct frame *frame)
{
	move_frame_record(wire, &frame->record);
	wire_u32(wire, &frame->pid);
	wire_u32(wire, &frame->context);
	wire_text(wire, &frame->process, PROCESS_NAME_SIZE);
	wire_text(wire, &frame->device, NAME_SIZE);
	move_values(wire, &frame->values, &frame->value_count);
	move_ranges(wire, &frame->ranges, &frame->range_count);
}

static void move_usage(struct wire *wire, struct usage *usage)
{
	wire_text(wire, &usage->device, NAME_SIZE);
	wire_u64(wire, &usage->period_ns);
	wire_u64(wire, &usage->time_ns);
	wire_u64(wire, &usage->duration_ns);
	wire_array(wire, usage->processes, usage->process_count, AS_MANY_AS_FIT(usage->processes));
	wire_array(wire, usage->values, usage->value_count, AS_MANY_AS_FIT(usage->values));

	for (uint32_t i = 0; wire_is_checking(wire) && i < usage->process_count; i++) {
		const struct usage_process *process = &usage->processes[i];

		wire_require(wire, field_is_clean(process->name, sizeof(process->name)));
		wire_require(wire, field_is_clean(process->cgroup, sizeof(process->cgroup)));
	}
	for (uint32_t i = 0; wire_is_checking(wire) && i < usage->value_count; i++) {
		const struct usage_value *value = &usage->values[i];

		wire_require(wire, value->process < usage->process_count);
		wire_require(wire, i == 0 || value[-1].process <= value->process);
		wire_require(wire, field_is_clean(value->name, sizeof(value->name)));
		wire_require(wire, value_is_valid(&value->value));
	}
}

static void move_regions(struct wire *wire, struct regions *regions)
{
	const struct pass_grid *grid = wire_record(wire, regions->grid);

	wire_u32(wire, &regions->pid);
	wire_text(wire, &regions->process, PROCESS_NAME_SIZE);
	wire_text(wire, &regions->device, NAME_SIZE);
	wire_array(wire, regions->counters, regions->counter_count, GRID_COUNTERS_MAX);
	wire_array(wire, regions->values, regions->value_count, GRID_VALUES_MAX);
	if (!grid || !wire_is_checking(wire))
		return;

	uint64_t count = grid_regions(grid);

	if (count > GRID_VALUES_MAX)
		wire->error = -EMSGSIZE;
	wire_require(wire, field_is_clean(grid->pass, sizeof(grid->pass)) && skip_name(grid->skip));
	wire_require(wire, count * regions->counter_count == regions->value_count);
	wire_require(wire,
		     grid->skip ? !count && !regions->counter_count : regions->value_count > 0);
	for (uint32_t i = 0; i < regions->counter_count; i++)
		wire_require(wire, field_is_clean(regions->counters[i].name, NAME_SIZE) &&
					   unit_name(regions->counters[i].unit));
}

static void move_plan(struct wire *wire, struct plan *plan)
{
	wire_u64(wire, &plan->latency_ns);
	wire_u32_pair(wire, &plan->flags, &plan->capture_interval);
	wire_array(wire, plan->entries, plan->entry_count, AS_MANY_AS_FIT(plan->entries));
	wire_array(wire, plan->weights, plan->pass_count, AS_MANY_AS_FIT(plan->weights));

	for (uint32_t i = 0; wire_is_checking(wire) && i < plan->entry_count; i++) {
		uint32_t pass = plan->entries[i].pass;

		wire_require(wire, pass < plan->pass_count || pass == PLAN_ALL_PASSES);
	}
}

static void move_readings(struct wire *wire, struct readings *readings)
{
	wire_u64(wire, &readings->time.begin_ns);
	wire_u64(wire, &readings->time.end_ns);
	wire_u64(wire, &readings->slice);
	move_reading_array(wire, &readings->readings, &readings->reading_count);
	wire_require(wire, readings->time.begin_ns <= readings->time.end_ns);
}

static void move_measured_frame(struct wire *wire, struct measured_frame *frame)
{
	uint64_t previous_end = 0;

	move_frame_record(wire, &frame->record);
	wire_u64(wire, &frame->slice);
	move_reading_array(wire, &frame->readings, &frame->reading_count);
	wire_array(wire, frame->intervals, frame->interval_count, FRAME_INTERVALS_MAX);
	move_ranges(wire, &frame->ranges, &frame->range_count);

	for (uint32_t i = 0; wire_is_checking(wire) && i < frame->interval_count; i++) {
		struct interval interval = frame->intervals[i];

		wire_require(wire, previous_end <= interval.begin_ns);
		wire_require(wire, interval.begin_ns <= interval.end_ns);
		previous_end = interval.end_ns;
	}
}

static void move_body(struct wire *wire, struct message *message)
{
	switch (message->type) {
	case MESSAGE_HELLO:
		return move_hello(wire, message);
	case MESSAGE_ERROR:
		return move_error(wire, &message->error);
	case MESSAGE_LOST:
		return move_lost(wire, &message->lost);
	case MESSAGE_DEVICE:
	case MESSAGE_DEVICE_GONE:
		return move_device(wire, &message->device);
	case MESSAGE_COUNTER:
		return move_counter(wire, &message->counter);
	case MESSAGE_BLOCK:
		return move_block(wire, &message->block);
	case MESSAGE_PROGRAM:
		return move_program(wire, &message->program);
	case MESSAGE_LIST_COUNTERS:
	case MESSAGE_RESOLVE:
		return wire_text(wire, &message->name, NAME_SIZE);
	case MESSAGE_OPEN:
		return move_request(wire, &message->request);
	case MESSAGE_GRANTED:
		return move_granted(wire, &message->granted);
	case MESSAGE_SAMPLE:
		return move_sample(wire, &message->sample);
	case MESSAGE_FRAME:
		return move_frame(wire, &message->frame);
	case MESSAGE_USAGE:
		return move_usage(wire, &message->usage);
	case MESSAGE_REGIONS:
		return move_regions(wire, &message->regions);
	case MESSAGE_PLAN:
		return move_plan(wire, &message->plan);
	case MESSAGE_LEASE:
	case MESSAGE_RELEASE:
		return wire_u64(wire, &message->slice);
	case MESSAGE_READINGS:
		return move_readings(wire, &message->readings);
	case MESSAGE_MEASURED_FRAME:
		return move_measured_frame(wire, &message->measured);
	case MESSAGE_DONE:
	case MESSAGE_LIST_DEVICES:
	case MESSAGE_WATCH_DEVICES:
	case MESSAGE_LIST_PROGRAMS:
	case MESSAGE_CLOSE:
	case MESSAGE_TYPE_END:
		return;
	}
}

int message_write(struct buffer *buffer, const struct message *message)
{
	struct wire wire = { .output = buffer };
	struct header header = { .type = message->type, .id = message->id };
	struct message fields = *message;
	size_t offset = buffer_size(buffer);

	if (!buffer_extend(buffer, sizeof(header)))
		return -ENOMEM;
	move_body(&wire, &fields);

	size_t size = buffer_size(buffer) - offset;

	if (wire.error || size > MESSAGE_SIZE_MAX) {
		buffer->end -= size;
		return wire.error ? wire.error : -EMSGSIZE;
	}
	header.size = (uint32_t)size;
	memcpy(buffer->data + buffer->start + offset, &header, sizeof(header));
	return 0;
}

int message_read(struct buffer *buffer, size_t size_max, struct message *ret)
{
	const uint8_t *bytes = buffer_data(buffer);
	struct header header;

	if (!bytes || buffer_size(buffer) < sizeof(header))
		return 0;
	memcpy(&header, bytes, sizeof(header));
	if (header.type < MESSAGE_HELLO || header.type >= MESSAGE_TYPE_END)
		return -EBADMSG;
	if (header.size < sizeof(header) || header.size % 8 != 0)
		return -EBADMSG;
	if (header.size > size_max)
		return -EMSGSIZE;
	if (buffer_size(buffer) < header.size)
		return 0;

	struct wire wire = { .input = bytes + sizeof(header), .input_end = bytes + header.size };

	memset(ret, 0, sizeof(*ret));
	ret->type = header.type;
	ret->id = header.id;
	move_body(&wire, ret);
	if (wire.error)
		return wire.error;
	buffer_consume(buffer, header.size);
	return 1;
}
