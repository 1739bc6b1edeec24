/* SPDX-License-Identifier: MIT */
/* The latest use of each device by each process or cgroup, kept beyond its event. */
#pragma once

#include <gpuc.h>

struct usage_row {
	uint32_t pid, uid;
	char *process, *cgroup, *device;
	bool measured; /* a source reported it, so its uid and cgroup are known */
	bool sends_frames;
	struct gpuc_frame *holder; /* of its values: a frame is what can own some */
};

/* Empty when zeroed. */
struct usage_rows {
	struct usage_row *items;
	size_t count;
};

/* Replaces the rows of the event's device. */
void usage_rows_update(struct usage_rows *rows, const struct gpuc_event *event);

/* Marks the row of a process that sends frames, and adds it if no source has reported it. */
struct usage_row *usage_rows_add_program(struct usage_rows *rows, uint32_t pid, const char *process,
					 const char *device);

void usage_rows_release(struct usage_rows *rows);

static inline const struct gpuc_values *usage_row_values(const struct usage_row *row)
{
	return gpuc_frame_get_values(row->holder);
}
