/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/core.h"
#include "daemon/passes.h"
#include "daemon/session.h"
#include "daemon/tap.h"

static uint64_t event_key(const struct counter *counter)
{
	return (uint64_t)counter->info->block << 32 | counter->info->event;
}

static int compare_by_event(const void *first, const void *second)
{
	uint64_t a = event_key(*(struct counter *const *)first);
	uint64_t b = event_key(*(struct counter *const *)second);

	return (a > b) - (a < b);
}

/* Counters that name the same event of a block share its number, and so its slot. */
static uint32_t number_events(const struct feed *feed, uint32_t *counter_events,
			      uint32_t *event_blocks)
{
	struct counter *sorted[FEED_COUNTERS_MAX];
	uint32_t count = 0, events = 0;

	for (uint32_t i = 0; i < feed->counter_count; i++)
		if (feed->counters[i]->info->block)
			sorted[count++] = feed->counters[i];
	qsort(sorted, count, sizeof(sorted[0]), compare_by_event);

	for (uint32_t i = 0; i < count; i++) {
		if (i == 0 || event_key(sorted[i - 1]) != event_key(sorted[i]))
			event_blocks[events++] = sorted[i]->info->block - 1;
		counter_events[sorted[i]->index] = events - 1;
	}
	return events;
}

static struct event_set make_set(const struct counter *counter, const uint32_t *counter_events,
				 uint32_t *events)
{
	struct event_set set = { events, 0 };

	for (uint32_t i = 0; i < counter->operand_count; i++) {
		uint32_t operand = counter->operands[i], j = 0;

		if (!counter->feed->counters[operand]->info->block)
			continue;
		events[set.count] = counter_events[operand];
		while (events[j] != events[set.count])
			j++;
		set.count += j == set.count;
	}
	return set;
}

static uint32_t number_users(struct core *core)
{
	uint32_t count = 0;

	list_for_each(struct user, user, &core->users, link)
		user->number = count++;
	return count;
}

static int schedule_bindings(struct feed *feed, struct demand demand, struct schedule *ret)
{
	list_for_each(struct binding, binding, &feed->bindings, link)
		demand.want_count++;

	autofree struct want *wants = calloc(demand.want_count + 1, sizeof(*wants));
	struct want *next = wants;

	if (!wants)
		return -ENOMEM;
	demand.user_count = number_users(feed->core);
	demand.wants = wants;
	list_for_each(struct binding, binding, &feed->bindings, link)
		*next++ = (struct want){ binding->tap->session->client->user->number,
					 binding->counter->index };
	return schedule_make(&demand, ret);
}

/* A probe may have to stream, and a few blocks have fewer slots for that. */
static uint32_t usable_slots(const struct feed *feed, const struct block_info *block)
{
	return feed->source && block->streaming_slots ? MIN(block->slots, block->streaming_slots)
						      : block->slots;
}

int passes_make(struct feed *feed, struct passes *passes)
{
	uint32_t slots[FEED_BLOCKS_MAX], event_blocks[FEED_COUNTERS_MAX];
	size_t operand_count = 0;

	for (uint32_t i = 0; i < feed->block_count; i++)
		slots[i] = usable_slots(feed, feed->blocks[i]);
	for (uint32_t i = 0; i < feed->counter_count; i++)
		operand_count += feed->counters[i]->operand_count;
	if (operand_count == 0)
		return 0;

	autofree struct event_set *sets = calloc(feed->counter_count, sizeof(*sets));
	autofree uint32_t *set_events = calloc(operand_count, sizeof(*set_events));

	passes->counter_events = calloc(feed->counter_count, sizeof(*passes->counter_events));
	if (!sets || !set_events || !passes->counter_events)
		return -ENOMEM;

	struct demand demand = {
		.slots = slots,
		.block_count = feed->block_count,
		.event_blocks = event_blocks,
		.event_count = number_events(feed, passes->counter_events, event_blocks),
		.sets = sets,
		.set_count = feed->counter_count,
	};
	uint32_t *events = set_events;

	for (uint32_t i = 0; i < feed->counter_count; i++) {
		sets[i] = make_set(feed->counters[i], passes->counter_events, events);
		events += sets[i].count;
		feed->counters[i]->spans_passes = !event_set_fits_one_pass(&demand, &sets[i]);
	}
	return schedule_bindings(feed, demand, &passes->schedule);
}

void passes_release(struct passes *passes)
{
	schedule_release(&passes->schedule);
	free(passes->counter_events);
}

bool passes_count_counter(const struct passes *passes, uint32_t pass, uint32_t counter)
{
	const struct schedule *schedule = &passes->schedule;

	for (uint32_t i = 0; i < schedule->pass_size; i++)
		if (schedule->events[pass * schedule->pass_size + i] ==
		    passes->counter_events[counter])
			return true;
	return false;
}
