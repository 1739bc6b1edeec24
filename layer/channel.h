/* SPDX-License-Identifier: MIT */
/*
 * The process's socket to the daemon, and the messages that wait to go through it. Any thread may
 * send, and none waits for the daemon. Its lock is the last that is taken.
 */
#pragma once

#include <stdbool.h>

#include "protocol/message.h"
#include "protocol/socket.h"

/* These three are called one at a time. Close it after a failure too. */
int channel_open(const struct socket_route *route);
void channel_close(void);
uint64_t channel_number(void); /* counts the openings, and is 0 while it is closed */

/* Whether the program has closed any, as closefrom() does. */
bool channel_has_lost_descriptors(void);

/*
 * Sends what it can, and then waits for input or channel_wake(). Returns 0, -EBADF if descriptors
 * are lost, or -ECONNRESET.
 */
int channel_receive(struct buffer *input);
void channel_wake(void);

/* Queues a message, if this is still the open channel. From then on, not even a crash loses it. */
int channel_send(uint64_t number, const struct message *message);
void channel_flush(void);

/* Whether so much is queued that what can wait should. */
bool channel_is_congested(void);

/* Whether frames must be dropped, to keep room for other messages. */
bool channel_is_full(void);

/* Around a fork. */
void channel_lock(void);
void channel_unlock(void);
