/* SPDX-License-Identifier: MIT */
/* Messages over one socket, with a bounded queue. It never blocks, and calls back from the loop. */
#pragma once

#include "protocol/message.h"

struct core;
struct user;
struct connection;

struct connection_ops {
	size_t size_max; /* of a message from the peer */
	/* A negative errno ends the connection. */
	int (*message)(void *data, const struct message *message);
	/* Optional: all that has arrived so far is handled. */
	void (*caught_up)(void *data);
	/* Optional: a queue that had no room is empty again. */
	void (*drained)(void *data);
	/* Must free the connection. `error` is 0 if the peer simply left. */
	void (*ended)(void *data, int error);
};

/* Takes the descriptor, even on failure. `user` is NULL for a probe, which is trusted. */
struct connection *connection_new(struct core *core, int fd, struct user *user,
				  const struct connection_ops *ops, void *data);
/* Sends what it can of the queue first. */
void connection_free(struct connection *connection);
void connection_set_ops(struct connection *connection, const struct connection_ops *ops);

/* Whether the queue is short enough for a message that could be dropped instead. */
bool connection_has_room(struct connection *connection);
/* Queues a message that is due within the latency. If that fails, the connection ends. */
void connection_send(struct connection *connection, const struct message *message,
		     uint64_t latency_ns);
/* The same, at once, for what message_write() made. An empty buffer means that it failed. */
void connection_send_encoded(struct connection *connection, const struct buffer *message);

/* A mark for everything that the peer has sent by now, and whether all of that is handled. */
uint64_t connection_mark(const struct connection *connection);
bool connection_has_reached(const struct connection *connection, uint64_t mark);
