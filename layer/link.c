/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <sys/socket.h>

#include "layer/link.h"
#include "layer/worker.h"
#include "protocol/array.h"
#include "protocol/outbox.h"
#include "protocol/socket.h"

#define FIRST_RETRY_NS (10 * NS_PER_MS)
#define LONGEST_RETRY_NS (500 * NS_PER_MS)
#define PLAN_WAIT_NS (2 * NS_PER_S)
#define FOLLOWED_PLAN_WAIT_NS (200 * NS_PER_MS)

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
	int fd;
	struct outbox outbox;
	struct buffer encoded;
	atomic_bool is_congested, is_blocked;
} self = { .feeds = { &self.feeds, &self.feeds }, .fd = -1 };

static int queue_message(const struct message *message)
{
	int r = message_write(&self.encoded, message);

	if (r < 0)
		return r;
	r = outbox_append(&self.outbox, buffer_data(&self.encoded), buffer_size(&self.encoded));
	array_clear(&self.encoded);
	if (r < 0)
		shutdown(self.fd, SHUT_RDWR); /* Starting afresh is better than a hole. */
	if (outbox_size(&self.outbox) > OUTBOX_CAPACITY / 2)
		self.is_congested = true;
	return r;
}

int link_send(struct feed *feed, struct message message)
{
	int r = -ENOTCONN;

	message.id = feed->id;
	pthread_mutex_lock(&self.output_lock);
	if (self.fd >= 0 && feed->connection == self.connection)
		r = queue_message(&message);
	pthread_mutex_unlock(&self.output_lock);
	return r;
}

bool link_is_congested(void)
{
	return self.is_congested;
}

void link_flush(void)
{
	pthread_mutex_lock(&self.output_lock);
	if (self.fd >= 0) {
		bool is_blocked = outbox_send(&self.outbox, self.fd) == -EAGAIN;

		if (!is_blocked)
			self.is_congested = false;
		if (!atomic_exchange(&self.is_blocked, is_blocked) && is_blocked)
			worker_wake(&self.worker);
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

static int open_connection(void)
{
	autoclose int fd = socket_connect_route(&self.route);
	struct outbox outbox;
	int r = fd < 0 ? fd : outbox_open(&outbox);

	if (r < 0)
		return r;
	pthread_mutex_lock(&self.output_lock);
	self.fd = take_fd(&fd);
	self.outbox = outbox;
	self.connection++;
	queue_message(&(struct message){ .type = MESSAGE_HELLO,
					 .hello = { PROTOCOL_VERSION, ROLE_PROGRAM, self.tag } });
	pthread_mutex_unlock(&self.output_lock);
	return 0;
}

static void close_connection(void)
{
	close_indirect(&self.fd);
	self.fd = -1;
	outbox_close(&self.outbox);
	self.is_congested = self.is_blocked = false;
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
	ssize_t size = buffer_receive(&self.input, self.fd);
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

static void serve_connection(void)
{
	struct pollfd socket = { .fd = self.fd };

	do {
		link_flush();
		socket.events = self.is_blocked ? POLLIN | POLLOUT : POLLIN;
		worker_sleep(&self.worker, &socket, FOREVER);
	} while (!self.worker.should_stop && (!(socket.revents & ~POLLOUT) || receive() == 0));
	link_flush();
	disconnect();
}

static void *keep_connected(void *unused)
{
	uint64_t retry_ns = FIRST_RETRY_NS;

	while (!self.worker.should_stop) {
		uint64_t start_ns = now_ns();

		try_to_connect();
		if (self.fd >= 0)
			serve_connection();
		/* A daemon that turns us away at once counts as none. */
		if (now_ns() - start_ns > LONGEST_RETRY_NS)
			retry_ns = FIRST_RETRY_NS;
		if (!self.worker.should_stop)
			worker_sleep(&self.worker, NULL, retry_ns);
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

void link_release(void)
{
	pthread_mutex_lock(&self.holders_lock);
	if (--self.holders == 0)
		worker_stop(&self.worker, FOREVER);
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
	if (self.fd >= 0) {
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
