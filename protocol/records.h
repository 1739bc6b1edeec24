/* SPDX-License-Identifier: MIT */
/*
 * Records that travel as they lie in memory. Each has no hidden padding and a size that is a
 * multiple of 8, so 32- and 64-bit peers agree on it.
 */
#pragma once

#include "protocol/value.h"

#define NAME_SIZE 128 /* of a device id or counter name, with its NUL */
#define LABEL_SIZE 64
#define PROCESS_NAME_SIZE 32
#define CGROUP_SIZE 256
#define USAGE_NAME_SIZE 44

/* A value of the counter that its feed announced at this position. */
struct reading {
	uint32_t counter;
	uint32_t reserved;
	struct value value;
};

struct interval {
	uint64_t begin_ns, end_ns;
};

/* The fixed part of the frame aggregate. A time or interval of 0 was not measured. */
struct frame_record {
	uint64_t index;
	uint64_t begin_ns;
	uint64_t end_ns;          /* when its delimiter came, on the CPU */
	uint64_t cpu_interval_ns; /* since the previous frame ended */
	struct interval gpu;      /* from its first GPU work to its last */
	struct value time;        /* nanoseconds of GPU work: the union over queues */
	uint32_t views;
	uint32_t ui_views;
	uint32_t flags;       /* enum gpuc_frame_flag */
	uint16_t delimiter;   /* enum gpuc_delimiter */
	uint16_t view_method; /* enum gpuc_view_method */
};

/* A render pass or labelled range. A frame lists them as they opened, so parents come first. */
struct range {
	char label[LABEL_SIZE]; /* for a pass: the innermost label around it, else "pass N" */
	uint32_t kind;          /* enum gpuc_range_kind */
	uint32_t depth;         /* how many labelled ranges enclose it */
	uint64_t begin_ns;
	struct value time; /* nanoseconds */
};

/* One layer of one render pass, cut into regions. A pass that was skipped has no sizes. */
struct pass_grid {
	char pass[LABEL_SIZE]; /* named as its range is */
	uint64_t frame_index;
	uint32_t pass_index, layer;
	uint32_t width, height, region_width, region_height;
	uint32_t skip; /* enum gpuc_skip */
	uint32_t reserved;
};

struct grid_counter {
	uint32_t counter; /* from a program: its position in the feed */
	uint32_t unit;    /* from the daemon, as is the name */
	char name[NAME_SIZE];
};

static inline uint32_t regions_across(uint32_t pixels, uint32_t region)
{
	return pixels && region ? (pixels - 1) / region + 1 : 0;
}

static inline uint32_t grid_columns(const struct pass_grid *grid)
{
	return regions_across(grid->width, grid->region_width);
}

static inline uint32_t grid_rows(const struct pass_grid *grid)
{
	return regions_across(grid->height, grid->region_height);
}

static inline uint64_t grid_regions(const struct pass_grid *grid)
{
	return (uint64_t)grid_columns(grid) * grid_rows(grid);
}

#define PLAN_ALL_PASSES UINT32_MAX
#define PLAN_USAGE UINT32_MAX

/* A counter appears once for each period and pass that it is wanted in. */
struct plan_entry {
	uint32_t counter;   /* its position in the feed, or PLAN_USAGE for use by process */
	uint32_t pass;      /* PLAN_ALL_PASSES for a counter outside the shared bank */
	uint64_t period_ns; /* read at every multiple of this; 0 in a program's plan */
};

struct usage_process {
	uint32_t pid; /* 0 in a row that sums a cgroup */
	uint32_t uid;
	char name[PROCESS_NAME_SIZE];
	char cgroup[CGROUP_SIZE];
};

/* Engines and kinds of memory differ by driver, so these values carry their names. */
struct usage_value {
	uint32_t process; /* its row; values are sorted by it */
	char name[USAGE_NAME_SIZE];
	struct value value;
};

_Static_assert(sizeof(struct value) == 16, "wire size");
_Static_assert(sizeof(struct reading) == 24, "wire size");
_Static_assert(sizeof(struct frame_record) == 80, "wire size");
_Static_assert(sizeof(struct range) == 96, "wire size");
_Static_assert(sizeof(struct pass_grid) == 104, "wire size");
_Static_assert(sizeof(struct grid_counter) == 136, "wire size");
_Static_assert(sizeof(struct plan_entry) == 16, "wire size");
_Static_assert(sizeof(struct usage_process) == 296, "wire size");
_Static_assert(sizeof(struct usage_value) == 64, "wire size");
