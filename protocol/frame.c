/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "protocol/frame.h"

int gpuc_frame_new(struct gpuc_frame **ret)
{
	struct gpuc_frame *frame = calloc(1, sizeof(*frame));

	if (!frame)
		return -ENOMEM;
	frame->fields = (struct frame_fields){
		.begin_time = NAN,
		.end_time = NAN,
		.cpu_time_ms = NAN,
		.gpu_start_time = NAN,
		.gpu_end_time = NAN,
		.time = value_missing(GPUC_STATUS_NOT_SCHEDULED, GPUC_UNIT_NANOSECONDS),
	};
	*ret = frame;
	return 0;
}

void frame_release(struct gpuc_frame *frame)
{
	free(frame->values.items);
	free(frame->ranges.items);
}

void gpuc_frame_free(struct gpuc_frame *frame)
{
	if (frame)
		frame_release(frame);
	free(frame);
}

int gpuc_frame_assign(struct gpuc_frame *frame, const struct gpuc_frame *source)
{
	if (reserve_items(&frame->values, source->values.count) < 0 ||
	    reserve_items(&frame->ranges, source->ranges.count) < 0)
		return -ENOMEM;

	frame->fields = source->fields;
	frame->values.count = source->values.count;
	frame->ranges.count = source->ranges.count;
	for (size_t i = 0; i < source->values.count; i++)
		frame->values.items[i] = source->values.items[i];
	for (size_t i = 0; i < source->ranges.count; i++)
		frame->ranges.items[i] = source->ranges.items[i];
	return 0;
}

int gpuc_frame_clone(const struct gpuc_frame *frame, struct gpuc_frame **ret)
{
	struct gpuc_frame *clone = NULL;

	if (gpuc_frame_new(&clone) < 0 || gpuc_frame_assign(clone, frame) < 0) {
		gpuc_frame_free(clone);
		return -ENOMEM;
	}
	*ret = clone;
	return 0;
}

static bool same_times(const struct frame_fields *a, const struct frame_fields *b)
{
	return same_value(&a->time, &b->time) && same_number(a->begin_time, b->begin_time) &&
	       same_number(a->end_time, b->end_time) &&
	       same_number(a->cpu_time_ms, b->cpu_time_ms) &&
	       same_number(a->gpu_start_time, b->gpu_start_time) &&
	       same_number(a->gpu_end_time, b->gpu_end_time);
}

static bool same_fields(const struct frame_fields *a, const struct frame_fields *b)
{
	return a->index == b->index && same_times(a, b) && a->views == b->views &&
	       a->ui_views == b->ui_views && a->flags == b->flags && a->pid == b->pid &&
	       a->context == b->context && a->delimiter == b->delimiter &&
	       a->view_method == b->view_method && streq(a->process, b->process) &&
	       streq(a->device, b->device);
}

static bool same_range(const struct gpuc_range *a, const struct gpuc_range *b)
{
	return streq(a->label, b->label) && a->kind == b->kind && a->depth == b->depth &&
	       same_number(a->begin_time, b->begin_time) && same_number(a->time_ms, b->time_ms);
}

bool gpuc_frame_equal(const struct gpuc_frame *a, const struct gpuc_frame *b)
{
	if (!same_fields(&a->fields, &b->fields) || a->ranges.count != b->ranges.count)
		return false;
	for (size_t i = 0; i < a->ranges.count; i++)
		if (!same_range(&a->ranges.items[i], &b->ranges.items[i]))
			return false;
	return same_values(&a->values, &b->values);
}

/* On the wire, a time of 0 was not measured. */
static double to_ms(uint64_t ns)
{
	return ns ? (double)ns / NS_PER_MS : NAN;
}

/* Fractions of a nanosecond are noise from the scaling of GPU ticks. */
static double duration_to_ms(double ns)
{
	uint64_t halves = ns < 0x1p52 ? (uint64_t)(2 * ns) : 0, whole = (halves + 1) / 2;

	return (whole ? (double)whole : ns) / NS_PER_MS;
}

static void load_range(struct gpuc_range *range, const struct range *record)
{
	memcpy(range->label, record->label, sizeof(range->label));
	range->kind = record->kind;
	range->depth = record->depth;
	range->begin_time = to_ms(record->begin_ns);
	range->time_ms = duration_to_ms(record->time.number);
}

int frame_load(struct gpuc_frame *frame, const struct frame *message)
{
	const struct frame_record *record = message->record;
	struct frame_fields *fields = &frame->fields;

	if (reserve_items(&frame->ranges, message->range_count) < 0)
		return -ENOMEM;
	frame->ranges.count = message->range_count;
	for (size_t i = 0; i < message->range_count; i++)
		load_range(&frame->ranges.items[i], &message->ranges[i]);

	*fields = (struct frame_fields){
		.index = record->index,
		.begin_time = to_ms(record->begin_ns),
		.end_time = to_ms(record->end_ns),
		.cpu_time_ms = to_ms(record->cpu_interval_ns),
		.gpu_start_time = to_ms(record->gpu.begin_ns),
		.gpu_end_time = to_ms(record->gpu.end_ns),
		.time = record->time,
		.views = record->views,
		.ui_views = record->ui_views,
		.flags = record->flags,
		.pid = message->pid,
		.context = message->context,
		.delimiter = record->delimiter,
		.view_method = record->view_method,
	};
	fields->time.number = duration_to_ms(record->time.number);
	fields->time.flags = 0;
	memccpy(fields->process, message->process, '\0', sizeof(fields->process));
	memccpy(fields->device, message->device, '\0', sizeof(fields->device));
	return 0;
}

static void json_ranges(struct json *json, const struct gpuc_frame *frame)
{
	json_raw(json, ",\"ranges\":[");
	for (size_t i = 0; i < frame->ranges.count; i++) {
		const struct gpuc_range *range = &frame->ranges.items[i];

		json_raw(json, i ? "," : "");
		json_text(json, "{\"label\":", range->label);
		json_text(json, ",\"kind\":", range_kind_name(range->kind));
		json_integer(json, ",\"depth\":", range->depth);
		json_number(json, ",\"beginTime\":", range->begin_time);
		json_number(json, ",\"timeMs\":", range->time_ms);
		json_raw(json, "}");
	}
	json_raw(json, "]");
}

size_t gpuc_frame_to_json(const struct gpuc_frame *frame, char *buffer, size_t size)
{
	const struct frame_fields *fields = &frame->fields;
	struct json json = { .buffer = buffer, .size = size };

	json_integer(&json, "{\"type\":\"frame\",\"pid\":", fields->pid);
	json_text(&json, ",\"process\":", fields->process);
	json_text(&json, ",\"device\":", fields->device);
	json_integer(&json, ",\"context\":", fields->context);
	json_integer(&json, ",\"frameIndex\":", fields->index);
	json_number(&json, ",\"frameBeginTime\":", fields->begin_time);
	json_number(&json, ",\"timeMs\":", fields->time.number);
	json_integer(&json, ",\"renderedViewCount\":", fields->views);
	json_integer(&json, ",\"uiViewCount\":", fields->ui_views);
	json_text(&json, ",\"timeStatus\":", status_name(fields->time.status));
	json_number(&json, ",\"timeCoverage\":", coverage_of(&fields->time));
	json_number(&json, ",\"frameEndTime\":", fields->end_time);
	json_number(&json, ",\"cpuFrameTimeMs\":", fields->cpu_time_ms);
	json_number(&json, ",\"gpuStartTime\":", fields->gpu_start_time);
	json_number(&json, ",\"gpuEndTime\":", fields->gpu_end_time);
	json_text(&json, ",\"delimiter\":", delimiter_name(fields->delimiter));
	json_text(&json, ",\"viewMethod\":", view_method_name(fields->view_method));
	json_flags(&json, ",\"flags\":", fields->flags, frame_flag_name);
	json_values(&json, ",\"values\":", &frame->values);
	if (frame->ranges.count > 0)
		json_ranges(&json, frame);
	json_raw(&json, "}");
	return json_finish(&json);
}
