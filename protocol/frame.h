/* SPDX-License-Identifier: MIT */
/* The frame aggregate. Its public functions are in gpuc.h. Times are in milliseconds. */
#pragma once

#include "protocol/frame-values.h"

struct gpuc_range {
	char label[LABEL_SIZE];
	enum gpuc_range_kind kind;
	uint32_t depth;
	double begin_time, time_ms;
};

/* What plain assignment can copy. */
struct frame_fields {
	uint64_t index;
	double begin_time, end_time, cpu_time_ms, gpu_start_time, gpu_end_time;
	struct value time; /* its unit is not used */
	uint32_t views, ui_views, flags, pid, context;
	enum gpuc_delimiter delimiter;
	enum gpuc_view_method view_method;
	char process[PROCESS_NAME_SIZE];
	char device[NAME_SIZE];
};

struct gpuc_frame {
	struct frame_fields fields;
	struct gpuc_values values;
	struct {
		struct gpuc_range *items;
		size_t count, capacity;
	} ranges;
};

/* For a frame that is embedded, and began zeroed. */
void frame_release(struct gpuc_frame *frame);

/* Takes all from a message but its values, whose names only the session knows. */
int frame_load(struct gpuc_frame *frame, const struct frame *message);
