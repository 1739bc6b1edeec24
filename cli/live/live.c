/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <inttypes.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/live/live.h"
#include "cli/live/waiting.h"
#include "protocol/util.h"

#define DRAIN_TIMEOUT_MS 30000

/* The library's wait takes fewer system calls than ours, but misses a signal just before it. */
#define BRISK_WAIT_MS 250

struct progress {
	uint64_t taken;
	bool over;
};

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
		print_error("%" PRIu64 " lost here: a queue was full, or a program left early",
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
	} else if (type == GPUC_EVENT_REGIONS) {
		if (regions_count(&live->regions, gpuc_event_get_regions(event)) &&
		    !live->outlives_output)
			regions_explain_skip(gpuc_event_get_regions(event));
	} else if (type == GPUC_EVENT_END) {
		progress->over = true;
	}
	return gpuc_event_get_error(event) ? print_error("%s", gpuc_event_get_error(event))
					   : EXIT_SUCCESS;
}

/* Returns false if the daemon takes too long over the end of the stream. */
static bool wait_for_events(struct live *live, bool stopping)
{
	if (stopping)
		return wait_for(live->client, -1, DRAIN_TIMEOUT_MS) != WAKEUP_TIMEOUT;
	if (wait_for(live->client, live->until_fd, -1) == WAKEUP_FD)
		request_stop();
	return true;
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
	int wait_ms = 0;

	while (!is_over(live) && !output_is_broken(live)) {
		if (stop_is_wanted() && !stopping) {
			stopping = true;
			for (size_t i = 0; i < live->session_count; i++)
				gpuc_session_stop(live->sessions[i]);
		}

		int r = gpuc_client_next_event(live->client, wait_ms, &event);

		wait_ms = 0;
		if (r > 0) {
			status |= take(live, event);
			continue;
		}
		if (r < 0 && r != -EINTR)
			return print_client_error(live->client);
		recorder_flush(&live->recorder);
		fflush(stdout);
		if (live->is_brisk && !stopping)
			wait_ms = BRISK_WAIT_MS;
		else if (!output_is_broken(live) && !wait_for_events(live, stopping))
			return print_error(
				"gpucd does not answer, so the end of the stream is missing");
	}
	return status;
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
