/* SPDX-License-Identifier: MIT */
/*
 * Packs what all users want from one counter bank into passes, and shares the time among them.
 * Pure, and ignorant of vendors: a bank is blocks with slots, and a counter is a set of events.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Distinct events that are best counted together, being the operands of one counter. */
struct event_set {
	const uint32_t *events;
	uint32_t count;
};

struct want {
	uint32_t user; /* numbered from 0 */
	uint32_t set;
};

struct demand {
	const uint32_t *slots; /* of each block; at least 1 */
	uint32_t block_count;
	const uint32_t *event_blocks; /* the block of each event */
	uint32_t event_count;
	const struct event_set *sets;
	uint32_t set_count;
	const struct want *wants; /* repeats are fine */
	uint32_t want_count;
	uint32_t user_count;
};

struct schedule {
	uint32_t pass_count;
	uint32_t pass_size; /* events in each */
	uint32_t *events;   /* pass after pass */
	float *weights;     /* each pass's share of the time */
};

/*
 * Every wanted event is in some pass, and a set that fits one pass is whole in one. Slots that are
 * left over repeat other events. Each of U users, if it needs k passes, gets at least 1/(U k) of
 * the time for each. Returns 0, -ENOMEM, or -E2BIG for more passes than could be of use.
 */
int schedule_make(const struct demand *demand, struct schedule *ret);
void schedule_release(struct schedule *schedule);

bool event_set_fits_one_pass(const struct demand *demand, const struct event_set *set);
