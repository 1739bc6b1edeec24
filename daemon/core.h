/* SPDX-License-Identifier: MIT */
/* The daemon's state. Changes are noted as they come, and their effects worked out once a loop. */
#pragma once

#include <uv.h>

#include "daemon/front.h"
#include "daemon/settings.h"
#include "daemon/timer.h"
#include "daemon/user.h"

struct core {
	uv_loop_t *loop;
	struct settings settings;
	const char *sysroot;  /* NULL on the real machine */
	bool serves_everyone; /* or only the user who runs it */
	gid_t access_group;
	struct authority *authority;

	struct list users;
	struct list clients;
	struct list sessions; /* whose counters are settled */
	struct list opening;  /* sessions that are not granted yet */
	struct list sources;
	struct list devices;
	struct list programs;    /* the feeds of programs */
	struct list stale_feeds; /* whose plans may be out of date */

	struct timer *settle_timer, *trim_timer;
	bool ready;
	uint64_t suspended_ns; /* CLOCK_BOOTTIME less CLOCK_MONOTONIC, when last looked at */
	struct buffer scratch;

	/* Who keeps the daemon running. */
	unsigned client_count, program_count;
	bool has_had_client;
	void (*settled)(void *data);
	void *settled_data;
};

int core_new(uv_loop_t *loop, const struct settings *settings, const char *sysroot,
	     bool serves_everyone, struct core **ret);
/* The fronts go first. The loop must run on afterwards, to close handles and reap probes. */
void core_free(struct core *core);

/* Sessions that are open keep what they were granted. */
void core_set_settings(struct core *core, const struct settings *settings);

/* Has plans, probes, leases and waiting requests brought up to date before the loop next sleeps. */
void core_changed(struct core *core);

/* Has freed memory handed back to the system soon, so that a crowd that has left leaves no mark. */
void core_trim_soon(struct core *core);

/* If the machine has slept since the last call, marks a gap in every stream and starts afresh. */
void core_notice_suspend(struct core *core);
