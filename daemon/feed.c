/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/client.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/period.h"
#include "daemon/question.h"
#include "daemon/session.h"
#include "daemon/source.h"
#include "daemon/tap.h"

#define COUNTER_COST 8 /* an announced counter, with its texts, is as large as this many uses */

static bool same_scope(enum gpuc_scope a, enum gpuc_scope b)
{
	return a == b || (scope_is_per_frame(a) && scope_is_per_frame(b));
}

struct counter *feed_find_counter(const struct feed *feed, const char *name, enum gpuc_scope scope)
{
	for (uint32_t i = 0; i < feed->counter_count; i++) {
		const struct counter_info *info = feed->counters[i]->info;

		if (same_scope(info->scope, scope) && streq(info->name, name))
			return feed->counters[i];
	}
	return NULL;
}

struct counter *feed_counter_at(const struct feed *feed, uint32_t position)
{
	if (position >= feed->counter_count - feed->first_announced)
		return NULL;

	struct counter *counter = feed->counters[feed->first_announced + position];

	return counter->formula ? NULL : counter;
}

static int look_up_operand(void *data, const char *name, const char **formula)
{
	const struct counter *derived = data;
	const struct counter *operand =
		feed_find_counter(derived->feed, name, derived->info->scope);

	if (!operand)
		return -1;
	*formula = operand->info->formula;
	return (int)operand->index;
}

static int compile(struct counter *counter)
{
	if (!*counter->info->formula)
		return 0;

	int r = formula_compile(counter->info->formula, look_up_operand, counter,
				&counter->formula);

	if (r == 0)
		counter->operand_count = formula_operands(counter->formula, &counter->operands);
	return r;
}

static void counter_free(struct counter *counter)
{
	series_release(&counter->series);
	free(counter->formula);
	free(counter->info);
	free(counter);
}

static int append_counter(struct feed *feed, struct counter_info info)
{
	struct user *user = feed->program.user;
	struct counter **counters =
		reallocarray(feed->counters, feed->counter_count + 1, sizeof(*counters));
	struct counter *counter = counters ? calloc(1, sizeof(*counter)) : NULL;

	if (counters)
		feed->counters = counters;
	if (!counter)
		return -ENOMEM;

	info.device = feed->device->id;
	info.source = feed->source ? source_name(feed->source) : feed->info->source;
	counter->info = counter_info_clone(&info);
	if (!counter->info || (user && !user_charge(user, RESOURCE_COUNTERS, COUNTER_COST))) {
		counter_free(counter);
		return -EDQUOT;
	}
	counter->feed = feed;
	counter->index = feed->counter_count;
	counter->operands = &counter->index;
	counter->operand_count = 1;
	counters[feed->counter_count++] = counter;
	feed->has_usage |= info.scope == GPUC_SCOPE_PROCESS;
	feed->has_restricted |= info.flags & GPUC_COUNTER_RESTRICTED;
	return 0;
}

int feed_add_counter(struct feed *feed, const struct counter_info *info)
{
	if (feed->counter_count >= FEED_COUNTERS_MAX)
		return -E2BIG;
	if (info->block > feed->block_count || !*info->name ||
	    info->shortest_period_ns > PERIOD_MAX_NS)
		return -EPROTO;
	if (info->block && feed->blocks[info->block - 1]->slots == 0)
		return -EPROTO;

	/* What a program sends never becomes a value of the device. */
	if (!feed->source && !scope_is_per_frame(info->scope))
		return -EPROTO;

	int r = append_counter(feed, *info);

	/* Before publication, a formula's operands may be still to come. */
	return r == 0 && feed->published ? compile(feed->counters[feed->counter_count - 1]) : r;
}

int feed_add_block(struct feed *feed, const struct block_info *info)
{
	struct block_info block = *info;

	if (feed->published || feed->block_count == FEED_BLOCKS_MAX)
		return -EPROTO;
	block.device = feed->device->id;
	feed->blocks[feed->block_count] = block_info_clone(&block);
	if (!feed->blocks[feed->block_count])
		return -ENOMEM;
	feed->block_count++;
	return 0;
}

/* A program that names no device means the first. */
static struct device *find_device(struct core *core, const char *id)
{
	char error[TEXT_SIZE];
	struct device *first;

	if (*id)
		return device_get(core, id);
	return device_find(core, "", &first, error) == 0 ? first : device_get(core, "unknown");
}

int feed_new(struct core *core, const struct device_info *info, struct source *source,
	     const struct program *program, struct feed **ret)
{
	struct device *device = find_device(core, info->id);
	struct feed *feed = device ? calloc(1, sizeof(*feed)) : NULL;

	core_changed(core);
	if (!feed)
		return -ENOMEM;
	if (program && !user_charge(program->user, RESOURCE_FEEDS, 1)) {
		free(feed);
		return -EDQUOT;
	}
	feed->core = core;
	feed->device = device;
	feed->source = source;
	feed->heard_ns = feed->leased_ns = now_ns();
	list_init(&feed->device_link);
	list_init(&feed->program_link);
	list_init(&feed->sender_link);
	list_init(&feed->stale_link);
	list_init(&feed->questions);
	list_init(&feed->bindings);
	list_init(&feed->taps);
	device->announcing++;
	if (program) {
		feed->program = *program;
		user_ref(program->user);
	}

	feed->info = device_info_clone(info);

	int r = feed->info ? 0 : -ENOMEM;

	while (r == 0 && program && feed->first_announced < FRAME_COUNTER_COUNT)
		r = append_counter(feed, frame_counters[feed->first_announced++]);
	if (r < 0)
		feed_free(feed);
	else
		*ret = feed;
	return r;
}

/* Those that follow one another share a number, so a program that makes many stays one subject. */
static uint32_t next_context(const struct feed *feed)
{
	uint32_t context = 0;

	list_for_each(struct feed, other, &feed->device->programs, device_link)
		if (other->connection && other->program.pid == feed->program.pid &&
		    other->program.user == feed->program.user)
			context = MAX(context, other->context + 1);
	return context;
}

static void publish_program(struct feed *feed)
{
	feed->context = next_context(feed);
	list_append(&feed->device->programs, &feed->device_link);
	list_append(&feed->core->programs, &feed->program_link);
	taps_add_program(feed);
}

static void publish_probe(struct feed *feed)
{
	struct device *device = feed->device;
	bool was_listed = device_is_listed(device);
	struct device_info before = device_describe(device);
	struct list *next = &device->feeds;
	struct feed *earlier = NULL;

	list_for_each(struct feed, other, &device->feeds, device_link) {
		if (other->source == feed->source)
			earlier = other;
		if (source_rank(other->source) > source_rank(feed->source)) {
			next = &other->device_link;
			break;
		}
	}
	list_append(next, &feed->device_link);

	struct device_info after = device_describe(device);

	if (!was_listed || !streq(before.name, after.name) || !streq(before.driver, after.driver))
		clients_tell_device(device);
	if (!was_listed)
		taps_add_device(device);
	if (earlier)
		feed_free(earlier);
	else
		taps_rebind(device);
}

int feed_publish(struct feed *feed)
{
	if (feed->published)
		return -EPROTO;
	for (uint32_t i = 0; i < feed->counter_count; i++) {
		int r = compile(feed->counters[i]);

		if (r < 0)
			return r;
	}

	feed->published = true;
	feed->device->announcing--;
	if (feed->source)
		publish_probe(feed);
	else
		publish_program(feed);
	feed_mark_stale(feed);
	return 0;
}

void feed_disconnect(struct feed *feed)
{
	lease_forget(feed);
	list_remove(&feed->sender_link);
	feed->connection = NULL;
	if (!feed->published)
		return feed_free(feed);
	feed_mark_stale(feed);
	list_remove(&feed->program_link);
	if (!feed->source)
		taps_drop_program(feed);
}

static void unpublish(struct feed *feed)
{
	list_remove(&feed->device_link);
	list_remove(&feed->program_link);
	if (!feed->source)
		return;
	taps_rebind(feed->device);
	if (!device_is_listed(feed->device)) {
		clients_tell_device(feed->device);
		taps_drop_device(feed->device);
	}
}

void feed_free(struct feed *feed)
{
	struct user *user = feed->program.user;

	lease_forget(feed);
	if (feed->published)
		unpublish(feed);
	else
		feed->device->announcing--;
	list_remove(&feed->sender_link);
	list_remove(&feed->stale_link);
	core_changed(feed->core);

	if (user) {
		user_refund(user, RESOURCE_COUNTERS, feed->counter_count * COUNTER_COST);
		user_refund(user, RESOURCE_FEEDS, 1);
		user_unref(user);
	}
	questions_free(feed);
	for (uint32_t i = 0; i < feed->counter_count; i++)
		counter_free(feed->counters[i]);
	for (uint32_t i = 0; i < feed->block_count; i++)
		free(feed->blocks[i]);
	buffer_release(&feed->plan);
	free(feed->counters);
	free(feed->info);
	free(feed);
}

void feed_mark_stale(struct feed *feed)
{
	if (list_is_empty(&feed->stale_link))
		list_append(&feed->core->stale_feeds, &feed->stale_link);
	core_changed(feed->core);
}

static bool is_read_by(const struct feed *feed, const struct session *session)
{
	list_for_each(struct tap, tap, &session->taps, session_link) {
		if (session_reads_usage(session) && device_usage_feed(tap->device) == feed)
			return true;
		for (uint32_t i = 0; i < session->column_count; i++)
			if (tap->bindings[i].counter && tap->bindings[i].counter->feed == feed)
				return true;
	}
	return false;
}

void feed_mark_gap(struct feed *feed)
{
	list_for_each(struct session, session, &feed->core->sessions, link)
		if (is_read_by(feed, session))
			session_mark_gap(session);
}
