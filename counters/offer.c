/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "counters/offer.h"
#include "protocol/util.h"

void offer_release(struct offer *offer)
{
	for (uint32_t i = 0; i < offer->block_count; i++)
		free((char *)offer->blocks[i].name);
	for (uint32_t i = 0; i < offer->counter_count; i++)
		free((char *)offer->counters[i].name);
	free(offer->blocks);
	free(offer->counters);
	*offer = (struct offer){ 0 };
}

int offer_add_block(struct offer *offer, const struct block_info *block)
{
	struct block_info *all = reallocarray(offer->blocks, offer->block_count + 1, sizeof(*all));

	if (!all)
		return -ENOMEM;
	offer->blocks = all;
	all[offer->block_count] = *block;
	all[offer->block_count].name = strdup(block->name);
	return all[offer->block_count].name ? (int)offer->block_count++ : -ENOMEM;
}

static const char *append_text(char **end, const char *text)
{
	char *copy = *end;

	*end = stpcpy(copy, text) + 1;
	return copy;
}

int offer_add_counter(struct offer *offer, const struct counter_info *counter)
{
	struct counter_info *all =
		reallocarray(offer->counters, offer->counter_count + 1, sizeof(*all));
	const char *formula = counter->formula ? counter->formula : "";

	if (!all)
		return -ENOMEM;
	offer->counters = all;

	/* One allocation holds all three texts, and starts with the name. */
	char *texts =
		malloc(strlen(counter->name) + strlen(counter->description) + strlen(formula) + 3);
	struct counter_info *copy = &all[offer->counter_count];

	if (!texts)
		return -ENOMEM;
	*copy = *counter;
	copy->name = append_text(&texts, counter->name);
	copy->description = append_text(&texts, counter->description);
	copy->formula = append_text(&texts, formula);
	return (int)offer->counter_count++;
}

int offer_find(const struct offer *offer, const char *name)
{
	for (uint32_t i = 0; i < offer->counter_count; i++)
		if (streq(offer->counters[i].name, name))
			return (int)i;
	return -ENOENT;
}

void offer_make_name(const struct offer *offer, const char *prefix, const char *text,
		     uint32_t index, char name[NAME_SIZE])
{
	char *start = stpcpy(name, prefix), *end = start;
	bool gap = false;

	for (; *text && end < name + NAME_SIZE - 16; text++) {
		char letter = *text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text;
		bool keeps = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');

		if (keeps && gap && end > start)
			*end++ = '_';
		if (keeps)
			*end++ = letter;
		gap = !keeps;
	}
	*end = '\0';
	if (end == start || offer_find(offer, name) >= 0)
		snprintf(end, name + NAME_SIZE - end, "__%u", index);
}
