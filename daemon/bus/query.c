/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/bus/query.h"

#define WAIT_MS 5000
#define REPLY_BYTES_MAX (8U << 20)

struct query_job {
	struct job job;
	const struct encoding *encoding;
	uint32_t skip, count;
	bool partial, names_process;
	uint64_t deadline_ms; /* counted from the grant, since a password may come before that */
};

static int append_inbox(struct query_job *query, sd_bus_message *reply)
{
	struct job *job = &query->job;
	struct message message;
	uint64_t seen = 0;
	int r;

	while ((r = message_read(&job->inbox, MESSAGE_SIZE_MAX, &message)) > 0) {
		if (message.type != query->encoding->type || ++seen <= query->skip)
			continue;
		if (job->opens_stream && seen - query->skip > query->count)
			return 0;
		r = query->encoding->append(reply, &message, &job->columns);
		if (r < 0)
			return r;
	}
	return r;
}

static int send_reply(struct query_job *query)
{
	automessage sd_bus_message *reply = NULL;
	int r = sd_bus_message_new_method_return(query->job.call, &reply);

	if (r >= 0)
		r = sd_bus_message_open_container(reply, 'a', query->encoding->element);
	if (r >= 0)
		r = append_inbox(query, reply);
	if (r >= 0)
		r = sd_bus_message_close_container(reply);
	return r < 0 ? r : sd_bus_send(NULL, reply, NULL);
}

static bool has_enough(struct query_job *query)
{
	struct job *job = &query->job;

	if (!job->is_granted)
		return false;
	if (job->inbox_count >= (uint64_t)query->skip + query->count)
		return true;
	if (!query->deadline_ms)
		query->deadline_ms = job_now_ms(job) + WAIT_MS;
	if (!job->overflowed && job_now_ms(job) < query->deadline_ms) {
		job_wake_at(job, query->deadline_ms);
		return false;
	}
	if (job->overflowed && job->inbox_count <= query->skip)
		job_fail(job, EDQUOT, JOB_NO_ROOM);
	else if (!query->partial)
		job_fail(job, ETIMEDOUT, "the device gave no reading within 5 s");
	else if (query->names_process && job->inbox_count == 0 &&
		 !client_follows_any_program(&job->client))
		job_fail(job, ENODATA,
			 "that process has no Vulkan device under the layer; "
			 "start it with GPUC_ENABLE=1 in its environment");
	return true;
}

static void wake(struct job *job)
{
	struct query_job *query = container_of(job, struct query_job, job);

	if (!job->ended && !has_enough(query))
		return;
	if (sd_bus_error_is_set(&job->error)) {
		sd_bus_reply_method_error(job->call, &job->error);
	} else {
		int r = send_reply(query);

		if (r < 0)
			sd_bus_reply_method_errno(job->call, r, NULL);
	}
	job_free(job);
}

static const struct job_kind kind = { sizeof(struct query_job), REPLY_BYTES_MAX, wake };

int query_start(struct bus *bus, sd_bus_message *call, const struct query *query,
		sd_bus_error *error)
{
	struct job *job;
	int r = job_new(bus, &kind, call, &query->request, error, &job);

	if (r < 0)
		return r;

	struct query_job *started = container_of(job, struct query_job, job);

	started->encoding = query->encoding;
	started->skip = query->skip;
	started->count = query->count;
	started->partial = query->partial;
	started->names_process = job->opens_stream && query->request.request.pid;
	return 1;
}
