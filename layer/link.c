/* SPDX-License-Identifier: MIT */
#include "layer/link.h"
#include "layer/worker.h"
#include "protocol/array.h"

#define FIRST_RETRY_NS (10 * NS_PER_MS)
#define LONGEST_RETRY_NS (500 * NS_PER_MS)
#define PLAN_WAIT_NS (2 * NS_PER_S)
#define FOLLOWED_PLAN_WAIT_NS (200 * NS_PER_MS)

/* Locks are taken in this order: holders, feeds, a device's own, the channel's. */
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
} self = { .feeds = { &self.feeds, &self.feeds } };

int link_send(struct feed *feed, struct message message)
{
	message.id = feed->id;
	return channel_send(feed->channel, &message);
}

static void announce(struct feed *feed)
{
	feed->channel = channel_number();
	feed->handlers->announce(feed);
	if (feed->was_cut_off)
		link_send(feed, (struct message){ .type = MESSAGE_LOST, .lost.reason = LOST_GAP });
	feed->was_cut_off = false;
}

static void stop_waiting(void)
{
	self.patience_ns = 0;
	pthread_cond_broadcast(&self.changed);
}

static bool try_to_connect(void)
{
	struct message hello = { .type = MESSAGE_HELLO,
				 .hello = { PROTOCOL_VERSION, ROLE_PROGRAM, self.tag } };

	pthread_mutex_lock(&self.feeds_lock);

	int r = channel_open(&self.route);

	if (r == 0) {
		channel_send(channel_number(), &hello);
		list_for_each(struct feed, feed, &self.feeds, link)
			announce(feed);
	} else {
		channel_close();
		if (r != -EAGAIN)
			stop_waiting();
	}
	pthread_mutex_unlock(&self.feeds_lock);
	return r == 0;
}

/* Clients see a daemon's end for themselves, but not that the program closed our descriptors. */
static void disconnect(bool was_cut_off)
{
	pthread_mutex_lock(&self.feeds_lock);
	channel_close();
	buffer_release(&self.input);
	list_for_each(struct feed, feed, &self.feeds, link) {
		feed->was_cut_off = was_cut_off;
		feed->handlers->disconnected(feed);
	}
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

static int dispatch_input(void)
{
	struct message message;
	int r;

	pthread_mutex_lock(&self.feeds_lock);
	while ((r = message_read(&self.input, MESSAGE_SIZE_MAX, &message)) > 0)
		dispatch(&message);
	pthread_mutex_unlock(&self.feeds_lock);
	return r;
}

static void serve_connection(void)
{
	int r = 0;

	while (r == 0 && !self.worker.should_stop) {
		r = channel_receive(&self.input);
		if (r == 0)
			r = dispatch_input();
	}
	channel_flush();
	disconnect(r == -EBADF);
}

static void *keep_connected(void *unused)
{
	uint64_t retry_ns = FIRST_RETRY_NS;

	while (!self.worker.should_stop) {
		uint64_t start_ns = now_ns();

		if (try_to_connect())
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
	channel_lock();
}

static void after_fork(void)
{
	channel_unlock();
	pthread_mutex_unlock(&self.feeds_lock);
}

/* The child leaves its parent's devices alone. One of its own connects anew. */
static void after_fork_in_child(void)
{
	after_fork();
	list_for_each_safe(struct feed, feed, &self.feeds, link) {
		feed->handlers->forked(feed);
		list_remove(&feed->link);
	}
	channel_close();
	worker_forget(&self.worker);
	array_clear(&self.input);
	self.patience_ns = 0;
	pthread_mutex_init(&self.holders_lock, NULL);
	pthread_cond_init(&self.changed, NULL);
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

/* A thread that may be polling the program's files is left running: it might never return. */
static void stop(void)
{
	if (channel_has_lost_descriptors())
		return;
	self.worker.should_stop = true;
	channel_wake();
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
	if (channel_has_lost_descriptors()) {
		stop_waiting();
	} else if (channel_number()) {
		announce(feed);
		channel_flush();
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
