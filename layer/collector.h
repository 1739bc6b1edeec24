/* SPDX-License-Identifier: MIT */
/*
 * Finds out which brackets have finished. While someone listens, a thread for each device does so,
 * and sends the frames.
 */
#pragma once

#include "layer/worker.h"

struct device;
struct queue;

/* What the thread must be woken for. While it polls, that is nothing. */
enum collector_interest {
	INTEREST_NONE,
	INTEREST_CLOSED_FRAME,
	INTEREST_ANY_WORK,
};

struct collector {
	struct worker worker;
	_Atomic enum collector_interest interest;
	atomic_bool is_exiting;
	uint64_t last_round_ns;
};

/* These need the device's lock. None waits. */
void collector_follow_plan(struct device *device);
void collect(struct device *device);
void collect_up_to(struct queue *queue, uint64_t reached);
void collector_note_loss(struct device *device);

/* After a call on a queue, without the lock. */
void collector_notify(struct device *device);

/* Both wait a little for work that is still running, and send what there is. */
void collector_finish_at_exit(struct device *device);
void collector_finish(struct device *device);
