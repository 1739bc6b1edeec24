/* SPDX-License-Identifier: MIT */
/* The latest use of each device by each process or cgroup, kept beyond its event. */
#pragma once

#include <gpuc.h>

/* Values that outlast their event. Empty when zeroed. */
struct kept_values {
	struct gpuc_frame *owner; /* a frame is the one thing that can own values */
};

/* The names must be those that it holds already, if any. */
void kept_values_set(struct kept_values *kept, const struct gpuc_values *values);
void kept_values_clear(struct kept_values *kept);

/* Each gives NULL if there is no such thing. */
const struct gpuc_values *kept_values_all(const struct kept_values *kept);
const struct gpuc_value *kept_values_get(const struct kept_values *kept, size_t index);
const struct gpuc_value *kept_values_find(const struct kept_values *kept, const char *name);

struct usage_row {
	uint32_t pid, uid;
	char *process, *cgroup, *device;
	bool measured; /* a source reported it, so its uid and cgroup are known */
	bool sends_frames;
	struct kept_values values;
	uint64_t expiry_ns;
};

/* Empty when zeroed. */
struct usage_rows {
	struct usage_row *items;
	size_t count;
};

/* Replaces the rows of the event's device. */
void usage_rows_update(struct usage_rows *rows, const struct gpuc_event *event, uint64_t expiry_ns);
void usage_rows_expire(struct usage_rows *rows, uint64_t now);

/* Marks the row of a process that sends frames, and adds it if no source has reported it. */
void usage_rows_add_program(struct usage_rows *rows, uint32_t pid, const char *process,
			    const char *device);

void usage_rows_release(struct usage_rows *rows);
