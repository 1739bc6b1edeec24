/* SPDX-License-Identifier: MIT */
/*
 * One method call that needs the core, and the session that it may become. A job is a client of the
 * core with a single request. It only notes what the core says, and its kind acts on that later,
 * from the loop, where it is free to call the core again. Both the request and that work come out
 * of its user's share of the time.
 */
#pragma once

#include "daemon/bus/caller.h"
#include "daemon/bus/encode.h"

#define JOB_NO_ROOM "this user has as much unread data waiting as the limit allows"

struct job;

struct job_kind {
	size_t size;      /* of the struct that starts with the job */
	size_t inbox_max; /* in bytes on the bus */
	/* Frees the job if it has ended. */
	void (*wake)(struct job *job);
};

struct job {
	const struct job_kind *kind;
	struct bus_caller *caller;
	struct list link;
	struct client client;
	bool attached;
	sd_bus_message *call;  /* the one that awaits an answer, if any */
	struct buffer request; /* until it has been made */

	struct chore chore;
	uv_timer_t timer;
	uint64_t due_ms;
	uint64_t quiet_until_ms; /* the stream does not wake it sooner */

	bool opens_stream;
	bool is_granted;
	char device[NAME_SIZE];
	uint64_t period_ns, latency_ns;
	struct columns columns;

	struct buffer inbox; /* the parts of a list or stream */
	size_t inbox_cost;
	uint32_t inbox_count; /* leaving out notices of loss */
	bool overflowed;

	bool ended;
	sd_bus_error error; /* why, if not as asked */
};

/* Its kind is first woken after this returns, so there is time to fill in the rest. */
int job_new(struct bus *bus, const struct job_kind *kind, sd_bus_message *call,
	    const struct message *request, sd_bus_error *error, struct job **ret);
void job_free(struct job *job);

/* Once the lookup of its caller is over. */
void job_submit(struct job *job);
/* Asks for the rest of the stream. The job has ended once that is in its inbox. */
void job_close(struct job *job);
void job_fail(struct job *job, int code, const char *text);
void job_wake_at(struct job *job, uint64_t due_ms);
/* Makes room again, once the inbox has been read to its end. */
void job_inbox_emptied(struct job *job);

static inline uint64_t job_now_ms(const struct job *job)
{
	return uv_now(job->timer.loop);
}

/* The function may free the job, and with the last one the caller. */
void jobs_for_each(struct bus_caller *caller, void (*function)(struct job *job));
void jobs_abort_all(struct bus *bus);
