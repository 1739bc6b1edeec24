/* SPDX-License-Identifier: MIT */
/* A tap joins a session to one device or one program, and binds its counters' names to counters. */
#pragma once

#include "daemon/feed.h"

struct session;

/* An operand's share of the sample that is being put together. */
struct operand {
	struct tally tally;
	uint64_t folded_ns; /* how far into the series the tally reaches */
};

struct binding {
	struct list link; /* in the counter's feed */
	struct tap *tap;
	struct counter *counter;  /* NULL if nothing here offers it */
	bool awaited;             /* a feed has been asked to resolve the name */
	uint64_t period_ns;       /* at which a probe is to read it */
	struct operand *operands; /* in a session of samples */
};

struct tap {
	struct session *session;
	struct device *device;
	struct feed *program; /* NULL for the device itself */
	struct list session_link, device_link, program_link;

	struct buffer held; /* frames that wait for a probe's readings, or for their sample */
	uint64_t previous_end_ns;
	uint64_t close_mark; /* see connection_mark() */
	bool closed;         /* its session is closing, and the mark has been reached */

	/* In the sample that is being put together. */
	uint64_t frame_count;
	double gpu_seconds;

	struct binding bindings[]; /* one for each of the session's counters */
};

/* Taps all that the session asks for and may see. Returns 0, -EDQUOT or -ENOMEM. */
int taps_add_session(struct session *session);
void taps_add_device(struct device *device);
void taps_add_program(struct feed *program);

/* Also frees a program's feed, once its sender and its last tap are gone. */
void tap_free(struct tap *tap);
void taps_drop_device(struct device *device);
/* Those that still hold frames stay until the frames are out. */
void taps_drop_program(struct feed *program);

void taps_rebind(struct device *device);
void taps_bind_awaited(struct device *device);

static inline struct counter *binding_operand(const struct binding *binding, uint32_t index)
{
	return binding->counter->feed->counters[binding->counter->operands[index]];
}

/* The value of a binding without a counter. */
static inline struct value binding_missing(const struct binding *binding, enum gpuc_unit unit)
{
	return value_missing(binding->awaited ? GPUC_STATUS_NOT_SCHEDULED : GPUC_STATUS_UNSUPPORTED,
			     unit);
}

/* Whether its source has begun to deliver, or has failed to. */
bool binding_has_started(const struct binding *binding);
