/* SPDX-License-Identifier: MIT */
/* Makes one value of each counter from the samples of a frame's command buffers. */
#pragma once

#include "protocol/message.h"

/* Zero is empty. It keeps its memory from frame to frame: release `items` at the end. */
struct frame_sums {
	uint32_t buffers;   /* set by the layer: primaries submitted in the frame, on any queue */
	uint32_t eligible;  /* likewise: those that were fit to be sampled */
	uint64_t time_ns;   /* likewise: the frame's GPU time, or 0 */
	uint32_t abandoned; /* samples that had to end early */
	uint64_t slice;     /* of the lease that its samples were taken under, or 0 */
	struct buffer items;
};

/*
 * Adds one command buffer's value. `not_scheduled` means that it had nothing to add, as with a hit
 * rate of no requests. Any other reason for having no number becomes the frame's.
 */
void frame_sums_add(struct frame_sums *sums, uint32_t counter, enum gpuc_combine combine,
		    const struct value *value, uint64_t time_ns);

/*
 * Appends a `struct reading` for each counter that was added. One that missed some of the frame's
 * command buffers is an estimate.
 */
void frame_sums_read(const struct frame_sums *sums, struct buffer *readings);

void frame_sums_forget_samples(struct frame_sums *sums);
