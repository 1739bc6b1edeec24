/* SPDX-License-Identifier: MIT */
/*
 * A frame's passes and labels. Command buffers only note them as events: which frame they fall in,
 * and which labels are open around them, is known when they are replayed at submission. Pure.
 */
#pragma once

#include "layer/views.h"
#include "protocol/array.h"

#define LABEL_DEPTH_MAX 32

/* A stamp is the position of a timestamp among a batch's results, or one of these. */
#define STAMP_NONE UINT32_MAX
#define STAMP_BATCH_BEGIN (UINT32_MAX - 1)
#define STAMP_BATCH_END (UINT32_MAX - 2)

enum event_type {
	EVENT_PASS_BEGIN,
	EVENT_PASS_END,
	EVENT_LABEL_BEGIN,
	EVENT_LABEL_END,
};

struct event {
	uint8_t type;
	struct pass_shape shape; /* of the pass that begins */
	uint32_t stamp;
	uint32_t label; /* where its text starts among the recording's labels */
};

/* The part of a range that ran in one batch. A range's time is the sum of its segments. */
struct segment {
	uint32_t range;
	uint32_t begin, end; /* stamps */
};

struct outline {
	uint64_t serial; /* no two frames of a device share one, and none has 0 */
	bool wants_ranges;
	uint32_t passes;
	struct view_tally views;
	struct buffer ranges; /* struct range */
};

struct open_label {
	char text[LABEL_SIZE];
	uint8_t role;
	bool is_explicit;
	bool is_on_queue;
	bool is_within_pass;
	uint64_t counted_in, listed_in; /* serials of outlines */
	struct segment segment;
};

/* A label may open in one batch and close in a later one, so this belongs to the queue. */
struct label_stack {
	struct open_label labels[LABEL_DEPTH_MAX];
	uint32_t depth;
	uint32_t too_deep;
};

/* One batch on its way through. Set the first three members, and zero the rest. */
struct replay {
	struct label_stack *stack;
	struct outline *outline;
	struct buffer *segments; /* struct segment; NULL if the batch is not timed */
	bool is_in_pass;
	struct pass_shape shape;
	struct segment pass;
};

void outline_reset(struct outline *outline, uint64_t serial, bool wants_ranges);

void labels_push_on_queue(struct label_stack *stack, const char *text);
void labels_pop_on_queue(struct label_stack *stack);

/* For a batch that is not replayed, and so may have closed any command buffer's label. */
void labels_skip_batch(struct label_stack *stack);

void replay_begin(struct replay *replay);
void replay_event(struct replay *replay, const struct event *event, const char *labels,
		  uint32_t first_stamp);
/* The name of the pass that begins next. */
void replay_name_pass(const struct replay *replay, char name[LABEL_SIZE]);
void replay_end(struct replay *replay);

/* A stamp of one recording, once `count` others come before that recording's. */
static inline uint32_t stamp_after(uint32_t stamp, uint32_t count)
{
	return stamp == STAMP_NONE ? stamp : stamp + count;
}
