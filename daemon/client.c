/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "daemon/access.h"
#include "daemon/catalogue.h"
#include "daemon/client.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/opening.h"
#include "daemon/session.h"
#include "daemon/source.h"
#include "protocol/text.h"

#define WAITING_SIZE_MAX (256U << 10)

static void reply(struct client *client, struct message message)
{
	client->ops->reply(client, &message);
}

void client_refuse(struct client *client, uint32_t id, int error, const char *format, ...)
{
	char raw[TEXT_SIZE], text[TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	text_clean(text, sizeof(text), raw);
	reply(client, (struct message){ MESSAGE_ERROR, id, .error = { (uint32_t)-error, text } });
}

static void send_device(struct client *client, uint32_t id, const struct device *device)
{
	enum message_type type = device_is_listed(device) ? MESSAGE_DEVICE : MESSAGE_DEVICE_GONE;

	reply(client, (struct message){ type, id, .device = device_describe(device) });
}

void clients_tell_device(const struct device *device)
{
	list_for_each(struct client, client, &device->core->clients, link)
		if (client->watch_id)
			send_device(client, client->watch_id, device);
}

static void list_devices(struct client *client, uint32_t id)
{
	list_for_each(struct device, device, &client->core->devices, link)
		if (device_is_listed(device))
			send_device(client, id, device);
}

/* Several sources may read the one bank. */
static void list_blocks(struct client *client, uint32_t id, const struct device *device)
{
	list_for_each(struct feed, feed, &device->feeds, device_link) {
		for (uint32_t i = 0; i < feed->block_count; i++)
			reply(client,
			      (struct message){ MESSAGE_BLOCK, id, .block = *feed->blocks[i] });
		if (feed->block_count > 0)
			return;
	}
}

static void list_device_counters(struct client *client, uint32_t id, const struct device *device)
{
	struct catalogue catalogue;

	catalogue_fill(&catalogue, client->core, device, client->user);
	for (uint32_t i = 0; i < catalogue.count; i++) {
		struct message message = { MESSAGE_COUNTER, id, .counter = *catalogue.counters[i] };

		message.counter.device = device->id;
		if (!(message.counter.flags & GPUC_COUNTER_UNLISTED))
			reply(client, message);
	}
	list_blocks(client, id, device);
}

static int list_counters(struct client *client, uint32_t id, const char *name)
{
	struct device *only = NULL;
	char error[TEXT_SIZE];
	int r = *name ? device_find(client->core, name, &only, error) : 0;

	if (r < 0) {
		client_refuse(client, id, r, "%s", error);
		return r;
	}
	list_for_each(struct device, device, &client->core->devices, link)
		if (only ? device == only : device_is_listed(device))
			list_device_counters(client, id, device);
	return 0;
}

/* polkit's consent is given to a session, not to its client. */
static bool follows(const struct client *client, const struct program *program)
{
	list_for_each(struct session, session, &client->sessions, client_link)
		if (session_follows(session, program))
			return true;
	return false;
}

static void list_programs(struct client *client, uint32_t id)
{
	bool privileged = access_is_privileged(client->core, &client->peer);

	list_for_each(struct feed, feed, &client->core->programs, program_link) {
		struct program_info info = { feed->program.name, feed->device->id,
					     (uint32_t)feed->program.pid };

		if (privileged || feed->program.user == client->user ||
		    follows(client, &feed->program))
			reply(client, (struct message){ MESSAGE_PROGRAM, id, .program = info });
	}
}

static struct session *find_session(const struct client *client, uint32_t id)
{
	list_for_each(struct session, session, &client->sessions, client_link)
		if (session->id == id)
			return session;
	return NULL;
}

static void answer(struct client *client, const struct message *request)
{
	struct session *session = find_session(client, request->id);

	if (session && request->type == MESSAGE_CLOSE)
		return session_close(session);
	if (session)
		return client_refuse(client, request->id, -EEXIST, "that id is in use");

	switch (request->type) {
	case MESSAGE_OPEN:
		return session_open(client, request->id, &request->request);
	case MESSAGE_WATCH_DEVICES:
		client->watch_id = request->id;
		list_devices(client, request->id);
		break;
	case MESSAGE_LIST_DEVICES:
		list_devices(client, request->id);
		break;
	case MESSAGE_LIST_COUNTERS:
		if (list_counters(client, request->id, request->name) < 0)
			return;
		break;
	case MESSAGE_LIST_PROGRAMS:
		list_programs(client, request->id);
		break;
	default: /* the close of a watch, or of a session that was refused meanwhile */
		if (request->id == client->watch_id)
			client->watch_id = 0;
		break;
	}
	reply(client, (struct message){ .type = MESSAGE_DONE, .id = request->id });
}

void client_continue(struct client *client)
{
	struct message request;

	if (buffer_size(&client->waiting) == 0 || sources_are_searching(client->core))
		return;
	while (message_read(&client->waiting, MESSAGE_SIZE_MAX, &request) > 0)
		answer(client, &request);
	buffer_release(&client->waiting);
}

/* Only the first search holds up everything. Later ones hold up lists of devices. */
static bool must_wait(const struct client *client, const struct message *request)
{
	if (request->type == MESSAGE_LIST_DEVICES)
		sources_refresh(client->core);
	return !client->core->ready || buffer_size(&client->waiting) > 0 ||
	       (request->type == MESSAGE_LIST_DEVICES && sources_are_searching(client->core));
}

int client_request(struct client *client, const struct message *message)
{
	if (message->type < MESSAGE_LIST_DEVICES || message->type > MESSAGE_CLOSE)
		return -EPROTO;

	if (!must_wait(client, message))
		answer(client, message);
	else if (buffer_size(&client->waiting) > WAITING_SIZE_MAX ||
		 message_write(&client->waiting, message) < 0)
		client_refuse(client, message->id, -EBUSY, "the daemon is still looking for GPUs");
	return 0;
}

void client_resume(struct client *client)
{
	list_for_each(struct session, session, &client->sessions, client_link)
		session_report_losses(session);
}

bool client_follows_any_program(const struct client *client)
{
	list_for_each(struct feed, feed, &client->core->programs, program_link)
		if (follows(client, &feed->program))
			return true;
	return false;
}

bool client_has_room(const struct client *client)
{
	return user_has_room(client->user, RESOURCE_QUEUED_BYTES, 0);
}

void client_charge_bytes(struct client *client, size_t size)
{
	client->user->held[RESOURCE_QUEUED_BYTES] += size;
}

void client_refund_bytes(struct client *client, size_t size)
{
	user_refund(client->user, RESOURCE_QUEUED_BYTES, size);
}

void client_add_chore(struct client *client, struct chore *chore)
{
	user_add_chore(client->user, chore);
}

void client_attach_observer(struct client *client, struct core *core)
{
	client->core = core;
	client->user = NULL;
	client->waiting = (struct buffer){ 0 };
	client->watch_id = 0;
	list_init(&client->sessions);
	list_append(&core->clients, &client->link);
}

void client_attach_admitted(struct client *client, struct user *user)
{
	client_attach_observer(client, user->core);
	client->user = user;
	user->core->client_count++;
	user->core->has_had_client = true;
	core_changed(user->core);
}

int client_attach(struct client *client, struct core *core, const char **why)
{
	struct user *user;
	int r = user_admit(core, client->peer.uid, &user, why);

	if (r == 0)
		client_attach_admitted(client, user);
	return r;
}

void client_detach(struct client *client)
{
	list_for_each_safe(struct session, session, &client->sessions, client_link)
		session_free(session);
	list_remove(&client->link);
	buffer_release(&client->waiting);
	if (!client->user)
		return;
	user_dismiss(client->user);
	client->core->client_count--;
	core_changed(client->core);
}
