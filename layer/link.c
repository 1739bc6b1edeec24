/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "layer/descriptor.h"
#include "layer/link.h"
#include "layer/worker.h"
#include "protocol/array.h"
#include "protocol/outbox.h"
#include "protocol/socket.h"

#define FIRST_RETRY_NS (10 * NS_PER_MS)
#define LONGEST_RETRY_NS (500 * NS_PER_MS)
#define PLAN_WAIT_NS (2 * NS_PER_S)
#define FOLLOWED_PLAN_WAIT_NS (200 * NS_PER_MS)

/* Past CONGESTED_SIZE, frames are only queued for a daemon that is still reading. */
#define CONGESTED_SIZE (2U << 20)
#define FULL_SIZE (OUTBOX_CAPACITY_MAX - CONGESTED_SIZE)
#define STALL_NS NS_PER_S

/* Locks are taken in this order: holders, feeds, a device's own, output. */
static struct {
	pthread_mutex_t holders_lock;
	unsigned holders;
	struct worker worker;
	struct buffer input;
	uint64_t tag;
	struct socket_route route;

	pthread_mutex_t feeds_lock;
	pthread_cond_t changed;
	struct list feeds;
	uint32_t last_id;
	uint64_t patience_ns; /* how long a new feed waits for its first plan */

	pthread_mutex_t output_lock;
	uint64_t connection; /* counts them */
	bool is_connected;
	struct descriptor socket, memory;
	struct descriptor bell, button; /* a socket pair, which wakes the thread */
	struct outbox outbox;
	struct buffer encoded;
	uint64_t progress_ns; /* when the socket last took something */
	atomic_bool is_congested, is_blocked;
} self = { .feeds = { &self.feeds, &self.feeds } };

static void ring(void)
{
	if (descriptor_is_ours(&self.button))
		send(self.button.fd, "", 1, MSG_NOSIGNAL);
}

/* If the program has closed any, the thread may be polling the program's files, out of reach. */
static bool has_lost_descriptors(void)
{
	return self.is_connected &&
	       !(descriptor_is_ours(&self.socket) && descriptor_is_ours(&self.bell) &&
		 descriptor_is_ours(&self.button));
}

static int queue_message(const struct message *message)
{
	int r = message_write(&self.encoded, message);

	if (r < 0)
		return r;
	r = outbox_append(&self.outbox, buffer_data(&self.encoded), buffer_size(&self.encoded));
	array_clear(&self.encoded);
	if (r < 0 && descriptor_is_ours(&self.socket))
		shutdown(self.socket.fd, SHUT_RDWR); /* Starting afresh is better than a hole. */
	if (outbox_size(&self.outbox) > CONGESTED_SIZE)
		self.is_congested = true;
	return r;
}

int link_send(struct feed *feed, struct message message)
{
	int r = -ENOTCONN;

	message.id = feed->id;
	pthread_mutex_lock(&self.output_lock);
	if (self.is_connected && feed->connection == self.connection)
		r = queue_message(&message);
	pthread_mutex_unlock(&self.output_lock);
	return r;
}

bool link_is_congested(void)
{
	return self.is_congested;
}

bool link_is_full(void)
{
	if (!self.is_congested)
		return false;
	pthread_mutex_lock(&self.output_lock);

	bool is_full =
		self.is_connected && (outbox_size(&self.outbox) > FULL_SIZE ||
				      (self.is_blocked && now_ns() - self.progress_ns > STALL_NS));

	pthread_mutex_unlock(&self.output_lock);
	return is_full;
}

static void send_queued(void)
{
	size_t sent_before = self.outbox.sent;
	bool is_blocked = outbox_send(&self.outbox, self.socket.fd) == -EAGAIN;

	if (!self.is_blocked || self.outbox.sent != sent_before)
		self.progress_ns = now_ns();
	if (!is_blocked)
		self.is_congested = false;
	if (!atomic_exchange(&self.is_blocked, is_blocked) && is_blocked)
		ring();
}

void link_flush(void)
{
	pthread_mutex_lock(&self.output_lock);
	if (self.is_connected && outbox_size(&self.outbox)) {
		if (descriptor_is_ours(&self.socket))
			send_queued();
		else
			ring();
	}
	pthread_mutex_unlock(&self.output_lock);
}

static void announce(struct feed *feed)
{
	pthread_mutex_lock(&self.output_lock);
	feed->connection = self.connection;
	pthread_mutex_unlock(&self.output_lock);
	feed->handlers->announce(feed);
}

static void stop_waiting(void)
{
	self.patience_ns = 0;
	pthread_cond_broadcast(&self.changed);
}

static void close_connection(void)
{
	descriptor_close(&self.socket);
	descriptor_close(&self.bell);
	descriptor_close(&self.button);
	descriptor_close(&self.memory);
	self.outbox.fd = -1; /* That was `memory`. */
	outbox_close(&self.outbox);
	self.is_connected = false;
	self.is_congested = self.is_blocked = false;
}

static int open_descriptors(void)
{
	int pair[2], r = socket_connect_route(&self.route);

	if (r < 0)
		return r;
	self.socket = descriptor_keep(r);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) < 0)
		return -errno;
	self.bell = descriptor_keep(pair[0]);
	self.button = descriptor_keep(pair[1]);
	r = outbox_open(&self.outbox, OUTBOX_CAPACITY_MAX);
	if (r == 0)
		self.memory = descriptor_keep(self.outbox.fd);
	return r;
}

static int open_connection(void)
{
	pthread_mutex_lock(&self.output_lock);

	int r = open_descriptors();

	if (r == 0) {
		self.is_connected = true;
		self.connection++;
		queue_message(
			&(struct message){ .type = MESSAGE_HELLO,
					   .hello = { PROTOCOL_VERSION, ROLE_PROGRAM, self.tag } });
	} else {
		close_connection();
	}
	pthread_mutex_unlock(&self.output_lock);
	return r;
}

static void try_to_connect(void)
{
	pthread_mutex_lock(&self.feeds_lock);

	int r = open_connection();

	if (r == 0)
		list_for_each(struct feed, feed, &self.feeds, link)
			announce(feed);
	else if (r != -EAGAIN)
		stop_waiting();
	pthread_mutex_unlock(&self.feeds_lock);
}

static void disconnect(void)
{
	pthread_mutex_lock(&self.feeds_lock);
	pthread_mutex_lock(&self.output_lock);
	close_connection();
	buffer_release(&self.encoded);
	pthread_mutex_unlock(&self.output_lock);
	buffer_release(&self.input);
	list_for_each(struct feed, feed, &self.feeds, link)
		feed->handlers->disconnected(feed);
	stop_waiting();
	pthread_mutex_unlock(&self.feeds_lock);
}

static void dispatch(const struct message *message)
{
	if (message->type == MESSAGE_HELLO && self.tag)
		self.patience_ns = PLAN_WAIT_NS;
	else if (message->type == MESSAGE_HELLO && message->welcome.flags & WELCOME_FOLLOWED)
		self.patience_ns = FOLLOWED_PLAN_WAIT_NS;

	list_for_each(struct feed, feed, &self.feeds, link) {
		if (feed->id != message->id)
			continue;
		feed->handlers->receive(feed, message);
		feed->has_plan |= message->type == MESSAGE_PLAN;
		pthread_cond_broadcast(&self.changed);
	}
}

static int receive(void)
{
	ssize_t size = buffer_receive(&self.input, self.socket.fd);
	struct message message;
	int r;

	if (size <= 0)
		return size == -EAGAIN ? 0 : -ECONNRESET;
	pthread_mutex_lock(&self.feeds_lock);
	while ((r = message_read(&self.input, MESSAGE_SIZE_MAX, &message)) > 0)
		dispatch(&message);
	pthread_mutex_unlock(&self.feeds_lock);
	return r;
}

/* Returns false once the connection is over. */
static bool serve_once(void)
{
	struct pollfd fds[] = { { self.socket.fd, self.is_blocked ? POLLIN | POLLOUT : POLLIN, 0 },
				{ self.bell.fd, POLLIN, 0 } };
	char rings[64];

	poll(fds, ARRAY_LENGTH(fds), -1);
	if (has_lost_descriptors())
		return false;
	if (fds[1].revents)
		recv(self.bell.fd, rings, sizeof(rings), 0);
	return !(fds[0].revents & ~POLLOUT) || receive() == 0;
}

static void serve_connection(void)
{
	do
		link_flush();
	while (!self.worker.should_stop && serve_once());
	disconnect();
}

static void *keep_connected(void *unused)
{
	uint64_t retry_ns = FIRST_RETRY_NS;

	while (!self.worker.should_stop) {
		uint64_t start_ns = now_ns();

		try_to_connect();
		if (self.is_connected)
			serve_connection();
		/* A daemon that turns us away at once counts as none. */
		if (now_ns() - start_ns > LONGEST_RETRY_NS)
			retry_ns = FIRST_RETRY_NS;
		if (!self.worker.should_stop)
			worker_sleep(&self.worker, retry_ns);
		retry_ns = MIN(2 * retry_ns, LONGEST_RETRY_NS);
	}
	return NULL;
}

/*
 * Registered after the driver was loaded, so it runs before the driver's destructors. exit() may
 * come from a signal handler that interrupted the layer, so every wait has a limit.
 */
static void on_exit_call(void)
{
	struct timespec deadline = deadline_after(NS_PER_S);

	if (pthread_mutex_timedlock(&self.feeds_lock, &deadline) != 0)
		return;
	list_for_each(struct feed, feed, &self.feeds, link)
		feed->handlers->exiting(feed);
	pthread_mutex_unlock(&self.feeds_lock);
}

static void before_fork(void)
{
	pthread_mutex_lock(&self.feeds_lock);
	pthread_mutex_lock(&self.output_lock);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&self.output_lock);
	pthread_mutex_unlock(&self.feeds_lock);
}

/* The child leaves its parent's devices alone. One of its own connects anew. */
static void after_fork_in_child(void)
{
	list_for_each_safe(struct feed, feed, &self.feeds, link) {
		feed->handlers->forked(feed);
		list_remove(&feed->link);
	}
	close_connection();
	worker_forget(&self.worker);
	array_clear(&self.input);
	self.patience_ns = 0;
	pthread_mutex_init(&self.holders_lock, NULL);
	pthread_cond_init(&self.changed, NULL);
	after_fork();
}

static void watch_exit(void)
{
	atexit(on_exit_call);
}

static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static void start(void)
{
	const char *tag = secure_getenv("GPUC_TAG");

	self.tag = tag ? strtoull(tag, NULL, 16) : 0;
	socket_find_route(NULL, &self.route);
	self.patience_ns = self.tag ? PLAN_WAIT_NS : 0;
	if (worker_start(&self.worker, "gpuc-link", keep_connected, NULL) < 0)
		self.patience_ns = 0;
}

void link_hold(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks);
	pthread_mutex_lock(&self.holders_lock);
	self.holders++;
	if (!self.worker.is_running)
		start();
	pthread_mutex_unlock(&self.holders_lock);
}

/* A thread that is out of reach is left running, since it might never return. */
static void stop(void)
{
	pthread_mutex_lock(&self.output_lock);

	bool can_stop = !has_lost_descriptors();

	self.worker.should_stop = can_stop;
	ring();
	pthread_mutex_unlock(&self.output_lock);
	if (can_stop)
		worker_stop(&self.worker, FOREVER);
}

void link_release(void)
{
	pthread_mutex_lock(&self.holders_lock);
	if (--self.holders == 0)
		stop();
	pthread_mutex_unlock(&self.holders_lock);
}

/* A daemon that lets one feed wait in vain is not waited for again. */
static void await_plan(struct feed *feed)
{
	struct timespec deadline = deadline_after(self.patience_ns);

	while (self.patience_ns && !feed->has_plan)
		if (pthread_cond_timedwait(&self.changed, &self.feeds_lock, &deadline) != 0)
			stop_waiting();
}

void link_add(struct feed *feed, const struct feed_handlers *handlers)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_exit);

	/* A child that uses its parent's instance has no thread for the connection yet. */
	link_hold();
	link_release();

	pthread_mutex_lock(&self.feeds_lock);
	*feed = (struct feed){ .handlers = handlers, .id = ++self.last_id };
	list_append(&self.feeds, &feed->link);
	if (has_lost_descriptors()) {
		stop_waiting();
	} else if (self.is_connected) {
		announce(feed);
		link_flush();
	}
	await_plan(feed);
	pthread_mutex_unlock(&self.feeds_lock);
}

void link_remove(struct feed *feed)
{
	pthread_mutex_lock(&self.feeds_lock);
	list_remove(&feed->link);
	pthread_mutex_unlock(&self.feeds_lock);
}

struct list *link_lock_feeds(void)
{
	pthread_mutex_lock(&self.feeds_lock);
	return &self.feeds;
}

void link_unlock_feeds(void)
{
	pthread_mutex_unlock(&self.feeds_lock);
}
