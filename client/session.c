/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "client/request.h"
#include "client/session.h"
#include "client/snapshot.h"

struct gpuc_session *session_find(struct gpuc_client *client, uint32_t id)
{
	list_for_each(struct gpuc_session, session, &client->sessions, link)
		if (session->id == id)
			return session;
	return NULL;
}

static int enqueue(struct gpuc_session *session, struct message message)
{
	message.id = session->id;
	return client_enqueue(session->client, &message);
}

static int end(struct gpuc_session *session, const struct message *why)
{
	session->state = SESSION_ENDED;
	return enqueue(session, why ? *why : (struct message){ .type = MESSAGE_DONE });
}

static int send_request(struct gpuc_session *session)
{
	gpuc_list_free(session->offered);
	session->offered = snapshot_new(MESSAGE_COUNTER);
	if (!session->offered)
		return client_check(session->client, -ENOMEM);
	return client_send(session->client, &(struct message){ .type = MESSAGE_OPEN,
							       .id = session->id,
							       .request = session->request->wire });
}

static int position_in(const struct gpuc_list *list, const struct counter_info *wanted)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct counter_info *counter = &list->items[i].counter;

		if (streq(counter->name, wanted->name) && counter->unit == wanted->unit)
			return (int)i;
	}
	return -1;
}

static int take_first_grant(struct gpuc_session *session, const struct granted *granted)
{
	size_t count = session->offered->count;

	session->counters = session->offered;
	session->offered = NULL;
	session->positions = calloc(count + 1, sizeof(*session->positions));
	session->values = calloc(count + 1, sizeof(*session->values));
	if (!session->positions || !session->values)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		session->positions[i] = (int)i;

	/* Nobody should be asked for a password by a restart. */
	session->request->wire.flags &= ~GPUC_REQUEST_INTERACTIVE;
	return gpuc_request_set_device(session->request, granted->device);
}

static void take_later_grant(struct gpuc_session *session)
{
	for (size_t i = 0; i < session->counters->count; i++)
		session->positions[i] =
			position_in(session->offered, &session->counters->items[i].counter);
	gpuc_list_free(session->offered);
	session->offered = NULL;
}

static int take_grant(struct gpuc_session *session, const struct granted *granted)
{
	int r = snapshot_finish(session->offered);

	if (r == 0 && session->counters)
		take_later_grant(session);
	else if (r == 0)
		r = take_first_grant(session, granted);
	if (r < 0)
		return r;
	session->period_ns = granted->period_ns;
	session->state = SESSION_RUNNING;
	session->result = 0;
	return 0;
}

static void arrange_values(struct gpuc_session *session, const struct value **values,
			   uint32_t *count)
{
	for (size_t i = 0; i < session->counters->count; i++) {
		uint32_t position = (uint32_t)session->positions[i];
		enum gpuc_unit unit = session->counters->items[i].counter.unit;

		session->values[i] = position < *count
					     ? (*values)[position]
					     : value_missing(GPUC_STATUS_UNSUPPORTED, unit);
	}
	*values = session->values;
	*count = (uint32_t)session->counters->count;
}

static int take_stream(struct gpuc_session *session, struct message message)
{
	if (message.type == MESSAGE_SAMPLE)
		arrange_values(session, &message.sample.values, &message.sample.value_count);
	else if (message.type == MESSAGE_FRAME)
		arrange_values(session, &message.frame.values, &message.frame.value_count);
	else if (message.type != MESSAGE_USAGE && message.type != MESSAGE_REGIONS &&
		 message.type != MESSAGE_LOST)
		return 0;
	return enqueue(session, message);
}

int session_handle(struct gpuc_session *session, const struct message *message)
{
	if (session->state == SESSION_ENDED)
		return 0;
	if (session->state == SESSION_OPENING && message->type == MESSAGE_ERROR) {
		session->state = SESSION_ENDED;
		session->result = client_fail(session->client, -(int)message->error.code, "%s",
					      message->error.text);
		return 0;
	}
	if (message->type == MESSAGE_ERROR || message->type == MESSAGE_DONE)
		return end(session, message);
	if (session->state == SESSION_RUNNING)
		return take_stream(session, *message);
	if (message->type == MESSAGE_GRANTED)
		return take_grant(session, &message->granted);
	return snapshot_add(session->offered, message);
}

void session_interrupt(struct gpuc_session *session, const struct message *refusal)
{
	if (session->state == SESSION_RUNNING) {
		session->state = SESSION_RESTORING;
		enqueue(session, (struct message){ .type = MESSAGE_LOST, .lost.reason = LOST_GAP });
	}
	if (session->state == SESSION_RESTORING && (refusal || session->stopping))
		end(session, refusal);
}

int session_restore(struct gpuc_session *session)
{
	return session->state == SESSION_RESTORING ? send_request(session) : 0;
}

int gpuc_session_open(struct gpuc_client *client, const struct gpuc_request *request,
		      struct gpuc_session **ret)
{
	int r = gpuc_client_connect(client);

	if (r < 0)
		return r;

	struct gpuc_session *session = malloc(sizeof(*session));

	if (!session)
		return client_check(client, -ENOMEM);
	*session = (struct gpuc_session){ .client = client,
					  .id = ++client->last_id,
					  .result = PENDING };
	list_append(&client->sessions, &session->link);

	r = client_check(client, request_clone(request, &session->request));
	if (r == 0)
		r = send_request(session);
	if (r == 0)
		r = client_await(client, &session->result,
				 request->wire.flags & GPUC_REQUEST_INTERACTIVE);
	if (r < 0) {
		gpuc_session_free(session);
		return r;
	}
	*ret = session;
	return 0;
}

int gpuc_session_stop(struct gpuc_session *session)
{
	struct gpuc_client *client = session->client;

	if (session->stopping || session->state == SESSION_ENDED)
		return 0;

	struct message close = { .type = MESSAGE_CLOSE, .id = session->id };
	int r = client->socket_fd >= 0 ? client_send(client, &close) : end(session, NULL);

	session->stopping = r == 0;
	client_announce_events(client);
	return r;
}

void gpuc_session_free(struct gpuc_session *session)
{
	if (!session)
		return;
	if (session->client->socket_fd >= 0)
		gpuc_session_stop(session);
	list_remove(&session->link);
	gpuc_request_free(session->request);
	gpuc_list_free(session->counters);
	gpuc_list_free(session->offered);
	free(session->positions);
	free(session->values);
	free(session);
}

const struct gpuc_list *gpuc_session_get_counters(const struct gpuc_session *session)
{
	return session->counters;
}

const char *gpuc_session_get_device(const struct gpuc_session *session)
{
	return session->request->device;
}

uint64_t gpuc_session_get_period_ns(const struct gpuc_session *session)
{
	return session->period_ns;
}
