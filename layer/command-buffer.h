/* SPDX-License-Identifier: MIT */
/* The program's command buffers, from allocation to release. */
#pragma once

#include "layer/recording.h"

struct render_pass;

struct command_pool {
	struct list buffers;
	uint32_t family;
	bool is_protected;
};

struct command_buffer {
	struct recording recording;
	struct command_pool *pool;
	struct list link;
	bool is_secondary;

	/* Of the pass that is being recorded. */
	const struct render_pass *render_pass;
	uint32_t subpass; /* the next to begin */
	uint32_t views;
	bool will_suspend;
};

/* NULL if there was no memory to track it. Such a buffer is only timed. */
static inline struct command_buffer *command_buffer_of(struct device *device,
						       VkCommandBuffer handle)
{
	return map_get(&device->command_buffers, (uintptr_t)handle);
}

void command_buffers_release(struct device *device);
