/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "daemon/connection.h"
#include "daemon/core.h"
#include "protocol/outbox.h"

#define BATCH_SIZE 65536 /* worth sending at once, whatever the latency */
#define KEPT_CAPACITY (4 * BATCH_SIZE)

struct connection {
	uv_poll_t poll;
	int fd, events;
	struct core *core;
	struct user *user;
	const struct connection_ops *ops; /* NULL once freed */
	void *data;

	struct buffer input, output;
	size_t charged;
	struct inbox inbox;
	struct timer *flush_timer, *resume_timer;
	bool socket_full;
	bool refused_room;
	bool paused;   /* for its user's share of the time, or until its replies are read */
	bool finished; /* no more will be received */
	int error;
};

static void on_poll(uv_poll_t *poll, int status, int events);

static void watch(struct connection *connection)
{
	bool reads = !connection->paused && !connection->finished;
	int events = (reads ? UV_READABLE : 0) | (connection->socket_full ? UV_WRITABLE : 0);

	if (events != connection->events)
		uv_poll_start(&connection->poll, events, on_poll);
	connection->events = events;
}

static void update_charge(struct connection *connection)
{
	size_t size = buffer_size(&connection->input) + buffer_size(&connection->output);

	if (connection->user)
		connection->user->held[RESOURCE_QUEUED_BYTES] +=
			(uint64_t)size - connection->charged;
	connection->charged = size;
}

static void shrink(struct buffer *buffer)
{
	if (buffer_size(buffer) == 0 && buffer->capacity > KEPT_CAPACITY)
		buffer_release(buffer);
}

/* A user at its limit keeps a little room on each connection, so only its stopped readers lose. */
static bool exceeds_allowance(const struct connection *connection, size_t size)
{
	return size > 2 * BATCH_SIZE && connection->user &&
	       !user_has_room(connection->user, RESOURCE_QUEUED_BYTES, 0);
}

bool connection_has_room(struct connection *connection)
{
	size_t size = buffer_size(&connection->output);

	if (!connection->socket_full || (size < connection->core->settings.client_queue_bytes &&
					 !exceeds_allowance(connection, size)))
		return true;
	connection->refused_room = true;
	return false;
}

static void fail(struct connection *connection, int error)
{
	if (!connection->error)
		connection->error = error;
	timer_set(connection->resume_timer, TIMER_NOW);
}

static void flush(struct connection *connection)
{
	int r = buffer_send(&connection->output, connection->fd);

	/* A peer that has left may have sent its last frames first: go on reading. */
	if (r < 0 && r != -EAGAIN)
		buffer_release(&connection->output);
	connection->socket_full = r == -EAGAIN;
	if (connection->refused_room && !connection->socket_full)
		timer_set(connection->resume_timer, TIMER_NOW);

	shrink(&connection->output);
	update_charge(connection);
	timer_stop(connection->flush_timer);
	watch(connection);
}

static bool is_overrun(const struct connection *connection)
{
	return buffer_size(&connection->output) >=
	       connection->core->settings.client_queue_bytes + 2 * MESSAGE_SIZE_MAX;
}

static void flush_within(struct connection *connection, uint64_t latency_ns)
{
	if (connection->socket_full)
		update_charge(connection);
	else if (buffer_size(&connection->output) >= BATCH_SIZE)
		flush(connection);
	else if (latency_ns < 2 * NS_PER_MS)
		timer_set(connection->flush_timer, TIMER_NOW);
	else /* less the millisecond that a timer can be late */
		timer_hasten(connection->flush_timer,
			     uv_now(connection->core->loop) * NS_PER_MS + latency_ns - NS_PER_MS);
}

void connection_send(struct connection *connection, const struct message *message,
		     uint64_t latency_ns)
{
	int r = is_overrun(connection) ? -ENOBUFS : message_write(&connection->output, message);

	if (r < 0)
		return fail(connection, r);
	flush_within(connection, latency_ns);
}

void connection_send_encoded(struct connection *connection, const struct buffer *message)
{
	size_t size = buffer_size(message);
	void *to =
		size && !is_overrun(connection) ? buffer_extend(&connection->output, size) : NULL;

	if (!to)
		return fail(connection, -ENOBUFS);
	memcpy(to, buffer_data(message), size);
	flush_within(connection, 0);
}

/* Returns false if the user has had its share of the time for now. */
static bool charge_time(struct connection *connection, uint64_t *since_ns)
{
	uint64_t begin = *since_ns;

	if (!connection->user)
		return true;
	*since_ns = now_ns();

	uint64_t resume = user_charge_time(connection->user, begin, *since_ns);

	if (resume > *since_ns)
		timer_hasten(connection->resume_timer, resume);
	return resume <= *since_ns;
}

/* Returns 1 once all whole messages are handled, 0 if the rest must wait, or a negative errno. */
static int dispatch(struct connection *connection)
{
	uint64_t since = now_ns();
	struct message message;

	while (connection->ops) {
		if (!connection_has_room(connection) || !charge_time(connection, &since))
			return 0;

		int r = message_read(&connection->input, connection->ops->size_max, &message);

		if (r == 0)
			return 1;
		if (r > 0)
			r = connection->ops->message(connection->data, &message);
		if (r < 0)
			return r;
	}
	return 0;
}

static void process(struct connection *connection)
{
	int r = connection->error ? connection->error : dispatch(connection);

	if (connection->ops && connection->ops->caught_up)
		connection->ops->caught_up(connection->data);
	if (!connection->ops)
		return;

	shrink(&connection->input);
	update_charge(connection);
	if (r > 0 && exceeds_allowance(connection, buffer_size(&connection->input)))
		r = -ENOBUFS;
	if (r < 0 || (r > 0 && connection->finished))
		return connection->ops->ended(connection->data, MIN(r, 0));
	connection->paused = r == 0;
	watch(connection);
}

static void receive(struct connection *connection)
{
	ssize_t size = inbox_receive(&connection->inbox, &connection->input, connection->fd);

	if (size <= 0 && size != -EAGAIN)
		connection->finished = true;
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
	struct connection *connection = poll->data;

	/* The peer left with ours unread, and libuv stopped the handle. Its own may remain. */
	if (status < 0) {
		connection->events = 0;
		events = UV_READABLE | UV_WRITABLE;
	}
	if (events & UV_WRITABLE)
		flush(connection);
	if ((events & UV_READABLE) && !connection->paused) {
		receive(connection);
		process(connection);
	}
}

static void on_flush_due(void *data)
{
	flush(data);
}

static void on_resume(void *data)
{
	struct connection *connection = data;

	if (connection->refused_room && !connection->socket_full) {
		connection->refused_room = false;
		if (connection->ops->drained)
			connection->ops->drained(connection->data);
	}
	process(connection);
}

struct connection *connection_new(struct core *core, int fd, struct user *user,
				  const struct connection_ops *ops, void *data)
{
	struct connection *connection = calloc(1, sizeof(*connection));

	if (!connection || uv_poll_init(core->loop, &connection->poll, fd) < 0) {
		free(connection);
		close(fd);
		return NULL;
	}
	connection->poll.data = connection;
	connection->fd = fd;
	connection->inbox = INBOX_INIT;
	connection->core = core;
	connection->user = user;
	connection->ops = ops;
	connection->data = data;
	connection->flush_timer = timer_new(core->loop, on_flush_due, connection);
	connection->resume_timer = timer_new(core->loop, on_resume, connection);
	if (!connection->flush_timer || !connection->resume_timer) {
		connection_free(connection);
		return NULL;
	}
	watch(connection);
	return connection;
}

static void on_closed(uv_handle_t *handle)
{
	struct connection *connection = handle->data;

	buffer_release(&connection->input);
	buffer_release(&connection->output);
	free(connection);
}

void connection_free(struct connection *connection)
{
	if (!connection)
		return;
	buffer_send(&connection->output, connection->fd);
	if (connection->user)
		user_refund(connection->user, RESOURCE_QUEUED_BYTES, connection->charged);
	connection->ops = NULL;
	timer_free(connection->flush_timer);
	timer_free(connection->resume_timer);
	uv_close((uv_handle_t *)&connection->poll, on_closed);
	close(connection->fd);
	inbox_close(&connection->inbox);
}

void connection_set_ops(struct connection *connection, const struct connection_ops *ops)
{
	connection->ops = ops;
}

uint64_t connection_mark(const struct connection *connection)
{
	struct pollfd peer = { .fd = connection->fd, .events = POLLRDHUP };
	int waiting = 0;

	/* A peer that has died may have left more in its outbox, so read it to the end. */
	if (poll(&peer, 1, 0) > 0)
		return UINT64_MAX;
	ioctl(connection->fd, FIONREAD, &waiting);
	return connection->inbox.received + (uint64_t)waiting;
}

bool connection_has_reached(const struct connection *connection, uint64_t mark)
{
	return connection->inbox.received >= mark && !connection->paused;
}
