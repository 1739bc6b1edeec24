/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>

#include "cli/live.h"
#include "cli/print.h"
#include "protocol/util.h"

#define DRAIN_TIMEOUT_S 30

struct progress {
	uint64_t taken;
	bool over;
};

static volatile sig_atomic_t stop_wanted;

int live_connect(struct live *live)
{
	*live = (struct live){ .client = connect_to_daemon(), .until_fd = -1 };
	if (!live->client)
		return EXIT_FAILURE;
	if (gpuc_client_list_devices(live->client, &live->devices) < 0)
		return print_client_error(live->client);
	return EXIT_SUCCESS;
}

int live_open(struct live *live, const struct gpuc_request *request)
{
	size_t count = live->session_count;

	live->sessions = must(reallocarray(live->sessions, count + 1, sizeof(*live->sessions)));
	live->progress = must(reallocarray(live->progress, count + 1, sizeof(*live->progress)));
	live->progress[count] = (struct progress){ 0 };

	int r = gpuc_session_open(live->client, request, &live->sessions[count]);

	live->session_count += r == 0;
	return r;
}

void live_stop(void)
{
	stop_wanted = true;
}

static bool is_over(const struct live *live)
{
	for (size_t i = 0; i < live->session_count; i++)
		if (!live->progress[i].over)
			return false;
	return true;
}

static struct progress *progress_of(struct live *live, const struct gpuc_session *session)
{
	for (size_t i = 0; i < live->session_count; i++)
		if (live->sessions[i] == session)
			return &live->progress[i];
	return NULL;
}

static void note_loss(struct live *live, const struct gpuc_event *event)
{
	bool gap = gpuc_event_get_type(event) == GPUC_EVENT_GAP;

	live->lost += gpuc_event_get_lost_count(event);
	live->gaps += gap;
	if (live->outlives_output || live->recorder.stream == stdout)
		return;
	fflush(stdout);
	if (gap)
		print_error(
			"measuring broke off: gpucd left, the GPU was lost or the machine slept");
	else
		print_error("%" PRIu64 " lost here, because they were not read in time",
			    gpuc_event_get_lost_count(event));
}

static int take(struct live *live, const struct gpuc_event *event)
{
	struct progress *progress = progress_of(live, gpuc_event_get_session(event));
	enum gpuc_event_type type = gpuc_event_get_type(event);

	if (!progress || progress->over)
		return EXIT_SUCCESS;
	recorder_write(&live->recorder, event);
	if (type == GPUC_EVENT_FRAME || type == GPUC_EVENT_SAMPLE) {
		if (live->show)
			live->show(event, live->data);
		progress->over = ++progress->taken == live->limit;
	} else if (type == GPUC_EVENT_LOST || type == GPUC_EVENT_GAP) {
		note_loss(live, event);
	} else if (type == GPUC_EVENT_END) {
		progress->over = true;
	}
	return gpuc_event_get_error(event) ? print_error("%s", gpuc_event_get_error(event))
					   : EXIT_SUCCESS;
}

/* Signals are held back from the check to the wait, so that none is missed. False on a timeout. */
static bool wait_for_events(struct live *live, bool stopping)
{
	struct pollfd fds[] = {
		{ .fd = gpuc_client_get_fd(live->client), .events = POLLIN },
		{ .fd = stopping ? -1 : live->until_fd, .events = POLLIN },
	};
	struct timespec patience = { .tv_sec = DRAIN_TIMEOUT_S };
	sigset_t all, usual;
	int ready = 1;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &usual);
	if (stopping || !stop_wanted)
		ready = ppoll(fds, ARRAY_LENGTH(fds), stopping ? &patience : NULL, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	if (fds[1].revents)
		live_stop();
	return ready != 0;
}

static bool output_is_broken(const struct live *live)
{
	return !live->outlives_output && (live->recorder.error || ferror(stdout));
}

int live_follow(struct live *live)
{
	const struct gpuc_event *event;
	int status = EXIT_SUCCESS;
	bool stopping = false;

	while (!is_over(live) && !output_is_broken(live)) {
		if (stop_wanted && !stopping) {
			stopping = true;
			for (size_t i = 0; i < live->session_count; i++)
				gpuc_session_stop(live->sessions[i]);
		}

		int r = gpuc_client_next_event(live->client, 0, &event);

		if (r > 0) {
			status |= take(live, event);
			continue;
		}
		if (r < 0 && r != -EINTR)
			return print_client_error(live->client);
		recorder_flush(&live->recorder);
		fflush(stdout);
		if (!output_is_broken(live) && !wait_for_events(live, stopping))
			return print_error(
				"gpucd does not answer, so the end of the stream is missing");
	}
	return status;
}

static void handle_interruption(int number)
{
	live_stop();
}

/* A second signal ends it at once. Under nohup, a hang-up stays ignored. */
static void stop_on_signals(void)
{
	struct sigaction action = { .sa_handler = handle_interruption,
				    .sa_flags = SA_RESTART | SA_RESETHAND };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

int live_stream(struct live *live, const char *path, bool json)
{
	if (path || json) {
		live->show = NULL;
		if (recorder_open(&live->recorder, path) != EXIT_SUCCESS)
			return EXIT_FAILURE;
	}
	stop_on_signals();
	recorder_start(&live->recorder, NULL, live->devices, live->sessions, live->session_count);
	return live_follow(live);
}

int live_finish(struct live *live, int status)
{
	int recorded = recorder_close(&live->recorder);

	gpuc_list_free(live->devices);
	gpuc_client_free(live->client);
	free(live->sessions);
	free(live->progress);
	return status != EXIT_SUCCESS ? status : recorded;
}
