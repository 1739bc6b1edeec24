/* SPDX-License-Identifier: MIT */
/* One client's request, and its stream to the last message. */
#pragma once

#include "daemon/front.h"
#include "daemon/tally.h"

#define LATENCY_MAX_NS NS_PER_S

struct program;

enum session_state {
	SESSION_AUTHORISING,
	SESSION_SELECTING, /* its counters */
	SESSION_STARTING,  /* its sources */
	SESSION_STREAMING,
};

/* What programs have added to a sample, for one counter. */
struct program_total {
	struct tally tally;
	double whole;
};

struct session {
	struct core *core;
	struct client *client;
	struct list link, opening_link, client_link;
	uint32_t id;
	enum gpuc_stream kind;
	enum session_state state;
	struct timer *timer;
	uint64_t opened_ns;

	/* What was asked for. */
	char device[NAME_SIZE]; /* "" for all */
	char *selection;
	uint32_t flags, capture_interval;
	pid_t pid;
	uint64_t tag;

	/* What was granted. */
	bool privileged;
	bool consulted; /* the authority */
	void *question;
	struct counter_info **columns;
	uint32_t column_count;
	bool reads_frames;
	uint64_t period_ns, tick_ns, latency_ns;

	struct list taps;
	struct value *values; /* one for each column, as a message is put together */
	struct program_total *totals;
	struct interval window;   /* of the next sample */
	uint64_t first_window_ns; /* when the first began */

	uint64_t lost;
	bool gap;
	unsigned close_checks; /* since it was asked to close, from 1 */
};

/* It streams once opening.c has granted it. */
struct session *session_new(struct client *client, uint32_t id, const struct request *request);
/* Sends the rest of the stream, then DONE. */
void session_close(struct session *session);
void session_free(struct session *session);

/* Sends whatever has become complete. */
void session_advance(struct session *session);

void session_reply(struct session *session, struct message *message);
/* `age_ns` is how much of the latency has gone by already. */
void session_stream(struct session *session, struct message *message, uint64_t age_ns);
void session_lose(struct session *session, uint64_t count);
void session_mark_gap(struct session *session);
void session_report_losses(struct session *session);

bool session_may_see(const struct session *session, uid_t uid, pid_t pid);
bool session_follows(const struct session *session, const struct program *program);

static inline bool session_reads_usage(const struct session *session)
{
	return session->kind == GPUC_STREAM_PROCESSES || session->kind == GPUC_STREAM_CGROUPS;
}
