/* SPDX-License-Identifier: MIT */
/*
 * Finds out which brackets have finished. A thread for each device does so while someone listens,
 * and sends the frames. The program's threads do it too when they have just waited for the GPU, so
 * that what the program knows to be finished survives its crash.
 */
#pragma once

#include "layer/worker.h"

struct device;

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

/* These three need the device's lock. None waits. */
void collector_follow_plan(struct device *device);
void collect(struct device *device);
void collector_note_loss(struct device *device);

/* After a call on a queue, without the lock. */
void collector_notify(struct device *device);

/* Both wait a little for work that is still running, and send what there is. */
void collector_finish_at_exit(struct device *device);
void collector_finish(struct device *device);
