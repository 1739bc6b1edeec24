/* SPDX-License-Identifier: MIT */
#include "cli/recordings/fields.h"

#include <stdio.h>

#include "cli/base/memory.h"
#include "protocol/util.h"

#define FIRST_OWN_UNIT GPUC_UNIT_JOULES
#define DESCRIPTION_SIZE 256
#define PIXELS_MAX 65536

/* Sets `result` to the enumerator, from `first` on, that the function gives this name. */
#define FIND_NAME(result, name_of, first, name)                                                    \
	for (int value = first; name_of(value); value++)                                           \
		if (streq(name_of(value), name)) {                                                 \
			(result) = value;                                                          \
			break;                                                                     \
		}

uint32_t read_whole(const struct node *object, const char *key)
{
	double number = node_get_number(object, key);

	return number >= 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static double read_time(const struct node *object, const char *key)
{
	double number = node_get_number(object, key);

	return number >= 0 ? number : NAN;
}

/* Without a header, amounts add up. Bytes may be traffic or a level, so the name decides. */
static enum gpuc_combine guess_combine(const struct counter *counter)
{
	if (counter->unit == GPUC_UNIT_BYTES)
		return strstr(counter->name, "_bytes") ? GPUC_COMBINE_SUM : GPUC_COMBINE_MEAN;
	if (counter->unit == GPUC_UNIT_GENERIC)
		return has_prefix(counter->name, "pipeline.") ? GPUC_COMBINE_SUM
							      : GPUC_COMBINE_MEAN;
	if (counter->unit == GPUC_UNIT_CYCLES || counter->unit == GPUC_UNIT_JOULES)
		return GPUC_COMBINE_SUM;
	return GPUC_COMBINE_MEAN;
}

void describe_counter(struct counter *counter, const struct node *node)
{
	if (counter->description)
		return;

	const char *unit = node_get_string(node, "unit");

	FIND_NAME(counter->unit, gpuc_unit_name, 0, unit)
	FIND_NAME(counter->unit, gpuc_unit_name, FIRST_OWN_UNIT, unit)
	counter->combine = guess_combine(counter);
	FIND_NAME(counter->combine, gpuc_combine_name, 0, node_get_string(node, "combine"))
	counter->description = must(malloc(DESCRIPTION_SIZE));
	gpuc_clean_text(counter->description, DESCRIPTION_SIZE,
			node_get_string(node, "description"));
}

/* Makes the three agree. A status that is missing, or from a later release, follows the number. */
static enum gpuc_status settle(const char *name, double *number, double *coverage)
{
	enum gpuc_status status = *name ? GPUC_STATUS_ESTIMATED : GPUC_STATUS_OK;

	FIND_NAME(status, gpuc_status_name, 0, name)
	if (status <= GPUC_STATUS_ESTIMATED && !isnan(*number)) {
		*coverage = *coverage >= 0 && *coverage <= 1 ? *coverage : 1;
		return status;
	}
	*number = NAN;
	*coverage = 0;
	return MAX(status, GPUC_STATUS_NOT_SCHEDULED);
}

void read_reading(const struct node *node, struct reading *reading)
{
	reading->number = node_get_number(node, "value");
	reading->coverage = node_get_number(node, "coverage");
	reading->status =
		settle(node_get_string(node, "status"), &reading->number, &reading->coverage);
}

void read_range(const struct node *node, struct range *range)
{
	*range = (struct range){
		.raw_label = node_get_string(node, "label"),
		.depth = read_whole(node, "depth"),
		.begin_time = read_time(node, "beginTime"),
		.time_ms = read_time(node, "timeMs"),
	};
	FIND_NAME(range->kind, gpuc_range_kind_name, 0, node_get_string(node, "kind"))
}

static uint32_t read_flags(const struct node *names)
{
	uint32_t flags = 0;

	node_for_each(name, names)
		for (uint32_t flag = 1; gpuc_frame_flag_name(flag); flag <<= 1)
			flags |= streq(gpuc_frame_flag_name(flag), node_string(name)) ? flag : 0;
	return flags;
}

/* A time written as text would otherwise pass for one that was not measured. */
static bool has_time_as_text(const struct node *line)
{
	node_for_each(member, line)
		if (member->type == NODE_STRING && *member->string >= '0' &&
		    *member->string <= '9' && strstr(member->key, "Time"))
			return true;
	return false;
}

bool read_frame(const struct node *line, struct frame *frame)
{
	const struct node *time = node_get(line, "timeMs");

	*frame = (struct frame){
		.index = read_time(line, "frameIndex"),
		.begin_time = read_time(line, "frameBeginTime"),
		.end_time = read_time(line, "frameEndTime"),
		.cpu_time_ms = read_time(line, "cpuFrameTimeMs"),
		.gpu_start_time = read_time(line, "gpuStartTime"),
		.gpu_end_time = read_time(line, "gpuEndTime"),
		.time_ms = node_number(time) >= 0 ? time->number : NAN,
		.time_coverage = node_get_number(line, "timeCoverage"),
		.views = node_get_number(line, "renderedViewCount"),
		.ui_views = node_get_number(line, "uiViewCount"),
		.delimiter = node_get_string(line, "delimiter"),
		.view_method = node_get_string(line, "viewMethod"),
		.flags = read_flags(node_get(line, "flags")),
	};
	frame->time_status =
		settle(node_get_string(line, "timeStatus"), &frame->time_ms, &frame->time_coverage);
	return !isnan(frame->index) && time && time->type <= NODE_NUMBER && !has_time_as_text(line);
}

bool read_sample(const struct node *line, struct sample *sample)
{
	*sample = (struct sample){ read_time(line, "timeNs"), read_time(line, "durationNs") };
	return !isnan(sample->time_ns);
}

/* The last region must begin inside the picture. */
static bool regions_fit(uint32_t count, uint32_t region_pixels, uint32_t pixels)
{
	return count > 0 && region_pixels > 0 && MAX(pixels, region_pixels) <= PIXELS_MAX &&
	       (uint64_t)(count - 1) * region_pixels < pixels;
}

bool read_grid(const struct node *line, struct grid *grid)
{
	const struct node *pass = node_get(line, "pass");

	*grid = (struct grid){
		.pid = read_whole(line, "pid"),
		.frame_index = read_time(line, "frameIndex"),
		.layer = read_whole(line, "layer"),
		.width = read_whole(line, "width"),
		.height = read_whole(line, "height"),
		.region_width = read_whole(line, "regionWidth"),
		.region_height = read_whole(line, "regionHeight"),
		.columns = read_whole(line, "columns"),
		.rows = read_whole(line, "rows"),
	};
	if (isnan(node_number(pass)))
		gpuc_clean_text(grid->pass, NAME_SIZE, node_string(pass));
	else
		snprintf(grid->pass, NAME_SIZE, "%.0f", pass->number);
	return !isnan(grid->frame_index) &&
	       regions_fit(grid->columns, grid->region_width, grid->width) &&
	       regions_fit(grid->rows, grid->region_height, grid->height);
}
