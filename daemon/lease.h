/* SPDX-License-Identifier: MIT */
/* The right to program one GPU's counter bank, which goes round in numbered slices of time. */
#pragma once

#include "protocol/records.h"

struct device;
struct feed;

struct lease {
	struct feed *holder;
	uint64_t slice;
	uint64_t granted_ns;
	uint64_t drained_ns;    /* when the last holder that left out of turn is surely gone */
	uint64_t ends_ns;       /* when the holder's turn is over, if another is waiting */
	uint64_t recalled_ns;   /* 0 unless the holder has been asked to give it back */
	uint64_t disturbed_ns;  /* until then, a former holder may have been using the bank */
	struct interval pinned; /* when a holder last fixed the clocks */
	unsigned overdue_count;
	bool withheld; /* paused, or another daemon has the GPU */
	int lock_fd;
	struct timer *timer;
};

int lease_init(struct device *device);
void lease_release(struct device *device);

/* Recalls and hands out the lease as is due. */
void lease_update(struct device *device);

/* The feed's GPU work under that slice has finished. */
void lease_take_back(struct feed *feed, uint64_t slice);
/* The feed's sender has gone. */
void lease_forget(struct feed *feed);

/* Whether the feed had the bank to itself for a sample that it began at that time. */
bool lease_vouches(struct feed *feed, uint64_t slice, uint64_t begin_ns);
bool lease_pinned_clocks(const struct lease *lease, struct interval time);

/* Whether it is a program that has stopped drawing, and so gets no turn while others want one. */
bool lease_finds_idle(const struct feed *feed, uint64_t now);
