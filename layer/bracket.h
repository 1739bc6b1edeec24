/* SPDX-License-Identifier: MIT */
/* One use of a bracket: what is recorded in it, and what its results add to a frame. */
#pragma once

#include "layer/command-buffer.h"
#include "layer/queue.h"

/* Consecutive command buffers of one batch. */
struct group {
	const VkCommandBuffer *buffers;
	uint32_t count;
};

/*
 * Readies a bracket for a group, and counts it as running until the queue's timeline reaches
 * `signal`. `frame` may be NULL, and must be unless queue_can_time(). Returns NULL on failure.
 */
struct bracket *bracket_start(struct queue *queue, struct group group, struct frame_state *frame,
			      uint64_t signal, uint64_t now);

/*
 * During a call on the queue, for its brackets from this signal on: they will not reach the GPU.
 * The program may submit its buffers again, so those get back what they lent.
 */
void brackets_withdraw(struct queue *queue, uint64_t signal);

/* For the queue's oldest, once it has finished or is void. */
void bracket_finish(struct queue *queue, struct bracket *bracket, uint64_t now);
