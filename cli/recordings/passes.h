/* SPDX-License-Identifier: MIT */
/*
 * What each pass and labelled range costs. Each is known by its path, and is charged only its own
 * time, without that of the ranges inside it. So the costs add up, and a parent is never blamed.
 */
#pragma once

#include "cli/recordings/recording.h"
#include "cli/recordings/track.h"

#define PASSES_MAX 2048

struct pass {
	struct pass *parent;
	const char *raw_label;
	char *name; /* "scene / sky" */

	uint64_t frames;     /* in which it ran */
	uint64_t unmeasured; /* frames in which it ran without a time */
	uint64_t stutters;
	double sum, max; /* own time a frame, in milliseconds */
	double nested_sum;
	struct track track;

	uint64_t latest_frame;
	double latest_ms;
	double usual_ms; /* a moving mean, in which a frame without it counts as 0 */
	uint64_t usual_frame;
};

/* Empty when zeroed. */
struct passes {
	struct pass **all;
	size_t count, capacity;
	uint64_t frames; /* that had ranges and a GPU time */
	double gpu_sum;
	double start_up_ms; /* of a first frame that was left out, or 0 */
	struct track gpu;

	void *tree;
	struct pass **touched;
	size_t touched_count, touched_capacity;
};

/* The pass that ran furthest over its usual time in one frame. */
struct suspect {
	struct pass *pass;
	double excess_ms;
};

void passes_release(struct passes *passes);

/* Each new pass takes one from `*room`. Once that is 0, new ones are counted together. */
struct suspect passes_add_frame(struct passes *passes, struct place place,
				const struct frame *frame, size_t *room);

/* Sorts them, costliest first. */
void passes_finish(struct passes *passes);

/* Milliseconds a frame. */
double pass_mean(const struct passes *passes, const struct pass *pass);
double pass_mean_with_nested(const struct passes *passes, const struct pass *pass);
/* Of the GPU time, from 0 to 1. */
double pass_share(const struct passes *passes, const struct pass *pass);
/* Its mean at one point of its track. */
double pass_mean_at(const struct passes *passes, const struct pass *pass, size_t index);
