/* SPDX-License-Identifier: MIT */
/* A program's queue, and the brackets that are on their way through it. */
#pragma once

#include "layer/readback.h"

/* Any more have no timestamps, and only reset the queries in the program's buffers. */
#define BRACKETS_MAX 2048

/* What a bracket has taken over from a recording: its sample, its query blocks or both. */
struct loan {
	struct recording *recording; /* valid only during the call that submits it */
	struct capture_sample *sample;
};

/* Two command buffers of the layer's own, each with a timestamp, put around the program's. */
struct bracket {
	struct list link;
	VkCommandBuffer begin, end;
	uint32_t index;

	/* What they were last recorded with, so that a like use can take them as they are. */
	bool is_recorded;
	struct buffer recorded_blocks;
	uint32_t recorded_offset;

	/* Of its current use. */
	struct frame_state *frame; /* NULL if nobody wants the results */
	uint64_t signal;           /* the queue's timeline reaches this once it has finished */
	VkFence fence;             /* the program's, if this was the last bracket of its call */
	uint64_t serial, submit_ns;
	bool is_void;          /* it never reached the GPU */
	uint32_t buffer_count; /* the program's */
	struct buffer loans;   /* struct loan */
	struct buffer segments;
	struct buffer
		blocks; /* struct query_block: its recordings' stamps, then their statistics */
	uint32_t spans;
	bool owns_blocks;         /* so the host resets and reads them */
	uint32_t readback_offset; /* else where the GPU copies them to, or 0 */
	uint64_t readback_taken;
};

struct queue {
	VkQueue handle;
	struct device *device;
	uint32_t family;
	uint32_t timestamp_bits; /* 0 if it cannot be timed */

	/* Held during a call on the queue, since a queue may be internally synchronised. */
	pthread_mutex_t lock;
	struct arena arena;

	/* Guarded by the device's lock. The Vulkan objects are made when first needed. */
	VkSemaphore timeline;
	uint64_t last_signal;
	VkCommandPool command_pool;
	VkQueryPool query_pool; /* two for each bracket */
	struct readback readback;
	struct list running; /* oldest first */
	struct list spare, spare_untimed;
	uint32_t bracket_count;
	struct label_stack labels;
};

bool queues_create(struct device *device, const VkDeviceCreateInfo *info);
void queues_destroy(struct device *device);

/* NULL for a queue that the device was not created with. */
struct queue *queue_of(struct device *device, VkQueue handle);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared here. */
#define device_for_each_queue(queue, device)                                                       \
	for (struct queue *queue = (device)->queues;                                               \
	     queue < (device)->queues + (device)->queue_count; queue++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool bracket_is_timed(const struct bracket *bracket)
{
	return bracket->index < BRACKETS_MAX;
}

static inline bool queue_can_time(const struct queue *queue)
{
	return !list_is_empty(&queue->spare) || queue->bracket_count < BRACKETS_MAX;
}

/* Adds a spare bracket if there is none, and returns it. NULL on failure. */
struct bracket *queue_spare_bracket(struct queue *queue);
void queue_keep_spare(struct queue *queue, struct bracket *bracket);
