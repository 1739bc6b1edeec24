/* SPDX-License-Identifier: MIT */
/* What a vendor implements for capture.h: one of these, and a row in the table in backend.c. */
#pragma once

#include "counters/capture.h"

/* Counters that are read together: directly read ones, each once, by position in the offer. */
struct capture_pass {
	const uint32_t *counters;
	uint32_t count;
	void *data; /* the backend's */
};

struct capture_sample {
	void *backend;
	const struct capture_pass *pass;
	VkCommandBuffer commands;
	uint32_t slot; /* below CAPTURE_SAMPLES_MAX, and its own until it is recycled */
};

/*
 * `backend` is what open() returned. Calls on different samples may run at the same time, as may
 * acquire() or resolve() beside them. The others are made one at a time.
 */
struct capture_backend {
	const char *extension;
	uint32_t samples_max; /* optional: a lower limit than CAPTURE_SAMPLES_MAX */

	/* A sample stays open while secondary command buffers run. Otherwise it is abandoned. */
	bool spans_secondaries;
	/* release() is legal while command buffers still hold samples, and only spoils those. */
	bool releases_early;

	/* Fills in `offer`, `needs` and `resolves` for `family`. NULL if it offers nothing. */
	void *(*open)(const struct capture_gpu *gpu, struct capture *capture);
	int (*attach)(void *backend, VkDevice device, PFN_vkGetDeviceProcAddr get_proc);
	void (*close)(void *backend);

	/* Optional, with `resolves`. As capture_resolve(). */
	int (*resolve)(void *backend, const char *name, char why[TEXT_SIZE]);

	/* Sets the pass's data. On a negative errno its counters read `failed`. */
	int (*prepare)(void *backend, struct capture_pass *pass);
	void (*discard)(void *backend, struct capture_pass *pass);

	/* Optional. Returns 1 if it pinned the clocks, 0 if not, or a negative errno if busy. */
	int (*acquire)(void *backend);
	void (*release)(void *backend);

	/* Optional. Whether to leave the next command buffer alone. */
	bool (*skips)(void *backend, const struct capture_pass *pass);

	/* Optional. If begin() returns a negative errno, end() and read() are not called. */
	int (*begin)(const struct capture_sample *sample);
	void (*end)(const struct capture_sample *sample, bool abandoned);

	/*
	 * All or none, as in capture.h. They make a backend that measures render passes. The GPU
	 * keeps such samples apart, so they need no lease, any queue will do, and none is
	 * abandoned.
	 */
	enum gpuc_skip (*check_pass)(const struct capture_render_pass *pass);
	const void *(*begin_render_pass)(const struct capture_sample *sample,
					 const struct capture_render_pass *pass, const void *next);
	void (*end_render_pass)(const struct capture_sample *sample);
	enum gpuc_skip (*decode)(const struct capture_sample *sample, uint32_t first,
				 capture_grid_sink *sink, void *data);
	bool (*has_totals)(const struct capture_sample *sample);

	/*
	 * Writes a value for each counter of the pass, and the sample's GPU time if it knows it. On
	 * a negative errno all are `failed`.
	 */
	int (*read)(const struct capture_sample *sample, struct value *values, uint64_t *time_ns);

	/* Optional. The slot is free again, however far the sample got. */
	void (*recycle)(const struct capture_sample *sample);
};

/* In capture.c, for capture_open(). */
struct capture *capture_open_backend(const struct capture_backend *calls,
				     const struct capture_gpu *gpu, uint32_t family);

/* For attach(): sets a member of `table` to a device's function, and is true if it has it. */
#define CAPTURE_LOAD(table, member, name) ((table)->member = (PFN_##name)get_proc(device, #name))
