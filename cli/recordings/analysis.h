/* SPDX-License-Identifier: MIT */
/* All that reports and comparisons need of a recording, gathered in one reading. */
#pragma once

#include "cli/base/statistics.h"
#include "cli/recordings/gallery.h"
#include "cli/recordings/stutters.h"

struct counter_history {
	const struct counter *counter;
	struct counter_summary summary;
	struct track track;
};

/* A subject's frames or samples. */
struct run {
	const struct subject *subject;
	uint64_t length;
	size_t point_limit; /* of each of its tracks */
	double first_time, last_time;
	struct track times; /* seconds from the first */

	struct counter_history **counters; /* by name */
	size_t counter_count, counter_capacity;
	void *counter_tree;

	struct frame_statistics statistics;
	uint64_t estimated;   /* frames whose GPU time is an estimate */
	uint32_t flags;       /* of any frame */
	uint64_t busy_frames; /* that have both times */
	double gpu_sum, cpu_sum;
	struct track indexes, gpu, cpu, stutter_marks;
	struct passes passes;
	struct stutters stutters;
};

struct analysis {
	struct recording recording;
	struct run **runs; /* programs first, and the longest first */
	size_t run_count, run_capacity;
	struct gallery gallery;
	size_t pass_room, track_room, detail_room;
};

/* Returns 0, or -1 once it has told the user why not. Release the analysis in either case. */
int analysis_read(struct analysis *analysis, const char *path, const struct filter *filter);
void analysis_release(struct analysis *analysis);

double run_seconds(const struct run *run);

/* The share of the time that the GPU worked for it, or NaN. */
double run_gpu_busy(const struct run *run);
enum cause run_bound(const struct run *run);

/* The frame rate that the slowest `percent` of frames fall below; NaN with too few frames. */
double run_low_fps(struct run *run, double percent);
