/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/connection.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/log.h"
#include "daemon/passes.h"
#include "daemon/period.h"
#include "daemon/plan.h"
#include "daemon/question.h"
#include "daemon/session.h"
#include "daemon/tap.h"

struct draft {
	struct feed *feed;
	struct plan plan;
	struct buffer entries;
	bool wanted[FEED_COUNTERS_MAX];
	uint64_t last_period_ns[FEED_COUNTERS_MAX]; /* spares most sessions an entry to sort away */
	uint64_t bank_period_ns, bank_shortest_ns;
	bool failed;
};

static void add_entry(struct draft *draft, struct plan_entry entry)
{
	struct plan_entry *to = buffer_extend(&draft->entries, sizeof(entry));

	if (to)
		*to = entry;
	else
		draft->failed = true;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

static void want_counter(struct draft *draft, struct counter *counter, uint64_t period_ns)
{
	bool known = draft->wanted[counter->index];

	if (counter->index < draft->feed->first_announced)
		return;
	draft->wanted[counter->index] = true;
	counter->period_ns = known ? MIN(counter->period_ns, period_ns) : period_ns;

	/* The bank is read as one, at a period that divides everyone's if it can be. */
	if (counter->info->block) {
		draft->bank_period_ns = common_divisor(period_ns, draft->bank_period_ns);
		draft->bank_shortest_ns =
			MAX(draft->bank_shortest_ns, period_shortest(counter->info));
	} else if (!known || draft->last_period_ns[counter->index] != period_ns) {
		draft->last_period_ns[counter->index] = period_ns;
		add_entry(draft, (struct plan_entry){ counter->index - draft->feed->first_announced,
						      PLAN_ALL_PASSES, period_ns });
	}
}

/*
 * A probe's batch of ticks is passed on as it comes, so the probe gets all of a client's latency.
 * Frames come when they will, so their sender and the daemon each get half.
 */
static void want_latency(struct draft *draft, const struct session *session)
{
	uint64_t latency = session->latency_ns / 2;

	if (session->kind != GPUC_STREAM_FRAMES && draft->feed->source)
		latency = session->period_ns < session->latency_ns ? session->latency_ns : 0;
	draft->plan.latency_ns = MIN(draft->plan.latency_ns, latency);
}

static void want_regions(struct plan *plan, const struct session *session)
{
	if (!plan->capture_interval || session->capture_interval < plan->capture_interval)
		plan->capture_interval = session->capture_interval;
	if (session->flags & GPUC_REQUEST_REGIONS)
		plan->flags |= PLAN_REGIONS;
	if (session->flags & GPUC_REQUEST_SERIALIZE_REGIONS)
		plan->flags |= PLAN_SERIALIZE_REGIONS;
}

static void gather(struct draft *draft)
{
	struct feed *feed = draft->feed;

	list_for_each(struct binding, binding, &feed->bindings, link) {
		for (uint32_t i = 0; i < binding->counter->operand_count; i++)
			want_counter(draft, binding_operand(binding, i), binding->period_ns);
		want_latency(draft, binding->tap->session);
		if (!feed->source && binding->counter->info->scope == GPUC_SCOPE_REGION)
			want_regions(&draft->plan, binding->tap->session);
	}
	list_for_each(struct tap, tap, &feed->taps, program_link) {
		draft->plan.flags |= PLAN_FRAMES;
		if (tap->session->flags & GPUC_REQUEST_RANGES)
			draft->plan.flags |= PLAN_RANGES;
		want_latency(draft, tap->session);
	}
	feed->usage_period_ns = 0;
	if (feed != device_usage_feed(feed->device))
		return;
	list_for_each(struct tap, tap, &feed->device->taps, device_link) {
		if (!session_reads_usage(tap->session))
			continue;
		add_entry(draft, (struct plan_entry){ PLAN_USAGE, PLAN_ALL_PASSES,
						      tap->session->period_ns });
		feed->usage_period_ns = MAX(feed->usage_period_ns, tap->session->period_ns);
		want_latency(draft, tap->session);
	}
}

static void add_passes(struct draft *draft, const struct passes *passes)
{
	struct feed *feed = draft->feed;
	uint64_t period = feed->source ? MAX(draft->bank_period_ns, draft->bank_shortest_ns) : 0;

	draft->plan.weights = passes->schedule.weights;
	draft->plan.pass_count = passes->schedule.pass_count;

	for (uint32_t i = 0; i < feed->counter_count; i++) {
		const struct counter_info *info = feed->counters[i]->info;

		if (!draft->wanted[i] || !info->block)
			continue;
		for (uint32_t pass = 0; pass < passes->schedule.pass_count; pass++)
			if (passes_count_counter(passes, pass, i))
				add_entry(draft, (struct plan_entry){ i - feed->first_announced,
								      pass, period });
		feed->wants_lease |= feed->connection && counter_needs_lease(feed->counters[i]);
		feed->pins_clocks |= info->flags & GPUC_COUNTER_PINS_CLOCKS;
	}
}

static int compare_entries(const void *first, const void *second)
{
	const struct plan_entry *a = first, *b = second;

	if (a->counter != b->counter)
		return a->counter < b->counter ? -1 : 1;
	if (a->pass != b->pass)
		return a->pass < b->pass ? -1 : 1;
	return (a->period_ns > b->period_ns) - (a->period_ns < b->period_ns);
}

static void sort_entries(struct draft *draft)
{
	struct plan_entry *entries = buffer_data(&draft->entries);
	size_t count = buffer_size(&draft->entries) / sizeof(*entries);
	uint32_t kept = 0;

	if (!entries)
		return;
	qsort(entries, count, sizeof(*entries), compare_entries);
	for (size_t i = 0; i < count; i++)
		if (kept == 0 || compare_entries(&entries[kept - 1], &entries[i]) != 0)
			entries[kept++] = entries[i];
	draft->plan.entries = entries;
	draft->plan.entry_count = kept;
}

/* A series that nobody reads would go stale, and then be taken for fresh. */
static void note_planned(const struct draft *draft, uint64_t now)
{
	for (uint32_t i = 0; i < draft->feed->counter_count; i++) {
		struct counter *counter = draft->feed->counters[i];

		if (!draft->wanted[i]) {
			counter->planned_ns = 0;
			series_release(&counter->series);
		} else if (!counter->planned_ns) {
			counter->planned_ns = now;
		}
	}
}

static bool buffers_are_equal(const struct buffer *a, const struct buffer *b)
{
	return a->data && b->data && buffer_size(a) == buffer_size(b) &&
	       memcmp(buffer_data(a), buffer_data(b), buffer_size(a)) == 0;
}

static void send_if_changed(struct feed *feed, const struct plan *plan, uint64_t now)
{
	struct message message = { .type = MESSAGE_PLAN, .id = feed->id, .plan = *plan };
	struct buffer encoded = { 0 };

	message_write(&encoded, &message);

	bool changed = !buffers_are_equal(&encoded, &feed->plan);

	if (changed) {
		feed->planned_ns = now;
		feed->bank_answered = false;
	}
	if (feed->connection && (changed || feed->plan_forced))
		connection_send_encoded(feed->connection, &encoded);
	buffer_release(&feed->plan);
	feed->plan = encoded;
	feed->plan_forced = false;
}

void plan_update(struct feed *feed)
{
	struct draft draft = { .feed = feed, .plan.latency_ns = LATENCY_MAX_NS };
	struct passes passes = { 0 };
	uint64_t now = now_ns();

	list_remove(&feed->stale_link);

	/* A program starts to draw on its first plan, so that waits for all its counters. */
	if (!feed->source && !feed->plan.data && question_is_open(feed))
		return;
	gather(&draft);

	int r = draft.bank_shortest_ns ? passes_make(feed, &passes) : 0;

	feed->wants_lease = feed->pins_clocks = false;
	if (r == 0)
		add_passes(&draft, &passes);
	if (r < 0 || draft.failed)
		log_warning("cannot plan the counters of %s: %s", feed->device->id,
			    strerror(r < 0 ? -r : ENOMEM));

	sort_entries(&draft);
	note_planned(&draft, now);
	feed->needed = draft.plan.entry_count > 0;
	send_if_changed(feed, &draft.plan, now);
	passes_release(&passes);
	buffer_release(&draft.entries);
}
