/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "client/call.h"
#include "client/request.h"
#include "client/snapshot.h"

void call_handle(struct gpuc_client *client, const struct message *message)
{
	struct call *call = client->call;

	if (message->type == MESSAGE_ERROR)
		call->result =
			client_fail(client, -(int)message->error.code, "%s", message->error.text);
	else if (message->type == MESSAGE_DONE)
		call->result = client_check(client, snapshot_finish(call->list));
	else if (snapshot_add(call->list, message) < 0)
		call->result = client_check(client, -ENOMEM);
}

static int call(struct gpuc_client *client, struct message *request, enum message_type item_type,
		struct gpuc_list **ret)
{
	int r = gpuc_client_connect(client);

	if (r < 0)
		return r;

	struct call call = { ++client->last_id, PENDING, snapshot_new(item_type) };

	if (!call.list)
		return client_check(client, -ENOMEM);
	request->id = call.id;
	if (request->type == MESSAGE_WATCH_DEVICES)
		client->watch_id = call.id;

	client->call = &call;
	r = client_send(client, request);
	if (r == 0)
		r = client_await(client, &call.result, false);
	client->call = NULL;

	if (r == 0 && ret)
		*ret = call.list;
	else
		gpuc_list_free(call.list);
	return r;
}

int gpuc_client_list_devices(struct gpuc_client *client, struct gpuc_list **ret)
{
	return call(client, &(struct message){ .type = MESSAGE_LIST_DEVICES }, MESSAGE_DEVICE, ret);
}

int gpuc_client_list_programs(struct gpuc_client *client, struct gpuc_list **ret)
{
	return call(client, &(struct message){ .type = MESSAGE_LIST_PROGRAMS }, MESSAGE_PROGRAM,
		    ret);
}

static int list_of_device(struct gpuc_client *client, const char *device,
			  enum message_type item_type, struct gpuc_list **ret)
{
	autofree char *name = NULL;
	int r = copy_argument(&name, device, NAME_SIZE);

	if (r == -EMSGSIZE)
		return client_fail(client, r, "a device id has at most %d bytes", NAME_SIZE - 1);
	if (r < 0)
		return client_check(client, r);
	return call(client, &(struct message){ .type = MESSAGE_LIST_COUNTERS, .name = name },
		    item_type, ret);
}

int gpuc_client_list_counters(struct gpuc_client *client, const char *device,
			      struct gpuc_list **ret)
{
	return list_of_device(client, device, MESSAGE_COUNTER, ret);
}

int gpuc_client_list_blocks(struct gpuc_client *client, const char *device, struct gpuc_list **ret)
{
	return list_of_device(client, device, MESSAGE_BLOCK, ret);
}

int gpuc_client_watch_devices(struct gpuc_client *client)
{
	if (client->watch_id)
		return 0;

	int r = call(client, &(struct message){ .type = MESSAGE_WATCH_DEVICES }, MESSAGE_DEVICE,
		     NULL);

	if (r < 0)
		client->watch_id = 0;
	return r;
}
