/* SPDX-License-Identifier: MIT */
/* Finds the frames that took much longer than those before them, and what is to blame. */
#pragma once

#include "cli/recordings/passes.h"

#define STUTTERS_KEPT 50
#define WINDOW_SIZE 31
#define WINDOW_LEAST 5
#define FRAMES_IN_FLIGHT 4

enum cause {
	CAUSE_GPU,
	CAUSE_CPU,
	CAUSE_UNKNOWN, /* no GPU time was measured */
	CAUSE_COUNT,
};

struct stutter {
	uint64_t position;
	double frame_index;
	double ms, usual_ms;
	enum cause cause;
	struct suspect suspect; /* empty unless one pass explains it */
};

/* The latest times, for their median. */
struct window {
	float arrived[WINDOW_SIZE], sorted[WINDOW_SIZE];
	uint64_t count;
};

struct recent_frame {
	double gpu_ms, excess_ms;
	struct suspect suspect;
	bool exclusive;
};

/* Empty when zeroed. */
struct stutters {
	uint64_t count, by_cause[CAUSE_COUNT];
	struct stutter *worst; /* longest first */
	size_t kept;

	struct window intervals, gpu_times;
	struct recent_frame recent[FRAMES_IN_FLIGHT];
};

void stutters_release(struct stutters *stutters);

/* Returns whether the frame is one. */
bool stutters_add_frame(struct stutters *stutters, uint64_t position, const struct frame *frame,
			struct suspect suspect);

const char *cause_name(enum cause cause);
