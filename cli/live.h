/* SPDX-License-Identifier: MIT */
/* What the commands that follow a stream share: sessions, a recorder, and a clean way to stop. */
#pragma once

#include "cli/connect.h"
#include "cli/recorder.h"

struct live {
	struct gpuc_client *client;
	struct gpuc_list *devices;
	struct gpuc_session **sessions;
	size_t session_count;
	struct recorder recorder;

	/* The caller may set these between live_connect() and live_follow(). */
	void (*show)(const struct gpuc_event *event, void *data); /* each frame or sample */
	void *data;
	uint64_t limit;       /* of frames or samples from each session, or 0 */
	int until_fd;         /* stop once this is readable, or -1 */
	bool outlives_output; /* carry on if writing fails, and leave losses to the caller */

	uint64_t lost, gaps;
	struct progress *progress; /* of each session */
};

/* Returns an exit status. Call live_finish() either way. */
int live_connect(struct live *live);

/* Returns 0, or a negative errno that the client explains. */
int live_open(struct live *live, const struct gpuc_request *request);

/* Makes live_follow() take what is still on its way, and return. A signal handler may call it. */
void live_stop(void);

/* Follows the sessions to their end, and returns an exit status. */
int live_follow(struct live *live);

/* Follows them until Ctrl-C, into a file, as JSON, or else through `show`. */
int live_stream(struct live *live, const char *path, bool json);

/* Releases everything. Returns `status`, or 1 if that is 0 but the recording is incomplete. */
int live_finish(struct live *live, int status);

#define OPTION_COUNTERS(target)                                                                    \
	{                                                                                          \
		"counters", 'c', "LIST", "names or globs, separated by commas", parse_list, target \
	}
#define OPTION_OUTPUT(target)                                                                      \
	{                                                                                          \
		"output", 'o', "FILE", "write a recording", parse_text, target                     \
	}
#define OPTION_LATENCY(target)                                                                     \
	{                                                                                          \
		"latency", 0, "TIME", "how long lines may wait to come together (50ms)",           \
			parse_duration, target                                                     \
	}
