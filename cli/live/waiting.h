/* SPDX-License-Identifier: MIT */
/* The parts of an event loop that ends cleanly on a signal. */
#pragma once

#include <gpuc.h>

/* A signal handler may call this. */
void request_stop(void);
bool stop_is_wanted(void);

/* A second signal ends the process at once. Under nohup, a hang-up stays ignored. */
void stop_on_signals(void);

enum wakeup {
	WAKEUP_TIMEOUT,
	WAKEUP_OTHER, /* the client, or a signal */
	WAKEUP_FD,
};

/* Waits for the client, for `fd` unless it is -1, or for a new request to stop. */
enum wakeup wait_for(struct gpuc_client *client, int fd, int timeout_ms);

/* Hands over the events that are there, up to a fair share. Returns whether there may be more. */
bool take_events(struct gpuc_client *client,
		 void (*handle)(const struct gpuc_event *event, void *data), void *data);
