/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/child.h"
#include "daemon/connection.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/log.h"
#include "daemon/question.h"
#include "daemon/readings.h"
#include "daemon/sender.h"
#include "daemon/source.h"

#define SEARCH_PATIENCE_NS (15 * NS_PER_S)
#define SEARCH_STALL_NS (3 * NS_PER_S)
#define SEARCH_CHECK_NS (500 * NS_PER_MS)
#define SEARCH_LIFETIME_NS (2 * NS_PER_S)
#define SILENCE_MAX_NS (6 * NS_PER_S)
#define CHECK_INTERVAL_NS (2 * NS_PER_S)
#define LINGER_NS (250 * NS_PER_MS) /* spares a restart between one short session and the next */
#define FIRST_BACKOFF_NS (100 * NS_PER_MS)
#define LAST_AWAITED_BACKOFF_NS (400 * NS_PER_MS)
#define LAST_BACKOFF_NS (30 * NS_PER_S)

/* Each is the program gpucd-probe-NAME. The rows come from daemon/probes/local.mk. */
static const struct source_kind {
	const char *name;
	bool reads_files; /* alone: so it works under --sysroot, and its search costs little */
} kinds[] = {
#include "daemon/sources.inc"
};

enum source_state {
	SOURCE_STOPPED,
	SOURCE_SEARCHING,
	SOURCE_RUNNING,
	SOURCE_LINGERING,
	SOURCE_BACKING_OFF,
};

struct source {
	struct list link;
	const struct source_kind *kind;
	enum source_state state;
	struct sender sender;
	struct child *child; /* stays until the process has gone */
	struct timer *timer;
	bool search_wanted; /* for its own sake, rather than in order to read */
	bool outdated;      /* devices may have come or gone since it was started */
	bool overdue;       /* requests no longer wait for its search */
	bool failed;        /* and has not found its devices since */
	uint64_t started_ns, backoff_ns;

	/* While it searches. */
	pid_t pid;
	uint64_t cpu_ns, progressed_ns;
};

const char *source_name(const struct source *source)
{
	return source->kind->name;
}

unsigned source_rank(const struct source *source)
{
	return (unsigned)(source->kind - kinds);
}

bool source_has_failed(const struct source *source)
{
	return source->failed;
}

static struct feed *feed_on(const struct source *source, const struct device *device)
{
	list_for_each(struct feed, feed, &device->feeds, device_link)
		if (feed->source == source)
			return feed;
	return NULL;
}

static bool is_needed(const struct source *source)
{
	list_for_each(struct device, device, &source->sender.core->devices, link) {
		const struct feed *feed = feed_on(source, device);

		if (feed && (feed->needed || question_is_open(feed)))
			return true;
	}
	return false;
}

static void enter(struct source *source, enum source_state state, uint64_t duration_ns)
{
	source->state = state;
	timer_set(source->timer, duration_ns ? now_ns() + duration_ns : UINT64_MAX);
	core_changed(source->sender.core);
}

static void on_child_gone(void *data)
{
	struct source *source = data;

	source->child = NULL;
	core_changed(source->sender.core);
}

static void stop(struct source *source)
{
	sender_disconnect(&source->sender);
	connection_free(source->sender.connection);
	source->sender.connection = NULL;
	if (source->child)
		child_stop(source->child, on_child_gone, source);
	enter(source, SOURCE_STOPPED, 0);
}

void source_fail(struct source *source, const char *what_it_did)
{
	bool was_healthy = now_ns() > source->started_ns + LAST_BACKOFF_NS;

	/* A search that keeps failing goes on unawaited, and in the end only when prompted. */
	source->overdue |= source->backoff_ns >= LAST_AWAITED_BACKOFF_NS;
	source->search_wanted &= source->backoff_ns < LAST_BACKOFF_NS;

	log_warning("the %s probe %s", source_name(source), what_it_did);
	stop(source);
	source->backoff_ns = was_healthy ? 0 : source->backoff_ns;
	source->backoff_ns = MIN(MAX(2 * source->backoff_ns, FIRST_BACKOFF_NS), LAST_BACKOFF_NS);
	enter(source, SOURCE_BACKING_OFF, source->backoff_ns);
	if (source->failed)
		return;

	source->failed = true;
	list_for_each(struct device, device, &source->sender.core->devices, link) {
		struct feed *feed = feed_on(source, device);

		if (feed) {
			feed_mark_gap(feed);
			readings_announce(feed);
		}
	}
}

/* A device that it knew last time and did not announce now has gone. */
static void finish_search(struct source *source)
{
	list_for_each(struct device, device, &source->sender.core->devices, link) {
		struct feed *feed = feed_on(source, device);

		if (feed && !feed->connection)
			feed_free(feed);
	}
	if (source->search_wanted)
		source->backoff_ns = 0;
	source->search_wanted = source->overdue = source->failed = false;
	enter(source, SOURCE_RUNNING, CHECK_INTERVAL_NS);
}

static int on_message(void *data, const struct message *message)
{
	struct source *source = data;

	if (message->type == MESSAGE_HELLO) {
		if (!source->child)
			source->pid = (pid_t)message->hello.tag;
		return message->hello.version == PROTOCOL_VERSION ? 0 : -EPROTONOSUPPORT;
	}
	if (message->type != MESSAGE_DONE || message->id != 0)
		return sender_handle(&source->sender, message);
	finish_search(source);
	return 0;
}

static void on_caught_up(void *data)
{
	sender_catch_up(&((struct source *)data)->sender);
}

static void on_ended(void *data, int error)
{
	source_fail(data, error ? "broke the protocol" : "ended unexpectedly");
}

static void start(struct source *source)
{
	static const struct connection_ops ops = {
		.size_max = MESSAGE_SIZE_MAX,
		.message = on_message,
		.caught_up = on_caught_up,
		.ended = on_ended,
	};
	struct core *core = source->sender.core;
	int fd = child_start(core->loop, source_name(source), core->sysroot, core->serves_everyone,
			     &source->child);

	source->outdated = false;
	source->pid = source->child ? child_pid(source->child) : 0;
	source->started_ns = source->progressed_ns = now_ns();
	if (fd == -ENOENT && !is_needed(source)) {
		source->search_wanted = false;
		return core_changed(core);
	}
	if (fd >= 0)
		source->sender.connection = connection_new(core, fd, NULL, &ops, source);
	if (!source->sender.connection)
		return source_fail(source, "could not be started");
	enter(source, SOURCE_SEARCHING, SEARCH_CHECK_NS);
}

/* A slow search is worth waiting for, but not one that has stopped using CPU time. */
static void check_search(struct source *source)
{
	uint64_t now = now_ns(), cpu = process_cpu_ns(source->pid);
	bool too_long = now >= source->started_ns + SEARCH_PATIENCE_NS;

	if (!cpu || cpu != source->cpu_ns)
		source->progressed_ns = now;
	source->cpu_ns = cpu;
	source->overdue |= too_long || now >= source->progressed_ns + SEARCH_STALL_NS;
	if (too_long)
		source_fail(source, "hung while it looked for devices");
	else
		enter(source, SOURCE_SEARCHING, SEARCH_CHECK_NS);
}

static bool has_gone_silent(const struct feed *feed, uint64_t now)
{
	for (uint32_t i = 0; i < feed->counter_count; i++) {
		const struct counter *counter = feed->counters[i];
		uint64_t last = MAX(counter->series.through_ns, counter->planned_ns);

		if (counter->planned_ns && last + counter->period_ns + SILENCE_MAX_NS < now)
			return true;
	}
	return feed->usage_period_ns &&
	       MAX(feed->heard_ns, feed->planned_ns) + 2 * feed->usage_period_ns + SILENCE_MAX_NS <
		       now;
}

/* A restart would interrupt the GPUs that still answer, so it waits until none does. */
static bool has_hung(const struct source *source)
{
	bool any_is_silent = false;

	list_for_each(struct feed, feed, &source->sender.feeds, sender_link) {
		if (has_gone_silent(feed, now_ns()))
			any_is_silent = true;
		else if (feed->needed)
			return false;
	}
	return any_is_silent;
}

static void on_timer(void *data)
{
	struct source *source = data;

	if (source->state == SOURCE_SEARCHING)
		check_search(source);
	else if (source->state == SOURCE_RUNNING && has_hung(source))
		source_fail(source, "stopped reading");
	else if (source->state == SOURCE_RUNNING)
		timer_set(source->timer, timer_round_up(now_ns() + CHECK_INTERVAL_NS));
	else
		stop(source);
}

static void update(struct source *source)
{
	bool needed = is_needed(source);

	source->search_wanted |= source->outdated && source->state == SOURCE_STOPPED;
	if (source->state == SOURCE_STOPPED && (needed || source->search_wanted) && !source->child)
		start(source);
	else if (source->state == SOURCE_STOPPED && !needed)
		source->failed = false;
	else if (source->state == SOURCE_RUNNING && !needed)
		enter(source, SOURCE_LINGERING, LINGER_NS);
	else if (source->state == SOURCE_LINGERING && needed)
		enter(source, SOURCE_RUNNING, CHECK_INTERVAL_NS);
}

void sources_update(struct core *core)
{
	list_for_each(struct source, source, &core->sources, link)
		update(source);
}

void sources_restart(struct core *core)
{
	list_for_each(struct source, source, &core->sources, link)
		if (source->sender.connection)
			stop(source);
	sources_refresh(core);
}

void sources_search(struct core *core)
{
	list_for_each(struct source, source, &core->sources, link)
		source->outdated = true;
	core_changed(core);
}

void sources_refresh(struct core *core)
{
	list_for_each(struct source, source, &core->sources, link) {
		bool is_old = source->started_ns + SEARCH_LIFETIME_NS < now_ns();

		if (source->state != SOURCE_STOPPED || !is_old ||
		    !(source->kind->reads_files || source->overdue))
			continue;
		source->search_wanted = true;
		core_changed(core);
	}
}

bool sources_are_searching(const struct core *core)
{
	list_for_each(struct source, source, &core->sources, link)
		if (source->search_wanted && !source->overdue)
			return true;
	return false;
}

int sources_add(struct core *core)
{
	for (const struct source_kind *kind = kinds; kind < kinds + ARRAY_LENGTH(kinds); kind++) {
		if (core->sysroot && !kind->reads_files)
			continue;

		struct source *source = calloc(1, sizeof(*source));

		if (!source)
			return -ENOMEM;
		source->kind = kind;
		source->sender = (struct sender){ .core = core, .source = source };
		source->search_wanted = true;
		list_init(&source->sender.feeds);
		list_append(&core->sources, &source->link);
		source->timer = timer_new(core->loop, on_timer, source);
		if (!source->timer)
			return -ENOMEM;
	}
	return 0;
}

void sources_free(struct core *core)
{
	list_for_each_safe(struct source, source, &core->sources, link) {
		if (source->timer)
			stop(source);
		if (source->child)
			child_stop(source->child, NULL, NULL);
		list_for_each(struct device, device, &core->devices, link) {
			struct feed *feed = feed_on(source, device);

			if (feed)
				feed_free(feed);
		}
		timer_free(source->timer);
		list_remove(&source->link);
		free(source);
	}
}
