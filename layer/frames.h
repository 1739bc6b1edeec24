/* SPDX-License-Identifier: MIT */
/*
 * Cuts a device's submissions into frames. It does so with nobody listening too, so that frames
 * keep their numbers and measuring always starts with a whole one. Pure.
 */
#pragma once

#include "counters/frame-sums.h"
#include "counters/pipeline.h"
#include "layer/outline.h"
#include "protocol/list.h"

/* A frame that runs past either of these is closed and flagged. */
#define FRAME_BATCHES_MAX 1024
#define FRAME_DURATION_MAX_NS (5 * NS_PER_S)

#define OPEN_FRAMES_MAX 8
#define CLOSED_FRAMES_MAX 8192
#define WINDOWS_MAX 16

/* How much of something was measured, and why not the rest. */
struct share {
	uint32_t total, measured;
	enum gpuc_status why_not;
};

struct frame_state {
	struct list link;
	bool is_measured;
	bool is_dropped; /* wanted, but counted as lost */
	bool has_id;
	uint64_t id; /* the program's, from VK_EXT_frame_boundary */
	uint64_t first_submit_ns, last_activity_ns;
	uint32_t running; /* brackets that the GPU has not finished */
	struct frame_record record;
	struct outline outline;
	struct share batches, spans;
	uint64_t statistics[PIPELINE_COUNTER_COUNT];
	struct buffer region_passes; /* until regions_report() has dealt with them */
	bool has_woken_collector;
	struct frame_sums sums;  /* of hardware counters */
	struct buffer intervals; /* struct interval, in unwrapped ticks */
};

/* A VkFrameBoundaryEXT. */
struct boundary {
	bool is_given, ends_frame;
	uint64_t id;
};

struct frames {
	uint32_t plan_flags;
	enum gpuc_delimiter delimiter;
	bool is_guessing; /* boundaries are enabled, but none has come */
	bool has_delimited;
	struct list open;   /* the newest is last */
	struct list closed; /* measured ones, in order, until they are reported */
	struct list spare;
	uint32_t open_count, closed_count;
	uint64_t next_index, last_serial, last_id;
	uint64_t last_begin_ns, last_end_ns;
	uint64_t dropped;
	uint64_t main_swapchain;
	uint64_t presented[WINDOWS_MAX]; /* other swapchains, during this frame */
	uint32_t presented_count;
};

void frames_init(struct frames *frames, bool can_present, bool can_mark_boundaries);
void frames_release(struct frames *frames);

/* The frame that a batch with work belongs to. NULL when out of memory. */
struct frame_state *frames_add_batch(struct frames *frames, struct boundary boundary, uint64_t now);

/* After each batch, with work or without. */
void frames_end_batch(struct frames *frames, struct boundary boundary, uint64_t now);

void frames_end_submit(struct frames *frames, uint64_t now);

/* Ask for each swapchain of a present. If any is the main one, the present ends the frame. */
bool frames_is_main_swapchain(struct frames *frames, uint64_t swapchain);
void frames_end_present(struct frames *frames, uint64_t now);
void frames_add_swapchain(struct frames *frames, uint64_t swapchain, uint64_t replaced);
void frames_remove_swapchain(struct frames *frames, uint64_t swapchain);

void frames_mark_begin(struct frames *frames, uint64_t now);
void frames_mark_end(struct frames *frames, uint32_t views, uint32_t ui_views, uint64_t now);

/* Closes what the program has left open for too long. Returns when to call again, or UINT64_MAX. */
uint64_t frames_expire(struct frames *frames, uint64_t now);

/* The program is ending. Work after its last frame is no frame, unless it never ended one. */
void frames_finish(struct frames *frames, uint64_t now);

/* Marks the closed frames as dropped, and returns how many were not already. */
uint32_t frames_give_up(struct frames *frames);

/* The oldest closed frame, or NULL. */
struct frame_state *frames_oldest(struct frames *frames);
void frames_remove_oldest(struct frames *frames);

static inline void share_miss(struct share *share, enum gpuc_status why)
{
	share->why_not = MAX(share->why_not, why);
}

/* A sum over the measured part, scaled up to the whole. */
struct value share_value(const struct share *share, double sum, enum gpuc_unit unit);
