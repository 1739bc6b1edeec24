/* SPDX-License-Identifier: MIT */
/*
 * The process's one connection to the daemon. A thread of its own makes it, remakes it and reads
 * from it. Nothing here waits for the daemon, except link_add() for a program that is being run.
 */
#pragma once

#include "layer/channel.h"
#include "protocol/list.h"

struct feed;

/* All but `forked` are called with the list of feeds locked, so never after link_remove(). */
struct feed_handlers {
	void (*announce)(struct feed *feed); /* sends everything from DEVICE to DONE */
	void (*receive)(struct feed *feed, const struct message *message);
	void (*disconnected)(struct feed *feed);
	void (*exiting)(struct feed *feed);
	void (*forked)(struct feed *feed); /* in the child, where it must take no lock */
};

struct feed {
	const struct feed_handlers *handlers;
	struct list link;
	uint32_t id;
	_Atomic uint64_t channel; /* the one that it was announced on */
	bool has_plan;
	bool was_cut_off; /* and owes its clients a gap */
};

/* The connection is kept while anything holds it. */
void link_hold(void);
void link_release(void);

void link_add(struct feed *feed, const struct feed_handlers *handlers);

/* Ends the calls to its handlers. It may still send. */
void link_remove(struct feed *feed);

/* Oldest first. None is added or removed until they are unlocked. */
struct list *link_lock_feeds(void);
void link_unlock_feeds(void);

/* As channel_send(), under the feed's id. */
int link_send(struct feed *feed, struct message message);
