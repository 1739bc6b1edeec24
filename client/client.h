/* SPDX-License-Identifier: MIT */
/*
 * Messages take two steps. On arrival they update the client and its sessions, and those of a
 * stream join a queue. gpuc_client_next_event() then turns the queue into events. So a call that
 * waits for an answer can pass a stream's messages by, and keep them in order.
 */
#pragma once

#include "client/event.h"
#include "protocol/list.h"
#include "protocol/socket.h"

#define PENDING 1 /* a result that is not in yet */

struct gpuc_client {
	char *socket_path;
	struct socket_route route; /* of the last attempt to connect */
	int epoll_fd;
	int timer_fd;  /* for reconnecting, and to say that the queue is not empty */
	int socket_fd; /* -1 while disconnected */
	int greeting;  /* PENDING, then 0 or why the connection ended */
	bool awaits_room;
	uint64_t retry_ns;
	uint32_t last_id;

	struct buffer input, output;
	/* The queue has two halves, so that arrivals never move what the current event lends. */
	struct buffer arriving, ready;
	struct gpuc_event event;

	struct list sessions;
	struct call *call;
	uint32_t watch_id;
	bool devices_changed;

	char error[TEXT_SIZE];
};

/* Sets the error text, and returns `code`, a negative errno. */
__attribute__((format(printf, 3, 4))) int client_fail(struct gpuc_client *client, int code,
						      const char *format, ...);
/* Likewise, for a failure that strerror() explains. Passes 0 through. */
int client_check(struct gpuc_client *client, int code);

int client_send(struct gpuc_client *client, const struct message *message);
int client_enqueue(struct gpuc_client *client, const struct message *message);

/* Handles messages until *result is no longer PENDING, and returns it. */
int client_await(struct gpuc_client *client, const int *result, bool may_take_for_ever);

/* Makes the descriptor readable if there are events, which a poll would not otherwise know of. */
void client_announce_events(struct gpuc_client *client);
