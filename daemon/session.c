/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "daemon/access.h"
#include "daemon/connection.h"
#include "daemon/core.h"
#include "daemon/frames.h"
#include "daemon/samples.h"
#include "daemon/session.h"
#include "daemon/tap.h"

#define CLOSE_PATIENCE_NS (5 * NS_PER_S)
#define CLOSE_CHECK_NS NS_PER_MS

void session_reply(struct session *session, struct message *message)
{
	message->id = session->id;
	session->client->ops->reply(session->client, message);
}

static bool stream(struct session *session, struct message *message, uint64_t latency_ns)
{
	message->id = session->id;
	return session->client->ops->stream(session->client, message, latency_ns);
}

static bool report_loss(struct session *session, uint64_t count, enum lost_reason reason)
{
	struct message message = { .type = MESSAGE_LOST, .lost = { count, reason } };

	if (!session->close_checks)
		return stream(session, &message, session->latency_ns);
	session_reply(session, &message);
	return true;
}

void session_report_losses(struct session *session)
{
	if (session->lost && report_loss(session, session->lost, LOST_OVERFLOW))
		session->lost = 0;
	if (session->gap && report_loss(session, 0, LOST_GAP))
		session->gap = false;
}

void session_lose(struct session *session, uint64_t count)
{
	if (session->state != SESSION_STREAMING)
		return;
	session->lost += count;
	session_report_losses(session);
}

void session_mark_gap(struct session *session)
{
	if (session->state != SESSION_STREAMING || session->kind == GPUC_STREAM_PAUSE)
		return;
	session->gap = true;
	session_report_losses(session);
}

void session_stream(struct session *session, struct message *message, uint64_t age_ns)
{
	uint64_t latency = session->latency_ns > age_ns ? session->latency_ns - age_ns : 0;

	/* Nothing else would come in time to share the batch. */
	if (session->kind != GPUC_STREAM_FRAMES && session->period_ns >= latency)
		latency = 0;
	if (!session->close_checks)
		session_report_losses(session);
	if (!stream(session, message, latency))
		session->lost++;
}

bool session_may_see(const struct session *session, uid_t uid, pid_t pid)
{
	bool any_user = session->privileged && !(session->flags & GPUC_REQUEST_OWN_USER);

	return (any_user || uid == session->client->peer.uid) &&
	       (!session->pid || session->pid == pid);
}

bool session_follows(const struct session *session, const struct program *program)
{
	return session->reads_frames &&
	       session_may_see(session, program->user->uid, program->pid) &&
	       (!session->tag || session->tag == program->tag);
}

void session_free(struct session *session)
{
	if (session->question)
		session->core->authority->cancel(session->core->authority, session->question);
	list_for_each_safe(struct tap, tap, &session->taps, session_link)
		tap_free(tap);
	list_remove(&session->link);
	list_remove(&session->opening_link);
	list_remove(&session->client_link);
	user_refund(session->client->user, RESOURCE_SESSIONS, 1);

	for (uint32_t i = 0; i < session->column_count; i++)
		free(session->columns[i]);
	timer_free(session->timer);
	free(session->columns);
	free(session->values);
	free(session->totals);
	free(session->selection);
	free(session);
}

/* The first checks let in a program that had connected, but was not yet accepted and read. */
static bool has_drained(struct session *session)
{
	bool drained = ++session->close_checks > 3;

	list_for_each(struct tap, tap, &session->taps, session_link) {
		const struct connection *connection =
			tap->program ? tap->program->connection : NULL;

		if (connection && !tap->close_mark)
			tap->close_mark = connection_mark(connection);
		if (connection && !connection_has_reached(connection, tap->close_mark))
			drained = false;
		else
			tap->closed = true;
		if (buffer_size(&tap->held) > 0)
			drained = false;
	}
	return drained || session->close_checks > CLOSE_PATIENCE_NS / CLOSE_CHECK_NS;
}

static void finish_closing(struct session *session)
{
	session->close_checks++;
	session_report_losses(session);
	session_reply(session, &(struct message){ .type = MESSAGE_DONE });
	session_free(session);
}

void session_close(struct session *session)
{
	if (session->state != SESSION_STREAMING || session->kind != GPUC_STREAM_FRAMES)
		return finish_closing(session);
	session->close_checks += !session->close_checks;
	timer_set(session->timer, TIMER_NOW);
}

void session_advance(struct session *session)
{
	if (session->state != SESSION_STREAMING)
		return;
	if (session->kind == GPUC_STREAM_SAMPLES)
		samples_advance(session);
	else if (session->kind == GPUC_STREAM_FRAMES)
		frames_release_held(session);
}

static void on_timer(void *data)
{
	struct session *session = data;

	if (session->state != SESSION_STREAMING)
		return core_changed(session->core);
	session_advance(session);
	if (!session->close_checks)
		return;
	if (has_drained(session))
		finish_closing(session);
	else
		timer_hasten(session->timer, now_ns() + CLOSE_CHECK_NS);
}

struct session *session_new(struct client *client, uint32_t id, const struct request *request)
{
	struct core *core = client->core;
	struct session *session = calloc(1, sizeof(*session));

	if (!session)
		return NULL;
	*session = (struct session){
		.core = core,
		.client = client,
		.id = id,
		.kind = request->kind,
		.state = SESSION_SELECTING,
		.timer = timer_new(core->loop, on_timer, session),
		.opened_ns = now_ns(),
		.selection = strdup(request->counters),
		.flags = request->flags,
		.capture_interval = request->capture_interval ? request->capture_interval
							      : DEFAULT_CAPTURE_INTERVAL,
		.pid = request->flags & GPUC_REQUEST_OWN_PROCESS ? client->peer.pid
								 : (pid_t)request->pid,
		.tag = request->tag,
		.privileged = access_is_privileged(core, &client->peer),
		.period_ns = request->period_ns,
		.latency_ns = MIN(request->latency_ns, LATENCY_MAX_NS),
	};
	snprintf(session->device, sizeof(session->device), "%s", request->device);
	list_init(&session->link);
	list_init(&session->taps);
	list_append(&core->opening, &session->opening_link);
	list_append(&client->sessions, &session->client_link);
	client->user->held[RESOURCE_SESSIONS]++;

	if (session->timer && session->selection)
		return session;
	session_free(session);
	return NULL;
}
