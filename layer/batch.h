/* SPDX-License-Identifier: MIT */
/* One batch of a submission, whichever structure it came in: adds it to a frame, and brackets it.
 */
#pragma once

#include "layer/queue.h"

struct batch {
	const void *info; /* for its chain */
	const VkCommandBuffer *buffers;
	uint32_t count;
	bool is_protected;

	/* What to submit in its place, unless `signal` is 0. It must signal the queue's timeline.
	 */
	VkCommandBuffer *bracketed;
	uint32_t bracketed_count;
	uint64_t signal;
};

/* With the queue's lock and the device's held. */
void batch_account(struct queue *queue, struct batch *batch, uint64_t now);

struct boundary boundary_in(const void *info);
