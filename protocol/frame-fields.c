/* SPDX-License-Identifier: MIT */
/* Reading and setting the fields of a frame and its ranges. */
#include <errno.h>

#include "protocol/frame.h"
#include "protocol/text.h"

int gpuc_frame_set_time_ms(struct gpuc_frame *frame, double time_ms, enum gpuc_status status,
			   double coverage)
{
	if (time_ms < 0)
		return -EINVAL;
	return make_value(time_ms, GPUC_UNIT_NANOSECONDS, status, coverage, 0, &frame->fields.time);
}

int gpuc_frame_set_views(struct gpuc_frame *frame, uint32_t rendered, uint32_t ui,
			 enum gpuc_view_method method)
{
	if (ui > rendered || !view_method_name(method))
		return -EINVAL;
	frame->fields.views = rendered;
	frame->fields.ui_views = ui;
	frame->fields.view_method = method;
	return 0;
}

int gpuc_frame_set_delimiter(struct gpuc_frame *frame, enum gpuc_delimiter delimiter)
{
	if (!delimiter_name(delimiter))
		return -EINVAL;
	frame->fields.delimiter = delimiter;
	return 0;
}

int gpuc_frame_set_value(struct gpuc_frame *frame, const char *name, double number,
			 enum gpuc_unit unit, enum gpuc_status status, double coverage,
			 uint32_t flags)
{
	struct gpuc_values *values = &frame->values;
	struct gpuc_value value;
	int r = make_value(number, unit, status, coverage, flags, &value.value);

	if (r < 0)
		return r;
	text_clean(value.name, sizeof(value.name), name);

	const struct gpuc_value *old = gpuc_values_find(values, value.name);
	size_t index = old ? (size_t)(old - values->items) : values->count;

	if (reserve_items(values, index + 1) < 0)
		return -ENOMEM;
	values->items[index] = value;
	values->count += !old;
	return 0;
}

int gpuc_frame_add_range(struct gpuc_frame *frame, const char *label, enum gpuc_range_kind kind,
			 uint32_t depth, double begin_time, double time_ms)
{
	struct gpuc_range range = { "", kind, depth, begin_time, time_ms };

	if (!range_kind_name(kind))
		return -EINVAL;
	text_clean(range.label, sizeof(range.label), label);
	if (reserve_items(&frame->ranges, frame->ranges.count + 1) < 0)
		return -ENOMEM;
	frame->ranges.items[frame->ranges.count++] = range;
	return 0;
}

void gpuc_frame_set_process(struct gpuc_frame *frame, uint32_t pid, const char *name)
{
	frame->fields.pid = pid;
	text_clean(frame->fields.process, sizeof(frame->fields.process), name);
}

void gpuc_frame_set_device(struct gpuc_frame *frame, const char *device)
{
	text_clean(frame->fields.device, sizeof(frame->fields.device), device);
}

void gpuc_frame_set_context(struct gpuc_frame *frame, uint32_t context)
{
	frame->fields.context = context;
}

void gpuc_frame_set_gpu_times(struct gpuc_frame *frame, double start, double end)
{
	frame->fields.gpu_start_time = start;
	frame->fields.gpu_end_time = end;
}

void gpuc_frame_set_index(struct gpuc_frame *frame, uint64_t index)
{
	frame->fields.index = index;
}

void gpuc_frame_set_begin_time(struct gpuc_frame *frame, double time)
{
	frame->fields.begin_time = time;
}

void gpuc_frame_set_end_time(struct gpuc_frame *frame, double time)
{
	frame->fields.end_time = time;
}

void gpuc_frame_set_cpu_time_ms(struct gpuc_frame *frame, double time_ms)
{
	frame->fields.cpu_time_ms = time_ms;
}

void gpuc_frame_set_flags(struct gpuc_frame *frame, uint32_t flags)
{
	frame->fields.flags = flags;
}

uint64_t gpuc_frame_get_index(const struct gpuc_frame *frame)
{
	return frame->fields.index;
}

double gpuc_frame_get_begin_time(const struct gpuc_frame *frame)
{
	return frame->fields.begin_time;
}

double gpuc_frame_get_end_time(const struct gpuc_frame *frame)
{
	return frame->fields.end_time;
}

double gpuc_frame_get_cpu_time_ms(const struct gpuc_frame *frame)
{
	return frame->fields.cpu_time_ms;
}

double gpuc_frame_get_gpu_start_time(const struct gpuc_frame *frame)
{
	return frame->fields.gpu_start_time;
}

double gpuc_frame_get_gpu_end_time(const struct gpuc_frame *frame)
{
	return frame->fields.gpu_end_time;
}

uint32_t gpuc_frame_get_pid(const struct gpuc_frame *frame)
{
	return frame->fields.pid;
}

const char *gpuc_frame_get_process(const struct gpuc_frame *frame)
{
	return frame->fields.process;
}

const char *gpuc_frame_get_device(const struct gpuc_frame *frame)
{
	return frame->fields.device;
}

uint32_t gpuc_frame_get_context(const struct gpuc_frame *frame)
{
	return frame->fields.context;
}

enum gpuc_delimiter gpuc_frame_get_delimiter(const struct gpuc_frame *frame)
{
	return frame->fields.delimiter;
}

enum gpuc_view_method gpuc_frame_get_view_method(const struct gpuc_frame *frame)
{
	return frame->fields.view_method;
}

uint32_t gpuc_frame_get_flags(const struct gpuc_frame *frame)
{
	return frame->fields.flags;
}

double gpuc_frame_get_time_ms(const struct gpuc_frame *frame)
{
	return frame->fields.time.number;
}

enum gpuc_status gpuc_frame_get_time_status(const struct gpuc_frame *frame)
{
	return frame->fields.time.status;
}

double gpuc_frame_get_time_coverage(const struct gpuc_frame *frame)
{
	return coverage_of(&frame->fields.time);
}

uint32_t gpuc_frame_get_rendered_view_count(const struct gpuc_frame *frame)
{
	return frame->fields.views;
}

uint32_t gpuc_frame_get_ui_view_count(const struct gpuc_frame *frame)
{
	return frame->fields.ui_views;
}

const struct gpuc_values *gpuc_frame_get_values(const struct gpuc_frame *frame)
{
	return &frame->values;
}

size_t gpuc_frame_get_range_count(const struct gpuc_frame *frame)
{
	return frame->ranges.count;
}

const struct gpuc_range *gpuc_frame_get_range(const struct gpuc_frame *frame, size_t index)
{
	return index < frame->ranges.count ? &frame->ranges.items[index] : NULL;
}

const char *gpuc_range_get_label(const struct gpuc_range *range)
{
	return range->label;
}

enum gpuc_range_kind gpuc_range_get_kind(const struct gpuc_range *range)
{
	return range->kind;
}

uint32_t gpuc_range_get_depth(const struct gpuc_range *range)
{
	return range->depth;
}

double gpuc_range_get_begin_time(const struct gpuc_range *range)
{
	return range->begin_time;
}

double gpuc_range_get_time_ms(const struct gpuc_range *range)
{
	return range->time_ms;
}
