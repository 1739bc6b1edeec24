/* SPDX-License-Identifier: MIT */
#include "daemon/catalogue.h"
#include "counters/pipeline.h"
#include "daemon/core.h"
#include "daemon/device.h"

/* Open addressing, at most half full. Entries are positions in the catalogue, from 1. */
struct index {
	uint16_t entries[2 * CATALOGUE_MAX];
};

static void add(struct catalogue *catalogue, struct index *index, const struct counter_info *info)
{
	uint32_t hash = info->scope;
	uint16_t *entry;

	if (catalogue->count == CATALOGUE_MAX)
		return;
	for (const char *c = info->name; *c; c++)
		hash = (hash ^ (uint8_t)*c) * 16777619;

	for (; *(entry = &index->entries[hash % ARRAY_LENGTH(index->entries)]); hash++) {
		const struct counter_info *other = catalogue->counters[*entry - 1];

		if (other->scope == info->scope && streq(other->name, info->name))
			return;
	}
	catalogue->counters[catalogue->count++] = info;
	*entry = (uint16_t)catalogue->count;
}

static void add_feed(struct catalogue *catalogue, struct index *index, const struct feed *feed)
{
	for (uint32_t i = 0; i < feed->counter_count && catalogue->count < CATALOGUE_MAX; i++)
		add(catalogue, index, feed->counters[i]->info);
}

void catalogue_fill(struct catalogue *catalogue, const struct core *core,
		    const struct device *device, const struct user *user)
{
	struct index index = { 0 };

	catalogue->count = 0;
	list_for_each(struct device, each, &core->devices, link)
		if (!device || each == device)
			list_for_each(struct feed, feed, &each->feeds, device_link)
				add_feed(catalogue, &index, feed);

	/* A program may well have Vulkan where the daemon found none. */
	for (size_t i = 0; !device && i < PIPELINE_COUNTER_COUNT; i++)
		add(catalogue, &index, &pipeline_counters[i]);
	for (size_t i = 0; i < FRAME_COUNTER_COUNT; i++)
		add(catalogue, &index, &frame_counters[i]);

	list_for_each(struct feed, feed, &core->programs, program_link)
		if (feed->program.user == user && (!device || feed->device == device))
			add_feed(catalogue, &index, feed);
}
