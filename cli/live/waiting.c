/* SPDX-License-Identifier: MIT */
#include <poll.h>
#include <signal.h>

#include "cli/live/waiting.h"
#include "protocol/util.h"

#define EVENTS_PER_TURN 1024

static volatile sig_atomic_t stop_wanted;
static bool stop_noticed;

void request_stop(void)
{
	stop_wanted = true;
}

bool stop_is_wanted(void)
{
	return stop_noticed = stop_wanted;
}

static void handle_signal(int number)
{
	request_stop();
}

void stop_on_signals(void)
{
	struct sigaction action = { .sa_handler = handle_signal,
				    .sa_flags = SA_RESTART | SA_RESETHAND };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

/* Signals are held back from the check to the wait, so that none is missed. */
enum wakeup wait_for(struct gpuc_client *client, int fd, int timeout_ms)
{
	struct pollfd fds[] = {
		{ .fd = gpuc_client_get_fd(client), .events = POLLIN },
		{ .fd = fd, .events = POLLIN },
	};
	struct timespec timeout = timespec_from_ns((uint64_t)timeout_ms * NS_PER_MS);
	sigset_t all, usual;
	int ready = -1;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &usual);
	if (stop_noticed || !stop_wanted)
		ready = ppoll(fds, ARRAY_LENGTH(fds), timeout_ms < 0 ? NULL : &timeout, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return fds[1].revents ? WAKEUP_FD : ready == 0 ? WAKEUP_TIMEOUT : WAKEUP_OTHER;
}

bool take_events(struct gpuc_client *client,
		 void (*handle)(const struct gpuc_event *event, void *data), void *data)
{
	const struct gpuc_event *event;

	for (int i = 0; i < EVENTS_PER_TURN; i++) {
		if (gpuc_client_next_event(client, 0, &event) <= 0)
			return false;
		handle(event, data);
	}
	return true;
}
