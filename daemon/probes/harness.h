/* SPDX-License-Identifier: MIT */
/* What the parts of the harness know of each other. Sources use probe.h alone. */
#pragma once

#include <stdatomic.h>

#include "daemon/probes/probe.h"

/* probe.c */
const char *probe_name(void);
_Noreturn void probe_give_up(const char *what, int error);
void probe_start_thread(void *(*run)(void *), void *data);
void probe_write(struct buffer *output, const struct message *message);
void probe_write_counter(struct buffer *output, uint32_t feed_id,
			 const struct counter_info *counter);
/* Sends and empties `output`, or only empties it if `cancelled` is set by the time it may send. */
void probe_flush(struct buffer *output, const atomic_bool *cancelled);

/* feed.c */
void feeds_discover(const struct source *source);
void feeds_dispatch(const struct message *message);

/* lane.c */
struct lane *lane_new(uint32_t feed_id, const struct lane_ops *ops, void *data);
void lane_add_channel(struct lane *lane, uint32_t position, const struct counter_info *counter,
		      const void *data);
void lane_deliver(struct lane *lane, const struct message *message, uint32_t announced_count);
/* The lane sends nothing more, and frees itself when its thread gets to it. */
void lane_end(struct lane *lane);

/* grid.c: turns `start`, `read` and `stop` into `plan` and `step`. */
struct grid {
	const struct lane_ops *ops;
	void *data;
	struct buffer planned, due; /* of struct channel * */
	struct buffer readings;
	bool started;
	int error;
	uint64_t retry_ns, poll_ns, suspend_state;
};

void grid_plan(struct grid *grid, struct lane *lane, const struct plan *plan);
uint64_t grid_step(struct grid *grid, struct lane *lane, uint64_t now);
void grid_release(struct grid *grid);
