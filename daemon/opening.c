/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "daemon/client.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/grant.h"
#include "daemon/opening.h"
#include "daemon/per-frame.h"
#include "daemon/samples.h"
#include "daemon/session.h"

#define START_PATIENCE_NS (5 * NS_PER_S)

static void refuse(struct session *session, int error, const char *text)
{
	client_refuse(session->client, session->id, error, "%s", text);
	session_free(session);
}

static void on_answer(void *data, bool allowed)
{
	struct session *session = data;

	session->question = NULL;
	session->privileged = allowed;
	session->state = SESSION_SELECTING;
	session->opened_ns = now_ns();
	core_changed(session->core);
}

/* A list of processes is of use without the others', so it is worth no dialog. */
static bool may_ask_password(const struct session *session)
{
	return (session->flags & GPUC_REQUEST_INTERACTIVE) &&
	       (session->pid || !session_reads_usage(session));
}

/* Returns whether there is an answer to wait for. */
static bool consult_authority(struct session *session)
{
	struct authority *authority = session->core->authority;

	if (session->privileged || session->consulted || !authority)
		return false;
	session->consulted = true;
	session->question = authority->ask(authority, &session->client->peer,
					   may_ask_password(session), on_answer, session);
	if (session->question)
		session->state = SESSION_AUTHORISING;
	return session->question;
}

static bool is_out_of_patience(const struct session *session)
{
	return now_ns() >= session->opened_ns + START_PATIENCE_NS;
}

/* Returns 1 once the session has its taps, 0 while it waits, or a negative errno. */
static int select_counters(struct session *session, char error[TEXT_SIZE])
{
	struct grant grant;
	int r = grant_work_out(session, &grant, error);

	if (grant.wants_privilege && consult_authority(session))
		return 0;
	if (r == -EINPROGRESS)
		return is_out_of_patience(session) ? -ETIMEDOUT : 0;
	if (r == 0)
		r = grant_apply(session, &grant);
	if (r == 0)
		r = taps_add_session(session);
	if (r == -EDQUOT)
		snprintf(error, TEXT_SIZE, "this user reads as many counters as the limit allows");
	else if (r == -ENOMEM)
		snprintf(error, TEXT_SIZE, "the daemon is out of memory");
	if (r < 0)
		return r;

	list_append(&session->core->sessions, &session->link);
	session->state = SESSION_STARTING;
	if (session->kind == GPUC_STREAM_SAMPLES)
		samples_prepare(session);
	return 1;
}

static bool tap_has_started(const struct tap *tap)
{
	if (tap->program)
		return true;
	if (tap->session->kind == GPUC_STREAM_PAUSE)
		return !tap->device->lease.holder;

	for (uint32_t i = 0; i < tap->session->column_count; i++) {
		const struct binding *binding = &tap->bindings[i];

		if (!binding_has_started(binding))
			return false;
		if (tap->session->kind == GPUC_STREAM_FRAMES && !per_frame_has_sensor(binding))
			return false;
	}
	return tap->session->kind != GPUC_STREAM_SAMPLES || samples_can_start(tap);
}

static bool has_started(const struct session *session)
{
	list_for_each(struct tap, tap, &session->taps, session_link)
		if (!tap_has_started(tap))
			return false;
	return true;
}

static void reply_with_usage_counters(struct session *session)
{
	list_for_each(struct tap, tap, &session->taps, session_link) {
		const struct feed *feed = device_usage_feed(tap->device);

		for (uint32_t i = 0; feed && i < feed->counter_count; i++) {
			struct message message = { .type = MESSAGE_COUNTER,
						   .counter = *feed->counters[i]->info };

			if (message.counter.scope == GPUC_SCOPE_PROCESS)
				session_reply(session, &message);
		}
	}
}

static void start_streaming(struct session *session)
{
	struct message granted = {
		.type = MESSAGE_GRANTED,
		.granted = { session->device, session->period_ns, session->latency_ns },
	};

	for (uint32_t i = 0; i < session->column_count; i++)
		session_reply(session, &(struct message){ .type = MESSAGE_COUNTER,
							  .counter = *session->columns[i] });
	if (session_reads_usage(session))
		reply_with_usage_counters(session);
	session_reply(session, &granted);

	list_remove(&session->opening_link);
	timer_stop(session->timer);
	session->state = SESSION_STREAMING;
	if (session->kind == GPUC_STREAM_SAMPLES)
		samples_start(session);
}

static void continue_opening(struct session *session)
{
	char error[TEXT_SIZE];

	if (session->state == SESSION_SELECTING) {
		int r = select_counters(session, error);

		if (r < 0)
			return refuse(session, r, error);
	}

	if (session->state == SESSION_STARTING &&
	    (has_started(session) || is_out_of_patience(session)))
		start_streaming(session);
	else if (session->state != SESSION_AUTHORISING)
		timer_set(session->timer, session->opened_ns + START_PATIENCE_NS);
}

void sessions_continue_opening(struct core *core)
{
	list_for_each_safe(struct session, session, &core->opening, opening_link)
		continue_opening(session);
}

void session_open(struct client *client, uint32_t id, const struct request *request)
{
	if (!user_has_room(client->user, RESOURCE_SESSIONS, 1))
		return client_refuse(client, id, -EDQUOT,
				     "this user has as many sessions as the limit allows");

	core_notice_suspend(client->core);

	struct session *session = session_new(client, id, request);

	if (!session)
		return client_refuse(client, id, -ENOMEM, "the daemon is out of memory");
	core_changed(client->core);
	continue_opening(session);
}
