/* SPDX-License-Identifier: MIT */
/* The probe for use by process. It is apart so that it alone holds the right to read all fdinfo. */
#include "daemon/probes/drm/guard.h"
#include "daemon/probes/usage/ledger.h"
#include "daemon/probes/usage/profiling.h"

#define SHORTEST_PERIOD_NS (100 * NS_PER_MS)
#define SHORTEST_FIRST_NS (250 * NS_PER_MS) /* or half the period */

struct period {
	uint64_t length_ns, last_ns, due_ns; /* last_ns is 0 before the baseline */
	struct ledger ledger;
};

struct gpu {
	struct card *card;
	struct card_guard guard;
	struct buffer periods, next_periods;
	struct buffer descriptors, clients;
	uint64_t suspend_state;
};

/* Of the drivers that have fdinfo, only xe resumes the GPU to write it. */
static bool wakes_for_fdinfo(const struct card *card)
{
	return streq(card->driver, "xe");
}

static struct period take_period(struct gpu *gpu, uint64_t length_ns)
{
	struct period taken = { .length_ns = length_ns };

	array_for_each(struct period, period, &gpu->periods) {
		if (period->length_ns == length_ns) {
			taken = *period;
			*period = (struct period){ 0 };
		}
	}
	return taken;
}

static void follow_plan(void *data, struct lane *lane, const struct plan *plan)
{
	struct gpu *gpu = data;

	array_clear(&gpu->next_periods);
	for (uint32_t i = 0; i < plan->entry_count; i++)
		*array_add(struct period, &gpu->next_periods) =
			take_period(gpu, plan->entries[i].period_ns);
	array_for_each(struct period, unwanted, &gpu->periods)
		ledger_release(&unwanted->ledger);

	if (plan->entry_count && !buffer_size(&gpu->periods))
		profiling_start(gpu->card);
	if (!plan->entry_count)
		profiling_stop(gpu->card);
	array_swap(&gpu->periods, &gpu->next_periods);
}

static enum gpuc_status read_clients(struct gpu *gpu, uint64_t tick_ns, uint64_t now)
{
	enum gpuc_status status = wakes_for_fdinfo(gpu->card)
					  ? power_guard_check(&gpu->guard.power, now)
					  : GPUC_STATUS_OK;

	scan_find(gpu->card, tick_ns, status != GPUC_STATUS_OK, &gpu->descriptors);
	if (status == GPUC_STATUS_OK)
		clients_read(gpu->card, &gpu->descriptors, &gpu->clients);
	else
		clients_list(&gpu->descriptors, &gpu->clients);
	return status;
}

static void report(struct period *period, struct lane *lane, uint64_t now)
{
	struct usage usage = ledger_table(&period->ledger);
	uint64_t tick = now - now % period->length_ns;

	usage.period_ns = period->length_ns;
	usage.time_ns = tick;
	usage.duration_ns = tick - period->last_ns;
	lane_send(lane, (struct message){ MESSAGE_USAGE, .usage = usage });
	period->last_ns = tick;
	period->due_ns = tick + period->length_ns;
}

static void serve(struct gpu *gpu, struct period *period, enum gpuc_status status,
		  struct lane *lane, uint64_t now)
{
	if (status == GPUC_STATUS_OK)
		ledger_update(&period->ledger, &gpu->clients);
	else
		ledger_skip(&period->ledger, &gpu->clients, status);
	if (period->last_ns)
		return report(period, lane, now);

	/* A rate over a sliver of time would be noise. */
	period->last_ns = now;
	period->due_ns = tick_after(now_ns() + MIN(period->length_ns / 2, SHORTEST_FIRST_NS),
				    period->length_ns);
}

static uint64_t first_due(const struct gpu *gpu)
{
	uint64_t due = NEVER;

	array_for_each(struct period, period, &gpu->periods)
		due = MIN(due, period->due_ns);
	return due;
}

static uint64_t step(void *data, struct lane *lane)
{
	struct gpu *gpu = data;
	uint64_t now = now_ns(), due = first_due(gpu);

	if (was_suspended(&gpu->suspend_state)) {
		array_for_each(struct period, period, &gpu->periods)
			ledger_skip(&period->ledger, &gpu->clients, GPUC_STATUS_NOT_SCHEDULED);
	}
	if (due > now)
		return due;

	/* Lanes that start together share a scan, as those on the same tick do. */
	enum gpuc_status status = read_clients(gpu, MAX(due, now - SHORTEST_PERIOD_NS / 2), now);

	array_for_each(struct period, period, &gpu->periods) {
		if (period->due_ns <= now)
			serve(gpu, period, status, lane, now);
	}
	return first_due(gpu);
}

static void destroy(void *data)
{
	struct gpu *gpu = data;

	buffer_release(&gpu->periods);
	buffer_release(&gpu->next_periods);
	buffer_release(&gpu->descriptors);
	buffer_release(&gpu->clients);
	power_guard_release(&gpu->guard.power);
	card_free(gpu->card);
	free(gpu);
}

static void add_counters(struct feed *feed, struct lane *lane)
{
	static const struct counter_info counters[] = {
		{ "gpu.busy", "A process's share of its busiest engine",
		  .unit = GPUC_UNIT_PERCENTAGE, .combine = GPUC_COMBINE_MEAN },
		{ "memory.resident", "A process's memory on the GPU", .unit = GPUC_UNIT_BYTES,
		  .combine = GPUC_COMBINE_LAST },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(counters); i++) {
		struct counter_info counter = counters[i];

		counter.scope = GPUC_SCOPE_PROCESS;
		counter.shortest_period_ns = SHORTEST_PERIOD_NS;
		feed_add_counter(feed, lane, &counter, NULL);
	}
}

static void announce(struct card *card)
{
	static const struct lane_ops ops = { .plan = follow_plan,
					     .step = step,
					     .destroy = destroy };

	/* These drivers write no fdinfo, and another source may know more. */
	if (streq(card->driver, "nvidia") || has_prefix(card->node, "mali"))
		return card_free(card);

	struct feed *feed = feed_new(&(struct device_info){ .id = card->id });
	struct gpu *gpu = must(calloc(1, sizeof(*gpu)));

	gpu->card = card;
	card_guard_init(&gpu->guard, card);
	if (wakes_for_fdinfo(card))
		scan_spare(card);
	add_counters(feed, feed_add_lane(feed, &ops, gpu));
	feed_set_stamp(feed, card->stamp);
	feed_announce(feed);
}

static int discover(void)
{
	return cards_discover(announce);
}

int main(int argc, char **argv)
{
	static const struct source source = {
		.name = "usage",
		.discover = discover,
		.rediscover_ns = REDISCOVER_NS,
		.reads_sysroot = true,
		.restore = profiling_restore_all,
	};

	probe_main(&source, argc, argv);
}
