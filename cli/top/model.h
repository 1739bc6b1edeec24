/* SPDX-License-Identifier: MIT */
/* What gpuc top knows. */
#pragma once

#include "cli/live/monitor.h"
#include "cli/top/history.h"

#define FRAME_SLOT_MS 100
#define TRACK_COUNT 5

/* The sensors that get a graph, best first. */
struct track {
	const char *title, *counter;
	const char *limit; /* the counter that is its full scale, or NULL */
	enum gpuc_unit unit;
	double least; /* of its scale, if it has no limit */
};

extern const struct track tracks[TRACK_COUNT];

/* A monitored GPU's data. */
struct gpu_history {
	struct history tracks[TRACK_COUNT];
	uint64_t slot;
};

struct mean {
	double sum, count; /* since the last tick */
	double latest;     /* over the period before it, or NaN */
};

struct program {
	uint32_t pid, context;
	char *process, *device;
	struct history gpu_history, cpu_history;
	struct mean gpu_ms, cpu_ms;
	uint64_t seen_ns;
};

/* A process on a GPU, until the next event or tick. Either of its two parts may be NULL. */
struct row {
	uint32_t pid;
	const char *process, *device;
	const struct usage_row *usage;
	const struct program *program;
};

enum order {
	ORDER_BUSY,
	ORDER_MEMORY,
	ORDER_PID,
	ORDER_COUNT,
};

struct model {
	struct monitor monitor;
	struct program *programs;
	size_t program_count;
	bool changed, disconnected;

	enum order order;
	struct row *rows; /* as of model_sort() */
	size_t row_count;
	size_t selected;
	uint32_t selected_pid; /* which the selection follows; 0 until a key is pressed */
};

/* The data is the model. */
void model_handle(const struct gpuc_event *event, void *data);

/* Once a period: closes the means, and forgets programs that have stopped drawing. */
void model_tick(struct model *model);

void model_sort(struct model *model);
void model_move_selection(struct model *model, int rows);
void model_release(struct model *model);

const struct gpuc_value *row_value(const struct row *row, const char *name);
uint32_t row_context(const struct row *row);
