/* SPDX-License-Identifier: MIT */
/* One counter of one feed, and how its value follows from its operands'. */
#pragma once

#include "counters/formula.h"
#include "daemon/series.h"
#include "protocol/message.h"

/* The counters that the daemon itself derives from every frame. */
enum frame_counter {
	FRAME_COUNT,
	FRAME_GPU_TIME,
	FRAME_CPU_TIME,
	FRAME_RATE,
	FRAME_COUNTER_COUNT,
};

extern const struct counter_info frame_counters[FRAME_COUNTER_COUNT];

struct frame_value {
	uint64_t frame; /* its index plus one */
	struct value value;
};

struct counter {
	struct counter_info *info;
	struct feed *feed;
	uint32_t index; /* in the feed */

	struct formula *formula;  /* NULL if it is read directly */
	const uint32_t *operands; /* as indexes; a direct counter is its own operand */
	uint32_t operand_count;
	bool spans_passes;   /* its operands are never read together */
	uint64_t planned_ns; /* since when it has been in the plan, or 0 */
	uint64_t period_ns;  /* the shortest that it is planned at */

	/* From a probe. */
	struct series series;
	struct timed_value public_reading; /* renewed once in each public period, at most */

	/* From a program. */
	struct frame_value latest;
	struct frame_value recent; /* a moving mean, as of the last frame that had a number */
	uint32_t recent_count;
};

/* One allocation each, with no NULL text. Free with free(). */
struct counter_info *counter_info_clone(const struct counter_info *info);
struct device_info *device_info_clone(const struct device_info *info);
struct block_info *block_info_clone(const struct block_info *info);

static inline bool scope_is_per_frame(enum gpuc_scope scope)
{
	return scope == GPUC_SCOPE_FRAME || scope == GPUC_SCOPE_REGION;
}

/* `seconds` is the length of what the operands were measured over. */
struct value counter_evaluate(const struct counter *counter, const struct value *operands,
			      double seconds);

/*
 * Whether a frame gets the part of this device-wide counter that fell within its GPU work. The
 * others are sensors, of which a frame gets the public reading of its time.
 */
static inline bool counter_is_attributed(const struct counter *counter)
{
	return counter->info->scope == GPUC_SCOPE_DEVICE &&
	       (counter->info->flags & GPUC_COUNTER_RESTRICTED) &&
	       counter->info->combine != GPUC_COMBINE_LAST;
}

static inline bool counter_needs_lease(const struct counter *counter)
{
	return counter->info->block && !(counter->info->flags & GPUC_COUNTER_EXCLUSIVE);
}
