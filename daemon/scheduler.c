/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/scheduler.h"
#include "protocol/util.h"

#define CELLS_MAX 262144   /* passes times slots */
#define SEARCH_STEPS 20000 /* spent on beating the first packing; small cases need far fewer */
#define NOWHERE UINT32_MAX

struct block {
	uint32_t wanted; /* how many of its events */
	uint32_t slots;  /* no more than those */
	uint32_t offset; /* of its first slot in a pass */
	uint32_t first;  /* of its events in packing.by_block */
	int64_t spare;   /* slots, over all passes, that may hold an event a second time */
};

struct item {
	uint32_t set;
	uint32_t appetite; /* of the most modest user who wants it */
	uint32_t size;
	bool whole; /* several events that fit one pass */
};

struct packing {
	const struct demand *demand;
	struct block *blocks;
	uint32_t *by_block; /* the wanted events */
	struct item *items; /* in the order that they are placed */
	uint32_t item_count, whole_count;
	uint32_t width; /* slots in a pass */

	uint32_t pass_limit;
	uint32_t *cells;      /* [pass][slot]: an event */
	uint32_t *filled;     /* [pass][block]: slots in use */
	uint32_t *copies;     /* [event]: passes that hold it */
	uint32_t *event_home; /* [event]: the first pass that was given it */
	uint32_t *set_home;   /* [set]: the pass that holds it whole */
	int64_t steps_left;
};

bool event_set_fits_one_pass(const struct demand *demand, const struct event_set *set)
{
	for (uint32_t i = 0; i < set->count; i++) {
		uint32_t block = demand->event_blocks[set->events[i]], used = 0;

		for (uint32_t j = i; j < set->count; j++)
			used += demand->event_blocks[set->events[j]] == block;
		if (used > demand->slots[block])
			return false;
	}
	return true;
}

static struct block *block_of(const struct packing *packing, uint32_t event)
{
	return &packing->blocks[packing->demand->event_blocks[event]];
}

static uint32_t *filled(const struct packing *packing, uint32_t pass, const struct block *block)
{
	return &packing->filled[pass * packing->demand->block_count + (block - packing->blocks)];
}

static uint32_t *cells(const struct packing *packing, uint32_t pass, const struct block *block)
{
	return &packing->cells[pass * packing->width + block->offset];
}

static bool holds(const struct packing *packing, uint32_t pass, uint32_t event)
{
	const struct block *block = block_of(packing, event);

	for (uint32_t i = 0; i < *filled(packing, pass, block); i++)
		if (cells(packing, pass, block)[i] == event)
			return true;
	return false;
}

static bool put(struct packing *packing, uint32_t pass, uint32_t event)
{
	struct block *block = block_of(packing, event);
	uint32_t *used = filled(packing, pass, block);

	if (*used == block->slots || (packing->copies[event] > 0 && block->spare == 0))
		return false;
	if (packing->copies[event]++ > 0)
		block->spare--;
	else
		packing->event_home[event] = pass;
	cells(packing, pass, block)[(*used)++] = event;
	return true;
}

/* Takes back the events of the set whose bits are given, which must be the latest to be put. */
static void take_back(struct packing *packing, uint32_t pass, const struct event_set *set,
		      uint64_t added)
{
	for (uint32_t i = 0; i < set->count; i++) {
		struct block *block = block_of(packing, set->events[i]);

		if (!(added >> i & 1))
			continue;
		--*filled(packing, pass, block);
		if (--packing->copies[set->events[i]] > 0)
			block->spare++;
	}
}

static bool put_set(struct packing *packing, uint32_t pass, const struct event_set *set,
		    uint64_t *added)
{
	*added = 0;
	for (uint32_t i = 0; i < set->count; i++) {
		if (holds(packing, pass, set->events[i]))
			continue;
		if (!put(packing, pass, set->events[i])) {
			take_back(packing, pass, set, *added);
			return false;
		}
		*added |= UINT64_C(1) << i;
	}
	return true;
}

/*
 * Backtracks over the whole sets. The other events need no search: `spare` keeps a slot for each.
 * Empty passes are all alike, so only the first is tried.
 */
static bool place_whole_sets(struct packing *packing, uint32_t index, uint32_t passes_in_use)
{
	if (index == packing->whole_count)
		return true;

	uint32_t set_index = packing->items[index].set;
	const struct event_set *set = &packing->demand->sets[set_index];
	uint64_t added;

	for (uint32_t pass = 0; pass < MIN(passes_in_use + 1, packing->pass_limit); pass++) {
		if (packing->steps_left-- <= 0)
			return false;
		if (!put_set(packing, pass, set, &added))
			continue;
		packing->set_home[set_index] = pass;
		if (place_whole_sets(packing, index + 1, MAX(passes_in_use, pass + 1)))
			return true;
		take_back(packing, pass, set, added);
		if (!added) /* it cost nothing here, so no other pass can do better */
			return false;
	}
	return false;
}

static void place_other_events(struct packing *packing)
{
	for (uint32_t i = packing->whole_count; i < packing->item_count; i++) {
		const struct event_set *set = &packing->demand->sets[packing->items[i].set];

		for (uint32_t j = 0; j < set->count; j++)
			for (uint32_t pass = 0; packing->copies[set->events[j]] == 0; pass++)
				put(packing, pass, set->events[j]);
	}
}

/* Returns how many passes it used, or 0 if it found no way within the limit and the steps left. */
static uint32_t pack(struct packing *packing, uint32_t pass_limit)
{
	const struct demand *demand = packing->demand;

	packing->pass_limit = pass_limit;
	memset(packing->filled, 0, pass_limit * demand->block_count * sizeof(*packing->filled));
	memset(packing->copies, 0, demand->event_count * sizeof(*packing->copies));
	for (struct block *block = packing->blocks; block < packing->blocks + demand->block_count;
	     block++)
		block->spare = (int64_t)pass_limit * block->slots - block->wanted;

	if (!place_whole_sets(packing, 0, 0))
		return 0;
	place_other_events(packing);

	uint32_t used = 0;

	for (uint32_t pass = 0; pass < pass_limit; pass++)
		for (uint32_t i = 0; i < demand->block_count; i++)
			if (*filled(packing, pass, &packing->blocks[i]) > 0)
				used = pass + 1;
	return used;
}

static uint32_t pack_tightly(struct packing *packing, uint32_t fewest, uint32_t most)
{
	packing->steps_left = INT64_MAX;

	uint32_t best = pack(packing, most), best_limit = most;

	packing->steps_left = SEARCH_STEPS;
	while (best > fewest) {
		uint32_t limit = best - 1, used = pack(packing, limit);

		if (!used) {
			packing->steps_left = INT64_MAX;
			return pack(packing, best_limit);
		}
		best = used;
		best_limit = limit;
	}
	return best;
}

static void fill_spare_slots(struct packing *packing, uint32_t pass_count)
{
	for (uint32_t i = 0; i < packing->demand->block_count; i++) {
		struct block *block = &packing->blocks[i];
		uint32_t next = 0;

		block->spare = INT64_MAX;
		for (uint32_t pass = 0; pass < pass_count; pass++) {
			while (*filled(packing, pass, block) < block->slots) {
				uint32_t event =
					packing->by_block[block->first + next++ % block->wanted];

				if (!holds(packing, pass, event))
					put(packing, pass, event);
			}
		}
	}
}

static void mark_needed_passes(const struct packing *packing, uint32_t set_index, bool *needed)
{
	const struct event_set *set = &packing->demand->sets[set_index];
	uint32_t home = packing->set_home[set_index];

	for (uint32_t i = 0; i < set->count; i++) {
		const struct block *block = block_of(packing, set->events[i]);

		/* The events of a block that has room for all are in every pass. */
		if (block->wanted > block->slots)
			needed[home != NOWHERE ? home : packing->event_home[set->events[i]]] = true;
	}
}

/* Each user has one share, however much it asks for, and spreads it over the passes it needs. */
static int weigh_passes(const struct packing *packing, struct schedule *schedule)
{
	const struct demand *demand = packing->demand;
	uint32_t passes = schedule->pass_count, shares = 0;
	autofree bool *needed = calloc((size_t)demand->user_count * passes, sizeof(*needed));

	if (!needed)
		return -ENOMEM;
	for (const struct want *want = demand->wants; want < demand->wants + demand->want_count;
	     want++)
		mark_needed_passes(packing, want->set, &needed[want->user * passes]);

	for (const bool *row = needed; row < needed + demand->user_count * passes; row += passes) {
		uint32_t count = 0;

		for (uint32_t pass = 0; pass < passes; pass++)
			count += row[pass];
		for (uint32_t pass = 0; pass < passes; pass++)
			schedule->weights[pass] += row[pass] ? 1.0F / (float)count : 0;
		shares += count > 0;
	}
	for (uint32_t pass = 0; pass < passes; pass++)
		schedule->weights[pass] = shares ? schedule->weights[pass] / (float)shares : 1;
	return 0;
}

/* Modest users go first, so that what they want shares few passes. */
static int compare_items(const void *first, const void *second)
{
	const struct item *a = first, *b = second;

	if (a->whole != b->whole)
		return a->whole ? -1 : 1;
	if (a->appetite != b->appetite)
		return a->appetite < b->appetite ? -1 : 1;
	if (a->size != b->size)
		return a->size > b->size ? -1 : 1;
	return a->set < b->set ? -1 : 1;
}

static int merge_wants(struct packing *packing)
{
	const struct demand *demand = packing->demand;
	const struct want *end = demand->wants + demand->want_count;
	autofree uint32_t *appetites = calloc(demand->user_count, sizeof(*appetites));
	struct item *items = packing->items;

	if (!appetites)
		return -ENOMEM;
	for (const struct want *want = demand->wants; want < end; want++)
		appetites[want->user] += demand->sets[want->set].count;
	for (const struct want *want = demand->wants; want < end; want++)
		if (!items[want->set].appetite || appetites[want->user] < items[want->set].appetite)
			items[want->set].appetite = appetites[want->user];

	for (uint32_t i = 0; i < demand->set_count; i++) {
		const struct event_set *set = &demand->sets[i];
		bool whole =
			set->count > 1 && set->count <= 64 && event_set_fits_one_pass(demand, set);

		packing->set_home[i] = NOWHERE;
		if (!items[i].appetite)
			continue;
		items[packing->item_count++] =
			(struct item){ i, items[i].appetite, set->count, whole };
		packing->whole_count += whole;
	}
	qsort(items, packing->item_count, sizeof(*items), compare_items);
	return 0;
}

/* Returns the fewest passes that the fullest block allows. */
static uint32_t lay_out_blocks(struct packing *packing)
{
	const struct demand *demand = packing->demand;
	uint32_t fewest = 0, listed = 0;

	for (uint32_t i = 0; i < packing->item_count; i++) {
		const struct event_set *set = &demand->sets[packing->items[i].set];

		for (uint32_t j = 0; j < set->count; j++)
			if (packing->copies[set->events[j]]++ == 0)
				block_of(packing, set->events[j])->wanted++;
	}
	for (uint32_t i = 0; i < demand->block_count; i++) {
		struct block *block = &packing->blocks[i];

		block->slots = MIN(demand->slots[i], block->wanted);
		block->offset = packing->width;
		packing->width += block->slots;
		listed += block->wanted;
		block->first = listed;
		if (block->slots)
			fewest = MAX(fewest, (block->wanted + block->slots - 1) / block->slots);
	}
	for (uint32_t event = demand->event_count; event-- > 0;)
		if (packing->copies[event])
			packing->by_block[--block_of(packing, event)->first] = event;
	return fewest;
}

static int make_passes(struct packing *packing, struct schedule *schedule)
{
	uint32_t fewest = lay_out_blocks(packing), most = fewest + packing->whole_count;

	if (fewest == 0)
		return 0;
	if ((uint64_t)most * packing->width > CELLS_MAX)
		return -E2BIG;

	autofree uint32_t *fill = calloc(most, packing->demand->block_count * sizeof(*fill));

	packing->filled = fill;
	packing->cells = schedule->events = calloc(most, packing->width * sizeof(*packing->cells));
	schedule->weights = calloc(most, sizeof(*schedule->weights));
	if (!fill || !schedule->events || !schedule->weights)
		return -ENOMEM;

	schedule->pass_count = pack_tightly(packing, fewest, most);
	schedule->pass_size = packing->width;
	fill_spare_slots(packing, schedule->pass_count);
	return schedule->pass_count ? weigh_passes(packing, schedule) : 0;
}

int schedule_make(const struct demand *demand, struct schedule *ret)
{
	struct schedule schedule = { 0 };

	if (demand->want_count == 0) {
		*ret = schedule;
		return 0;
	}

	size_t events = demand->event_count;
	autofree struct block *blocks = calloc(demand->block_count, sizeof(*blocks));
	autofree struct item *items = calloc(demand->set_count, sizeof(*items));
	autofree uint32_t *numbers = calloc(3 * events + demand->set_count, sizeof(*numbers));

	if (!blocks || !items || !numbers)
		return -ENOMEM;

	struct packing packing = {
		.demand = demand,
		.blocks = blocks,
		.items = items,
		.by_block = numbers,
		.copies = numbers + events,
		.event_home = numbers + 2 * events,
		.set_home = numbers + 3 * events,
	};
	int r = merge_wants(&packing);

	if (r == 0)
		r = make_passes(&packing, &schedule);
	if (r < 0)
		schedule_release(&schedule);
	else
		*ret = schedule;
	return r;
}

void schedule_release(struct schedule *schedule)
{
	free(schedule->weights);
	free(schedule->events);
	*schedule = (struct schedule){ 0 };
}
