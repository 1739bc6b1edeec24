/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "daemon/bus/job.h"

#define REQUEST_ID 1
#define JOBS_PER_CALLER 1024
#define KEPT_CAPACITY (64U << 10)

static void on_due(uv_timer_t *timer)
{
	struct job *job = container_of(timer, struct job, timer);

	job->due_ms = UINT64_MAX;
	if (job->attached)
		client_add_chore(&job->client, &job->chore);
	else
		job->kind->wake(job);
}

void job_wake_at(struct job *job, uint64_t due_ms)
{
	if (due_ms >= job->due_ms)
		return;
	job->due_ms = due_ms;
	uv_timer_start(&job->timer, on_due, due_ms - MIN(due_ms, job_now_ms(job)), 0);
}

static void end(struct job *job)
{
	job->ended = true;
	job_wake_at(job, 0);
}

void job_fail(struct job *job, int code, const char *text)
{
	if (!sd_bus_error_is_set(&job->error))
		sd_bus_error_set(&job->error, encode_error_name(code), text);
	end(job);
}

static int keep(struct job *job, const struct message *message, uint64_t latency_ns)
{
	size_t before = buffer_size(&job->inbox);
	int r = message_write(&job->inbox, message);

	if (r < 0)
		return r;

	size_t cost = encode_cost(buffer_size(&job->inbox) - before, &job->columns);

	job->inbox_cost += cost;
	client_charge_bytes(&job->client, cost);
	job->inbox_count += message->type != MESSAGE_LOST;
	job_wake_at(job, MAX(job_now_ms(job) + latency_ns / NS_PER_MS, job->quiet_until_ms));
	return 0;
}

static void note_grant(struct job *job, const struct granted *granted)
{
	job->is_granted = true;
	job->period_ns = granted->period_ns;
	job->latency_ns = granted->latency_ns;
	snprintf(job->device, sizeof(job->device), "%s", granted->device);
	job_wake_at(job, 0);
}

static void on_reply(struct client *client, const struct message *message)
{
	struct job *job = container_of(client, struct job, client);
	int r = 0;

	if (message->type == MESSAGE_ERROR)
		job_fail(job, message->error.code, message->error.text);
	else if (message->type == MESSAGE_DONE)
		end(job);
	else if (message->type == MESSAGE_GRANTED)
		note_grant(job, &message->granted);
	else if (message->type == MESSAGE_COUNTER && job->opens_stream)
		r = columns_add(&job->columns, &message->counter);
	else
		r = keep(job, message, 0);
	if (r < 0)
		job_fail(job, -r, strerror(-r));
}

static bool on_stream(struct client *client, const struct message *message, uint64_t latency_ns)
{
	struct job *job = container_of(client, struct job, client);

	if (job->inbox_cost < job->kind->inbox_max && client_has_room(client) &&
	    keep(job, message, latency_ns) >= 0)
		return true;
	job->overflowed = true;
	job_wake_at(job, job->quiet_until_ms);
	return false;
}

static const struct client_ops ops = { on_reply, on_stream };

void job_inbox_emptied(struct job *job)
{
	client_refund_bytes(&job->client, job->inbox_cost);
	job->inbox_cost = job->inbox_count = 0;
	if (job->inbox.capacity > KEPT_CAPACITY)
		buffer_release(&job->inbox);
	if (job->overflowed) {
		job->overflowed = false;
		client_resume(&job->client);
	}
}

static void make_request(struct job *job)
{
	struct message request;

	/* Reading it back gives it the same checks as a request from the socket. */
	if (message_read(&job->request, MESSAGE_SIZE_MAX, &request) <= 0)
		job_fail(job, EINVAL, "a counter or device name holds a control character");
	else if (!job->opens_stream && !client_has_room(&job->client))
		job_fail(job, EDQUOT, JOB_NO_ROOM); /* a list cannot be thinned out later */
	else
		client_request(&job->client, &request);
	buffer_release(&job->request);
}

static void take_turn(struct chore *chore)
{
	struct job *job = container_of(chore, struct job, chore);

	if (buffer_size(&job->request) > 0)
		make_request(job);
	else
		job->kind->wake(job);
}

void job_submit(struct job *job)
{
	const char *why = "the bus does not say which user is calling";

	job->client = (struct client){ .ops = &ops, .peer = job->caller->peer };

	int r = job->caller->is_known ? client_attach(&job->client, job->caller->bus->core, &why)
				      : -EACCES;

	if (r < 0)
		return job_fail(job, -r, why);
	job->attached = true;
	client_add_chore(&job->client, &job->chore);
}

void job_close(struct job *job)
{
	client_request(&job->client, &(struct message){ .type = MESSAGE_CLOSE, .id = REQUEST_ID });
}

static int write_request(struct job *job, sd_bus_message *call, struct message request)
{
	request.id = REQUEST_ID;
	job->opens_stream = request.type == MESSAGE_OPEN;
	if (job->opens_stream && sd_bus_message_get_allow_interactive_authorization(call) > 0)
		request.request.flags |= GPUC_REQUEST_INTERACTIVE;
	return message_write(&job->request, &request);
}

int job_new(struct bus *bus, const struct job_kind *kind, sd_bus_message *call,
	    const struct message *request, sd_bus_error *error, struct job **ret)
{
	const char *sender = sd_bus_message_get_sender(call);
	struct bus_caller *caller = bus_caller_find(bus, sender);

	if (caller && caller->job_count >= JOBS_PER_CALLER)
		return sd_bus_error_setf(error, SD_BUS_ERROR_LIMITS_EXCEEDED,
					 "a connection may have %d calls and sessions at once",
					 JOBS_PER_CALLER);

	struct job *job = calloc(1, kind->size);

	if (!job)
		return -ENOMEM;

	int r = write_request(job, call, *request);

	if (r >= 0 && !caller)
		r = bus_caller_new(bus, sender, &caller);
	if (r < 0) {
		buffer_release(&job->request);
		free(job);
		return r;
	}
	job->kind = kind;
	job->caller = caller;
	job->call = sd_bus_message_ref(call);
	job->due_ms = UINT64_MAX;
	job->chore.run = take_turn;
	list_init(&job->chore.link);
	uv_timer_init(bus->loop, &job->timer);
	list_append(&caller->jobs, &job->link);
	caller->job_count++;
	if (!caller->lookup)
		job_submit(job);
	*ret = job;
	return 0;
}

static void on_closed(uv_handle_t *timer)
{
	free(container_of(timer, struct job, timer));
}

void job_free(struct job *job)
{
	struct bus_caller *caller = job->caller;

	if (job->attached) {
		client_refund_bytes(&job->client, job->inbox_cost);
		client_detach(&job->client);
	}
	list_remove(&job->chore.link);
	list_remove(&job->link);
	if (--caller->job_count == 0)
		bus_caller_free(caller);
	sd_bus_message_unref(job->call);
	sd_bus_error_free(&job->error);
	buffer_release(&job->request);
	buffer_release(&job->inbox);
	columns_release(&job->columns);
	uv_close((uv_handle_t *)&job->timer, on_closed);
}

void jobs_for_each(struct bus_caller *caller, void (*function)(struct job *job))
{
	struct list *link = caller->jobs.next;

	for (unsigned left = caller->job_count; left > 0; left--) {
		struct job *job = container_of(link, struct job, link);

		link = link->next;
		function(job);
	}
}

static void abort_job(struct job *job)
{
	job_fail(job, ESHUTDOWN, "gpucd is stopping: try again");
	job->kind->wake(job);
}

void jobs_abort_all(struct bus *bus)
{
	list_for_each_safe(struct bus_caller, caller, &bus->callers, link)
		jobs_for_each(caller, abort_job);
}
