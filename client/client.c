/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include "client/call.h"
#include "client/session.h"
#include "protocol/text.h"

#define ANSWER_TIMEOUT_S 30
#define FIRST_RETRY_NS (10 * NS_PER_MS)
#define LONGEST_RETRY_NS NS_PER_S
#define NEVER UINT64_MAX

int client_fail(struct gpuc_client *client, int code, const char *format, ...)
{
	char text[sizeof(client->error)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	text_clean(client->error, sizeof(client->error), text);
	return code;
}

int client_check(struct gpuc_client *client, int code)
{
	return code < 0 ? client_fail(client, code, "%s", strerror(-code)) : code;
}

static int watch(struct gpuc_client *client, int operation, int fd, uint32_t events)
{
	struct epoll_event event = { .events = events, .data.fd = fd };

	return epoll_ctl(client->epoll_fd, operation, fd, &event) < 0 ? -errno : 0;
}

static void wake_after(struct gpuc_client *client, uint64_t ns)
{
	struct itimerspec time = { .it_value = timespec_from_ns(ns) };

	timerfd_settime(client->timer_fd, 0, &time, NULL);
}

void client_announce_events(struct gpuc_client *client)
{
	if (buffer_size(&client->arriving) || buffer_size(&client->ready) ||
	    client->devices_changed)
		wake_after(client, 1);
}

/* A broken socket is left for the reading side to find: the daemon may have said why. */
static void flush(struct gpuc_client *client)
{
	bool full = buffer_send(&client->output, client->socket_fd) == -EAGAIN;

	if (full != client->awaits_room)
		watch(client, EPOLL_CTL_MOD, client->socket_fd,
		      full ? EPOLLIN | EPOLLOUT : EPOLLIN);
	client->awaits_room = full;
}

int client_send(struct gpuc_client *client, const struct message *message)
{
	int r = message_write(&client->output, message);

	flush(client);
	return client_check(client, r);
}

int client_enqueue(struct gpuc_client *client, const struct message *message)
{
	return client_check(client, message_write(&client->arriving, message));
}

static bool has_something_to_restore(struct gpuc_client *client)
{
	list_for_each(struct gpuc_session, session, &client->sessions, link)
		if (session->state == SESSION_RESTORING)
			return true;
	return client->watch_id != 0;
}

static void retry_later(struct gpuc_client *client)
{
	client->retry_ns = MIN(MAX(2 * client->retry_ns, FIRST_RETRY_NS), LONGEST_RETRY_NS);
	if (has_something_to_restore(client))
		wake_after(client, client->retry_ns);
}

static void disconnect(struct gpuc_client *client, int why, const struct message *refusal)
{
	/* Closing is not enough to leave the set if a forked child holds the socket too. */
	watch(client, EPOLL_CTL_DEL, client->socket_fd, 0);
	close(take_fd(&client->socket_fd));
	client->greeting = why;
	client->awaits_room = false;
	list_for_each(struct gpuc_session, session, &client->sessions, link)
		session_interrupt(session, refusal);
	buffer_release(&client->input);
	buffer_release(&client->output);
	retry_later(client);
}

static int greet(struct gpuc_client *client)
{
	struct message hello = { .type = MESSAGE_HELLO,
				 .hello = { PROTOCOL_VERSION, ROLE_CLIENT } };
	struct message devices = { .type = MESSAGE_WATCH_DEVICES, .id = client->watch_id };
	int r = watch(client, EPOLL_CTL_ADD, client->socket_fd, EPOLLIN);

	if (r == 0)
		r = client_send(client, &hello);
	if (r == 0 && client->watch_id)
		r = client_send(client, &devices);
	list_for_each(struct gpuc_session, session, &client->sessions, link)
		if (r == 0)
			r = session_restore(session);
	return r;
}

/* Does not wait for the daemon's greeting. */
static int dial(struct gpuc_client *client)
{
	socket_find_route(client->socket_path, &client->route);

	int fd = socket_connect_route(&client->route);

	if (fd < 0)
		return fd;
	client->socket_fd = fd;
	client->greeting = PENDING;

	int r = greet(client);

	if (r < 0)
		disconnect(client, r, NULL);
	return r;
}

static int handle(struct gpuc_client *client, const struct message *message)
{
	if (message->type == MESSAGE_HELLO) {
		client->greeting = 0;
		client->retry_ns = 0;
	} else if (message->id == 0 && message->type == MESSAGE_ERROR) {
		disconnect(
			client,
			client_fail(client, -(int)message->error.code, "%s", message->error.text),
			message);
	} else if (client->call && client->call->id == message->id &&
		   client->call->result == PENDING) {
		call_handle(client, message);
	} else if (client->watch_id && message->id == client->watch_id) {
		client->devices_changed = true;
	} else {
		struct gpuc_session *session = session_find(client, message->id);

		return session ? session_handle(session, message) : 0;
	}
	return 0;
}

static void receive(struct gpuc_client *client)
{
	ssize_t size = buffer_receive(&client->input, client->socket_fd);
	struct message message;
	int r;

	if (size == -EAGAIN)
		return;
	if (size <= 0)
		return disconnect(client,
				  client_fail(client, -ECONNRESET, "gpucd closed the connection"),
				  NULL);

	while ((r = message_read(&client->input, MESSAGE_SIZE_MAX, &message)) > 0)
		if ((r = handle(client, &message)) < 0)
			break;
	if (r < 0)
		disconnect(client,
			   client_fail(client, r, "cannot read what gpucd sent: %s", strerror(-r)),
			   NULL);
}

static void handle_timer(struct gpuc_client *client)
{
	uint64_t expirations;

	if (read(client->timer_fd, &expirations, sizeof(expirations)) < 0)
		return;
	if (client->socket_fd < 0 && has_something_to_restore(client) && dial(client) < 0)
		retry_later(client);
}

/* Waits once. Returns 1 if something happened, 0 at the deadline, or a negative errno. */
static int process(struct gpuc_client *client, uint64_t deadline_ns)
{
	uint64_t left_ns = deadline_ns - MIN(now_ns(), deadline_ns);
	int timeout_ms = deadline_ns == NEVER ? -1 : (int)((left_ns + NS_PER_MS - 1) / NS_PER_MS);
	struct epoll_event event;
	int count = epoll_wait(client->epoll_fd, &event, 1, timeout_ms);

	if (count <= 0)
		return count < 0 ? -errno : 0;
	if (event.data.fd == client->timer_fd) {
		handle_timer(client);
		return 1;
	}
	if (event.events & EPOLLOUT)
		flush(client);
	receive(client);
	return 1;
}

int client_await(struct gpuc_client *client, const int *result, bool may_take_for_ever)
{
	uint64_t deadline_ns = may_take_for_ever ? NEVER : now_ns() + ANSWER_TIMEOUT_S * NS_PER_S;
	int r = 1;

	while (*result == PENDING && client->socket_fd >= 0 && (r > 0 || r == -EINTR))
		r = process(client, deadline_ns);
	client_announce_events(client);

	if (*result != PENDING)
		return *result;
	if (client->socket_fd < 0)
		return client->greeting;
	if (r == 0)
		return client_fail(client, -ETIMEDOUT, "gpucd did not answer within %d s",
				   ANSWER_TIMEOUT_S);
	return client_check(client, r);
}

static int explain_no_connection(struct gpuc_client *client, int code)
{
	const char *chosen = client->route.chosen;

	if (code != -ENOENT && code != -ECONNREFUSED)
		return client_fail(client, code, "cannot connect to gpucd at %s: %s",
				   *chosen ? chosen : client->route.user, strerror(-code));
	if (*chosen)
		return client_fail(client, code, "gpucd is not running at %s%s", chosen,
				   client->socket_path ? "" : "; start it, or unset GPUC_SOCKET");
	return client_fail(client, code,
			   "gpucd is not running; run 'systemctl start gpucd.socket', or 'gpucd'");
}

const char *gpuc_client_get_socket_path(const struct gpuc_client *client)
{
	struct sockaddr_un peer = { 0 };
	socklen_t size = sizeof(peer) - 1;

	if (getpeername(client->socket_fd, (struct sockaddr *)&peer, &size) < 0)
		return NULL;
	if (*client->route.chosen)
		return client->route.chosen;

	/* The daemon binds a longer name, and renames the socket once it listens. */
	bool is_own = *client->route.user && has_prefix(peer.sun_path, client->route.user);

	return is_own ? client->route.user : SYSTEM_SOCKET_PATH;
}

int gpuc_client_connect(struct gpuc_client *client)
{
	uint64_t deadline_ns = now_ns() + ANSWER_TIMEOUT_S * NS_PER_S;
	int r = 0;

	/* An idle client has not noticed if its daemon was restarted. */
	if (client->socket_fd >= 0)
		receive(client);

	/* A full backlog cannot be polled for. */
	while (client->socket_fd < 0 && (r = dial(client)) == -EAGAIN && now_ns() < deadline_ns)
		sleep_until(now_ns() + FIRST_RETRY_NS);
	client_announce_events(client);
	return r < 0 ? explain_no_connection(client, r)
		     : client_await(client, &client->greeting, false);
}

bool gpuc_client_is_connected(const struct gpuc_client *client)
{
	return client->socket_fd >= 0 && client->greeting == 0;
}

/* Returns 1, 0 if the queue is empty, or a negative errno. */
static int take_event(struct gpuc_client *client)
{
	struct message message;

	if (client->devices_changed) {
		client->devices_changed = false;
		return event_load(&client->event, NULL,
				  &(struct message){ .type = MESSAGE_DEVICE });
	}
	for (;;) {
		if (buffer_size(&client->ready) == 0) {
			struct buffer empty = client->ready;

			client->ready = client->arriving;
			client->arriving = empty;
		}

		int r = message_read(&client->ready, MESSAGE_SIZE_MAX, &message);

		if (r <= 0)
			return r;

		struct gpuc_session *session = session_find(client, message.id);

		if (session)
			return event_load(&client->event, session, &message);
	}
}

int gpuc_client_next_event(struct gpuc_client *client, int timeout_ms,
			   const struct gpuc_event **ret)
{
	uint64_t deadline_ns = timeout_ms < 0 ? NEVER
			       : timeout_ms   ? now_ns() + (uint64_t)timeout_ms * NS_PER_MS
					      : 0;
	int r;

	while ((r = take_event(client)) == 0)
		if ((r = process(client, deadline_ns)) <= 0)
			break;
	if (r > 0)
		*ret = &client->event;
	return client_check(client, r);
}

int gpuc_client_new(const char *socket_path, struct gpuc_client **ret)
{
	struct gpuc_client *client = calloc(1, sizeof(*client));

	if (!client)
		return -ENOMEM;
	list_init(&client->sessions);
	client->socket_fd = -1;
	client->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	client->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);

	int r = client->epoll_fd < 0 || client->timer_fd < 0
			? -errno
			: watch(client, EPOLL_CTL_ADD, client->timer_fd, EPOLLIN);

	if (r == 0 && socket_path && !(client->socket_path = strdup(socket_path)))
		r = -ENOMEM;
	if (r < 0) {
		gpuc_client_free(client);
		return r;
	}
	*ret = client;
	return 0;
}

void gpuc_client_free(struct gpuc_client *client)
{
	if (!client)
		return;

	/* First, so that a forked child that cleans up does not end its parent's sessions. */
	close_indirect(&client->socket_fd);
	client->socket_fd = -1;
	list_for_each_safe(struct gpuc_session, session, &client->sessions, link)
		gpuc_session_free(session);
	close_indirect(&client->timer_fd);
	close_indirect(&client->epoll_fd);
	buffer_release(&client->input);
	buffer_release(&client->output);
	buffer_release(&client->arriving);
	buffer_release(&client->ready);
	event_release(&client->event);
	free(client->socket_path);
	free(client);
}

const char *gpuc_client_get_error(const struct gpuc_client *client)
{
	return client->error;
}

int gpuc_client_get_fd(const struct gpuc_client *client)
{
	return client->epoll_fd;
}
