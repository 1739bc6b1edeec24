/* SPDX-License-Identifier: MIT */
/*
 * What one probe can read of one device, or what a program measures on one. A probe's feed outlives
 * its process, so that counters can be listed while the GPU is left alone.
 */
#pragma once

#include <sys/types.h>

#include "daemon/counter.h"
#include "protocol/list.h"

#define FEED_COUNTERS_MAX 2048
#define FEED_BLOCKS_MAX 128

struct program {
	struct user *user;
	pid_t pid;
	uint64_t tag;
	char name[PROCESS_NAME_SIZE];
};

struct feed {
	struct core *core;
	struct device *device;
	struct list device_link;
	struct device_info *info;

	struct source *source;  /* NULL for a program */
	struct program program; /* zero for a probe */
	struct list program_link;
	uint32_t context; /* among the feeds that its process has on the device */

	struct connection *connection; /* NULL once its sender has gone */
	struct list sender_link;
	uint32_t id;
	bool published; /* its announcement is complete */

	struct counter **counters;
	uint32_t counter_count;
	uint32_t first_announced; /* the daemon's own frame counters come before it */
	struct block_info *blocks[FEED_BLOCKS_MAX];
	uint32_t block_count;
	bool has_usage, has_restricted;
	struct list questions; /* see question.h */
	uint32_t question_count;

	struct list bindings; /* every use of its counters */
	struct list taps;     /* of a program: the sessions that follow it */

	struct list stale_link;
	struct buffer plan; /* as last sent */
	bool needed;        /* its plan asks for something */
	bool plan_forced;   /* send it again, for the fresh readings that this prompts */
	uint64_t planned_ns, usage_period_ns;
	bool has_news;      /* readings that sessions have not been told of */
	bool bank_answered; /* the bank has been tried since the plan changed */

	bool wants_lease, pins_clocks;
	uint64_t leased_ns;         /* when its last turn ended, or it joined the queue */
	uint64_t overdue_slice;     /* one that it has yet to release */
	uint64_t overdue_cpu_ns;    /* its process's CPU time, when last looked at */
	uint64_t frame_interval_ns; /* a program's, lately */
	uint64_t heard_ns;          /* when it last sent a result */
};

/* Exactly one of `source` and `program` is given. Returns 0, -EDQUOT or -ENOMEM. */
int feed_new(struct core *core, const struct device_info *info, struct source *source,
	     const struct program *program, struct feed **ret);
int feed_add_block(struct feed *feed, const struct block_info *info);
int feed_add_counter(struct feed *feed, const struct counter_info *info);

/* Completes the announcement, in place of any earlier one of the same source and device. */
int feed_publish(struct feed *feed);
/* Its sender has gone. A program's feed ends once sessions have taken its last frames. */
void feed_disconnect(struct feed *feed);
void feed_free(struct feed *feed);

struct counter *feed_find_counter(const struct feed *feed, const char *name, enum gpuc_scope scope);
/* The counter at a position in a message, if it is one that is read directly. */
struct counter *feed_counter_at(const struct feed *feed, uint32_t position);

void feed_mark_stale(struct feed *feed);
/* Tells each session that reads a probe's feed, once, that its stream has a hole. */
void feed_mark_gap(struct feed *feed);
