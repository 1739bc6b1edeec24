/* SPDX-License-Identifier: MIT */
/* Reads what docs/recording.md describes. What a line lacks is NaN or "", and all text is clean. */
#pragma once

#include <gpuc.h>

#define FORMAT_VERSION 1
#define NAME_SIZE 128
#define SUBJECTS_MAX 16384
#define COUNTERS_MAX 4096

/* Whose lines they are: a context of a process on a device, or for samples the device itself. */
struct subject {
	size_t index; /* from 0, in order of appearance */
	bool has_frames;
	uint32_t pid, context;
	char process[NAME_SIZE], device[NAME_SIZE], device_name[NAME_SIZE];
};

struct counter {
	size_t index; /* from 0, in order of appearance */
	char name[NAME_SIZE];
	char *description;
	enum gpuc_unit unit;
	enum gpuc_combine combine;
};

struct reading {
	const struct counter *counter;
	double number, coverage;
	enum gpuc_status status;
};

struct range {
	const char *raw_label; /* not yet clean, since most readers need that only once */
	enum gpuc_range_kind kind;
	double depth, begin_time, time_ms;
};

struct frame {
	double index, begin_time, end_time, cpu_time_ms, gpu_start_time, gpu_end_time;
	double time_ms, time_coverage;
	enum gpuc_status time_status;
	double views, ui_views;
	const char *delimiter, *view_method;
	uint32_t flags;
	/* cpu_time_ms, or where a line has no such key, the time since the previous frame began */
	double interval_ms;

	const struct range *ranges;
	size_t range_count;
};

struct sample {
	double time_ns, duration_ns;
};

/* One counter of one pass. */
struct grid {
	uint32_t pid;
	double frame_index;
	char pass[NAME_SIZE];
	uint32_t layer;
	const struct counter *counter;
	uint32_t width, height, region_width, region_height, columns, rows;
	double *values; /* row by row */
};

/* What to do with each kind of line. Any may be NULL. Only subjects and counters outlast a call. */
struct visitor {
	void (*frame)(void *data, const struct subject *subject, const struct frame *frame,
		      const struct reading *readings, size_t count);
	void (*sample)(void *data, const struct subject *subject, const struct sample *sample,
		       const struct reading *readings, size_t count);
	void (*grid)(void *data, const struct grid *grid);
};

/* Zero and NULL let everything through. */
struct filter {
	uint32_t pid;
	const char *process;
	const char *device; /* an id, or an index into the header's devices */
};

/* clang-format off */
#define FILTER_OPTIONS(filter) \
	{ "pid", 'p', "PID", "only this process", parse_pid, &(filter).pid }, \
	{ "process", 0, "NAME", "only processes of this name", parse_text, &(filter).process }, \
	OPTION_DEVICE(&(filter).device)
/* clang-format on */

struct recording {
	const char *name;
	char command[1024], created[NAME_SIZE];
	double lost;            /* frames or samples that a full queue dropped */
	uint64_t gaps, damaged; /* breaks in measuring, and lines that could not be read */
	bool cut_off;
	uint64_t skipped_passes;     /* that could not be measured by region */
	char skip_reason[NAME_SIZE]; /* of the latest */

	struct catalogue *catalogue;
};

/*
 * Visits every line of the file, or of standard input for "-", and warns of those it cannot read.
 * Returns 0, or -1 once it has told the user why not. Release the recording in either case.
 */
int recording_read(struct recording *recording, const char *path, const struct filter *filter,
		   const struct visitor *visitor, void *data);
void recording_release(struct recording *recording);

/* Tells the user that it lacks, say, "frames". Returns -1. */
int recording_lacks(const struct recording *recording, const struct filter *filter,
		    const char *what);
