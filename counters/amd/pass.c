/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "counters/amd/pass.h"
#include "protocol/util.h"

#define NOWHERE UINT32_MAX
#define CPF_ALWAYS_COUNT 0

/* Every second slot of SQ_WGP takes no higher event. */
#define SQ_WGP_ODD_SLOT_EVENT_MAX 473

/* SQ_WGP counts in 32 bits and overflows silently: in 0.3 s, at 4 events a cycle and 3.5 GHz. */
#define SQ_WGP_DURATION_MAX_NS (300 * NS_PER_MS)

/* More than any counter reaches. A count that ends below its start wraps around to above this. */
#define COUNT_MAX (UINT64_C(1) << 52)

/* An event on neighbouring instances, and so neighbouring entries. */
struct amd_run {
	struct amd_event event;
	uint32_t first;    /* its first entry, or NOWHERE */
	bool owns_entries; /* otherwise it reads another run's */
};

static bool covers(const struct amd_event *event, uint32_t instance)
{
	return instance - event->instance < event->instance_count;
}

static bool takes_slots_of(const struct amd_run *run, const VkGpaPerfBlockPropertiesAMD *block)
{
	return run->owns_entries && run->event.block == block;
}

static bool share_entries(const struct amd_pass *pass, struct amd_run *run)
{
	const struct amd_event *event = &run->event;

	for (const struct amd_run *other = pass->runs; other < pass->runs + pass->run_count;
	     other++) {
		if (takes_slots_of(other, event->block) && other->event.id == event->id &&
		    covers(&other->event, event->instance) &&
		    other->event.instance_count >= event->instance_count) {
			run->first = other->first + event->instance - other->event.instance;
			return true;
		}
	}
	return false;
}

/* The slots in use where the event would go. */
static uint32_t slots_used(const struct amd_pass *pass, const struct amd_event *event)
{
	bool instances_share = event->block->blockType == VK_GPA_PERF_BLOCK_DF_MALL_AMD;
	uint32_t used = 0;

	for (const struct amd_run *run = pass->runs; run < pass->runs + pass->run_count; run++)
		used += takes_slots_of(run, event->block) &&
			(instances_share || covers(&run->event, event->instance));
	return used;
}

static bool has_event(const struct amd_pass *pass, const struct amd_event *event, uint32_t before)
{
	for (const struct amd_run *run = pass->runs; run < pass->runs + before; run++)
		if (takes_slots_of(run, event->block) && run->event.id == event->id)
			return true;
	return false;
}

/* The driver also limits the distinct events of a block, over all its instances together. */
static bool has_room_for_event(const struct amd_pass *pass, const struct amd_event *event)
{
	uint32_t distinct = 0;

	if (has_event(pass, event, pass->run_count))
		return true;
	for (uint32_t i = 0; i < pass->run_count; i++)
		distinct += takes_slots_of(&pass->runs[i], event->block) &&
			    !has_event(pass, &pass->runs[i].event, i);
	return distinct < event->block->maxGlobalSharedCounters;
}

static void add_entries(struct amd_pass *pass, struct amd_run *run)
{
	const struct amd_event *event = &run->event;

	run->first = pass->entry_count;
	run->owns_entries = true;
	for (uint32_t i = 0; i < event->instance_count; i++)
		pass->entries[pass->entry_count++] =
			(VkGpaPerfCounterAMD){ event->block->blockType, event->instance + i,
					       event->id };
}

static bool fits(const struct amd_pass *pass, const struct amd_chip *chip,
		 const struct amd_event *event)
{
	const VkGpaPerfBlockPropertiesAMD *block = event->block;
	uint32_t used = slots_used(pass, event);

	if (pass->streams)
		return used < block->maxStreamingCounters &&
		       amd_chip_streams(chip, block->blockType, event->id);
	return used < block->maxGlobalSharedCounters && has_room_for_event(pass, event);
}

/* Fills an odd slot with event 0, if the event that comes next cannot go there. */
static bool skip_unfit_slot(struct amd_pass *pass, const struct amd_chip *chip,
			    const struct amd_event *event)
{
	if (pass->streams || event->block->blockType != VK_GPA_PERF_BLOCK_SQ_WGP_AMD ||
	    event->id <= SQ_WGP_ODD_SLOT_EVENT_MAX || slots_used(pass, event) % 2 == 0)
		return true;

	struct amd_run *padding = &pass->runs[pass->run_count++];

	padding->event = *event;
	padding->event.id = 0;
	if (!fits(pass, chip, &padding->event))
		return false;
	add_entries(pass, padding);
	return true;
}

static void place(struct amd_pass *pass, const struct amd_chip *chip, struct amd_run *run)
{
	if (run->event.block && !share_entries(pass, run) &&
	    skip_unfit_slot(pass, chip, &run->event) && fits(pass, chip, &run->event))
		add_entries(pass, run);
}

/* Counts every cycle, so it reads 0 only if the bank was stopped or taken over. */
static struct amd_event clock_event(const struct amd_chip *chip)
{
	return (struct amd_event){ .block = amd_chip_block(chip, VK_GPA_PERF_BLOCK_CPF_AMD),
				   .id = CPF_ALWAYS_COUNT,
				   .instance_count = 1 };
}

int amd_pass_build(struct amd_pass *pass, const struct amd_bank *bank, const uint32_t *counters,
		   uint32_t count, bool streams)
{
	size_t instances = 1;

	for (uint32_t i = 0; i < count; i++)
		instances += bank->events[counters[i]].instance_count;
	*pass = (struct amd_pass){ .entries = calloc(2 * instances, sizeof(*pass->entries)),
				   .runs = calloc(2 * count + 1, sizeof(*pass->runs)),
				   .run_count = count + 1,
				   .counter_count = count,
				   .streams = streams };
	if (!pass->entries || !pass->runs)
		return -ENOMEM;
	for (uint32_t i = 0; i <= count; i++) {
		pass->runs[i].event =
			i < count ? bank->events[counters[i]] : clock_event(&bank->chip);
		pass->runs[i].first = NOWHERE;
	}

	/* Whole blocks go first: single instances can then share, and all fill at one pace. */
	for (uint32_t i = 0; i < count; i++)
		if (pass->runs[i].event.instance_count > 1)
			place(pass, &bank->chip, &pass->runs[i]);
	for (uint32_t i = 0; i <= count; i++)
		if (pass->runs[i].event.instance_count == 1)
			place(pass, &bank->chip, &pass->runs[i]);
	return 0;
}

void amd_pass_release(struct amd_pass *pass)
{
	free(pass->entries);
	free(pass->runs);
}

static struct value read_run(const struct amd_pass *pass, const struct amd_run *run,
			     const uint64_t *counts, uint64_t duration_ns)
{
	const struct amd_event *event = &run->event;
	uint64_t sum = 0, busiest = 0;

	if (run->first == NOWHERE)
		return value_missing(GPUC_STATUS_UNSUPPORTED, event->unit);
	for (uint32_t i = 0; i < event->instance_count; i++) {
		sum += counts[run->first + i];
		busiest = MAX(busiest, counts[run->first + i]);
	}

	bool may_have_overflowed = !pass->streams && duration_ns > SQ_WGP_DURATION_MAX_NS &&
				   event->block->blockType == VK_GPA_PERF_BLOCK_SQ_WGP_AMD;

	if (busiest > COUNT_MAX || may_have_overflowed)
		return value_missing(GPUC_STATUS_FAILED, event->unit);
	return value_measured(event->scale ? (double)sum * event->scale : (double)busiest,
			      event->unit);
}

void amd_pass_read(const struct amd_pass *pass, const uint64_t *counts, uint64_t duration_ns,
		   struct value *values)
{
	const struct amd_run *clock = &pass->runs[pass->counter_count];
	bool stopped = clock->first != NOWHERE && counts[clock->first] == 0;

	for (uint32_t i = 0; i < pass->counter_count; i++)
		values[i] = stopped ? value_missing(GPUC_STATUS_BUSY, pass->runs[i].event.unit)
				    : read_run(pass, &pass->runs[i], counts, duration_ns);
}
