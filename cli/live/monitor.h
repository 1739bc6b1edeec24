/* SPDX-License-Identifier: MIT */
/* Keeps the latest sample of every GPU, as GPUs and the daemon come and go. */
#pragma once

#include "cli/live/usage.h"

struct monitored_gpu {
	char *id, *name, *driver;
	size_t index;
	struct gpuc_session *session; /* NULL if it has none of the counters */
	struct kept_values latest;
	uint64_t expiry_ns;
	void *data; /* the caller's; released with free() */
};

struct monitor {
	/* The caller sets these. Without counters it reads the sensors. */
	struct gpuc_client *client;
	const char *device, *counters;
	uint64_t period_ns;

	char *only_id;
	struct monitored_gpu *gpus;
	size_t gpu_count;
	struct usage_rows usage;

	struct monitored_stream {
		struct gpuc_request *request; /* NULL unless it is wanted */
		struct gpuc_session *session;
	} frames, users;
};

/* Before monitor_start(): also follow frames, processes or cgroups. Returns an exit status. */
int monitor_add_stream(struct monitor *monitor, enum gpuc_stream stream);

/* Returns an exit status. Call monitor_release() either way. */
int monitor_start(struct monitor *monitor);
void monitor_release(struct monitor *monitor);

/* Give it every event, after which the event may be gone. Returns the GPU, if it was its sample. */
struct monitored_gpu *monitor_handle(struct monitor *monitor, const struct gpuc_event *event);

/* Forgets what is overdue, so that a stalled daemon's last values do not pass for current ones. */
void monitor_expire(struct monitor *monitor);

struct monitored_gpu *monitor_find(const struct monitor *monitor, const char *id);
