/* SPDX-License-Identifier: MIT */
/* The daemon's end of a probe's or a program's connection: its feeds, and messages about them. */
#pragma once

#include "daemon/feed.h"

struct sender {
	struct core *core;
	struct connection *connection;
	struct source *source;  /* NULL for a program */
	struct program program; /* zero for a probe */
	struct list feeds;
};

/* A negative errno means that the connection must end. */
int sender_handle(struct sender *sender, const struct message *message);
/* Passes on the readings of all the messages since the last call. */
void sender_catch_up(struct sender *sender);
void sender_disconnect(struct sender *sender);
