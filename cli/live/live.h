/* SPDX-License-Identifier: MIT */
/* What the commands that follow a stream share: sessions, a recorder, and a clean way to stop. */
#pragma once

#include "cli/live/connect.h"
#include "cli/live/recorder.h"
#include "cli/live/regions.h"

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
	bool is_brisk;        /* events come ten times a second or more; no `until_fd` then */
	bool outlives_output; /* carry on if writing fails, and leave losses to the caller */

	uint64_t lost, gaps;
	struct region_tally regions;
	struct progress *progress; /* of each session */
};

/* Returns an exit status. Call live_finish() either way. */
int live_connect(struct live *live);

/* Returns 0, or a negative errno that the client explains. */
int live_open(struct live *live, const struct gpuc_request *request);

/* Follows the sessions to their end, or past request_stop(). Returns an exit status. */
int live_follow(struct live *live);

/* Follows them until Ctrl-C, into a file, as JSON, or else through `show`. */
int live_stream(struct live *live, const char *path, bool json);

/* Releases everything. Returns `status`, or 1 if that is 0 but the recording is incomplete. */
int live_finish(struct live *live, int status);
