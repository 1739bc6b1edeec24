/* SPDX-License-Identifier: MIT */
/*
 * The last few seconds of one device-wide counter. It is stored once, and each session draws its
 * own intervals from it, so that no session changes what another's values mean. Pure.
 */
#pragma once

#include "daemon/tally.h"
#include "protocol/records.h"
#include "protocol/util.h"

#define SERIES_HISTORY_NS (4 * NS_PER_S)

struct timed_value {
	struct interval time;
	struct value value;
};

/* Zero is empty. */
struct series {
	struct timed_value *ring;
	uint32_t capacity; /* a power of two */
	uint32_t first, count;
	uint64_t started_ns; /* when its first reading ever ended */
	uint64_t through_ns; /* when its latest did */
};

/* A frame's GPU work, and how close the same program's other frames come to it. */
struct frame_times {
	const struct interval *intervals;
	uint32_t interval_count;
	uint64_t previous_end_ns; /* 0 if there is none */
	uint64_t next_begin_ns;   /* UINT64_MAX if there is none */
};

void series_release(struct series *series);

/* Readings come in order. One that does not is dropped. */
void series_push(struct series *series, struct interval time, const struct value *value);

/*
 * Adds what lies within `span` to a tally, weighted in nanoseconds. A reading that reaches beyond
 * is divided by time, which makes an estimate if the reading is longer than `resolution_ns`.
 */
void series_fold(const struct series *series, enum gpuc_combine combine, struct interval span,
		 uint64_t resolution_ns, struct tally *tally);

/*
 * What was counted during a frame. A reading that touches no other frame counts whole, since the
 * GPU did nothing else for this program in it. One that does is divided by the frames' time in it.
 */
struct value series_attribute(const struct series *series, enum gpuc_combine combine,
			      enum gpuc_unit unit, const struct frame_times *frame);

uint64_t intervals_length(const struct interval *intervals, uint32_t count);
