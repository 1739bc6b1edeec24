/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>

#include "daemon/access.h"
#include "daemon/caller.h"
#include "daemon/client.h"
#include "daemon/connection.h"
#include "daemon/core.h"
#include "daemon/log.h"
#include "daemon/sender.h"
#include "daemon/session.h"
#include "protocol/text.h"

#define REQUEST_SIZE_MAX (2 * SELECTION_SIZE)

struct caller {
	struct list link;
	struct core *core;
	struct user *user;
	struct connection *connection;
	enum {
		CALLER_NEW,
		CALLER_CLIENT,
		CALLER_PROGRAM
	} kind;
	struct client client; /* its peer is filled in for every kind */
	struct sender sender;
};

static void caller_free(struct caller *caller)
{
	if (caller->kind == CALLER_PROGRAM) {
		sender_disconnect(&caller->sender);
		caller->core->program_count--;
	}
	connection_free(caller->connection);
	if (caller->kind == CALLER_CLIENT)
		client_detach(&caller->client);
	else
		user_dismiss(caller->user);
	core_changed(caller->core);
	list_remove(&caller->link);
	free(caller);
}

static void on_ended(void *data, int error)
{
	struct caller *caller = data;
	const struct peer *peer = &caller->client.peer;

	if (error)
		log_info("dropped process %d of user %u: %s", peer->pid, peer->uid,
			 error == -EDQUOT || error == -ENOBUFS ? "it is past a limit"
							       : strerror(-error));
	caller_free(caller);
}

static void reply(struct client *client, const struct message *message)
{
	connection_send(container_of(client, struct caller, client)->connection, message, 0);
}

static bool stream(struct client *client, const struct message *message, uint64_t latency_ns)
{
	struct connection *connection = container_of(client, struct caller, client)->connection;

	if (!connection_has_room(connection))
		return false;
	connection_send(connection, message, latency_ns);
	return true;
}

static int on_request(void *data, const struct message *message)
{
	return client_request(&((struct caller *)data)->client, message);
}

static void on_drained(void *data)
{
	client_resume(&((struct caller *)data)->client);
}

static int on_program_message(void *data, const struct message *message)
{
	return sender_handle(&((struct caller *)data)->sender, message);
}

static void on_program_caught_up(void *data)
{
	sender_catch_up(&((struct caller *)data)->sender);
}

static void become_client(struct caller *caller)
{
	static const struct client_ops client_ops = { .reply = reply, .stream = stream };
	static const struct connection_ops ops = {
		.size_max = REQUEST_SIZE_MAX,
		.message = on_request,
		.drained = on_drained,
		.ended = on_ended,
	};

	caller->client.ops = &client_ops;
	client_attach_admitted(&caller->client, caller->user);
	caller->kind = CALLER_CLIENT;
	connection_set_ops(caller->connection, &ops);
}

static void read_process_name(pid_t pid, char name[PROCESS_NAME_SIZE])
{
	char path[32], raw[PROCESS_NAME_SIZE];

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);

	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? 0 : read(fd, raw, sizeof(raw));

	if (size > 0)
		raw[size - 1] = '\0'; /* the newline */
	text_clean(name, PROCESS_NAME_SIZE, size > 0 ? raw : "unknown");
}

static void become_program(struct caller *caller, uint64_t tag)
{
	static const struct connection_ops ops = {
		.size_max = MESSAGE_SIZE_MAX,
		.message = on_program_message,
		.caught_up = on_program_caught_up,
		.ended = on_ended,
	};
	struct sender *sender = &caller->sender;

	*sender = (struct sender){
		.core = caller->core,
		.connection = caller->connection,
		.program = { .user = caller->user, .pid = caller->client.peer.pid, .tag = tag },
	};
	list_init(&sender->feeds);
	read_process_name(sender->program.pid, sender->program.name);
	caller->kind = CALLER_PROGRAM;
	caller->core->program_count++;
	connection_set_ops(caller->connection, &ops);
}

static bool is_followed(const struct caller *caller)
{
	list_for_each(struct session, session, &caller->core->sessions, link)
		if (session_follows(session, &caller->sender.program))
			return true;
	return false;
}

static void welcome(struct caller *caller)
{
	const struct peer *peer = &caller->client.peer;
	struct message message = {
		.type = MESSAGE_HELLO,
		.welcome = { PROTOCOL_VERSION, ROLE_DAEMON, (uint32_t)peer->pid },
	};

	if (access_is_privileged(caller->core, peer))
		message.welcome.flags |= WELCOME_PRIVILEGED;
	if (caller->kind == CALLER_PROGRAM && is_followed(caller))
		message.welcome.flags |= WELCOME_FOLLOWED;
	connection_send(caller->connection, &message, 0);
}

static int on_hello(void *data, const struct message *message)
{
	static const struct message mismatch = {
		.type = MESSAGE_ERROR,
		.error = { EPROTONOSUPPORT, "the running gpucd is of another release: restart it" },
	};
	struct caller *caller = data;

	if (message->type != MESSAGE_HELLO)
		return -EPROTO;
	if (message->hello.version != PROTOCOL_VERSION) {
		connection_send(caller->connection, &mismatch, 0);
		return -EPROTONOSUPPORT;
	}

	if (message->hello.role == ROLE_CLIENT)
		become_client(caller);
	else if (message->hello.role == ROLE_PROGRAM)
		become_program(caller, message->hello.tag);
	else
		return -EPROTO;
	welcome(caller);
	return 0;
}

static bool is_in_group(int fd, gid_t primary, gid_t group)
{
	socklen_t size = 0;

	if (group == (gid_t)-1 || primary == group)
		return primary == group;

	getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size);

	autofree gid_t *groups = malloc(size + 1);

	if (!groups || getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size) < 0)
		return false;
	for (size_t i = 0; i < size / sizeof(*groups); i++)
		if (groups[i] == group)
			return true;
	return false;
}

void caller_refuse(int fd, int error, const char *why)
{
	struct message message = { .type = MESSAGE_ERROR, .error = { (uint32_t)-error, why } };
	struct buffer buffer = { 0 };

	if (message_write(&buffer, &message) == 0)
		buffer_send(&buffer, fd);
	buffer_release(&buffer);
	close(fd);
}

void caller_add(struct core *core, struct list *callers, int fd)
{
	static const struct connection_ops ops = {
		.size_max = TEXT_SIZE,
		.message = on_hello,
		.ended = on_ended,
	};
	struct ucred credentials;
	socklen_t size = sizeof(credentials);
	struct user *user;
	const char *why;

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &credentials, &size) < 0)
		return caller_refuse(fd, -errno, "the daemon cannot tell who is calling");

	int r = user_admit(core, credentials.uid, &user, &why);

	if (r < 0)
		return caller_refuse(fd, r, why);

	struct caller *caller = calloc(1, sizeof(*caller));

	if (!caller) {
		user_dismiss(user);
		return caller_refuse(fd, -ENOMEM, "the daemon is out of memory");
	}
	caller->core = core;
	caller->user = user;
	caller->client.peer = (struct peer){
		.uid = credentials.uid,
		.pid = credentials.pid,
		.in_access_group = is_in_group(fd, credentials.gid, core->access_group),
	};
	list_append(callers, &caller->link);
	caller->connection = connection_new(core, fd, user, &ops, caller);
	if (!caller->connection)
		caller_free(caller);
}

void callers_free(struct list *callers)
{
	list_for_each_safe(struct caller, caller, callers, link)
		caller_free(caller);
}
