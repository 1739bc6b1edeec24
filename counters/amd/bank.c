/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "counters/amd/bank.h"
#include "counters/amd/table.h"
#include "protocol/util.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

/* A few rows of a stream. */
#define STREAMING_PERIOD_MIN_NS (100 * NS_PER_US)

static bool can_stream(const struct amd_chip *chip, const struct amd_event *event)
{
	return chip->features.streamingPerfCounters && event->block->maxStreamingCounters &&
	       amd_chip_streams(chip, event->block->blockType, event->id);
}

/* Takes the shortest period and, for a derived counter, the formula from `info`. */
static int add_counter(struct amd_bank *bank, struct counter_info info,
		       const struct amd_event *event)
{
	const struct amd_chip *chip = &bank->chip;
	struct amd_event *events =
		reallocarray(bank->events, bank->offer->counter_count + 1, sizeof(*events));

	if (!events)
		return -ENOMEM;
	bank->events = events;
	events[bank->offer->counter_count] = *event;

	info.unit = event->unit;
	info.scope = bank->scope;
	if (bank->scope == GPUC_SCOPE_DEVICE)
		info.flags |= GPUC_COUNTER_RESTRICTED;
	if (amd_chip_needs_clock_mode(chip))
		info.flags |= GPUC_COUNTER_PINS_CLOCKS;
	return offer_add_counter(bank->offer, &info);
}

static int add_event(struct amd_bank *bank, struct counter_info info, const struct amd_event *event)
{
	info.combine = GPUC_COMBINE_SUM;
	info.block = event->block - bank->chip.blocks + 1;
	info.event = event->id;

	/* Its instances share their slots, so the scheduler must count each as another event. */
	if (event->block->blockType == VK_GPA_PERF_BLOCK_DF_MALL_AMD)
		info.event |= event->instance << 16;
	if (bank->scope == GPUC_SCOPE_DEVICE)
		info.shortest_period_ns = can_stream(&bank->chip, event) ? STREAMING_PERIOD_MIN_NS
									 : AMD_SPLIT_PERIOD_MIN_NS;
	return add_counter(bank, info, event);
}

static bool is_readable(const struct amd_bank *bank, const struct amd_event *event)
{
	const struct amd_chip *chip = &bank->chip;
	bool cumulative = chip->features.perfCounters &&
			  (bank->scope != GPUC_SCOPE_DEVICE || amd_chip_splits_samples(chip));

	return event->block->maxGlobalSharedCounters &&
	       (cumulative || (bank->scope == GPUC_SCOPE_DEVICE && can_stream(chip, event)));
}

static int add_named(struct amd_bank *bank, const struct amd_named *named)
{
	const struct amd_chip *chip = &bank->chip;
	const VkGpaPerfBlockPropertiesAMD *block = amd_chip_block(chip, named->block);
	int id = named->events[chip->generation];
	char name[NAME_SIZE];

	if (!block && named->block == VK_GPA_PERF_BLOCK_SQ_WGP_AMD)
		block = amd_chip_block(chip, VK_GPA_PERF_BLOCK_SQ_AMD);
	if (!block || id == AMD_NO_EVENT || (uint32_t)id > block->maxEventID)
		return 0;
	/* On Navi32 the driver exposes fewer L0 caches than there are, so a sum would fall short.
	 */
	if (named->block == VK_GPA_PERF_BLOCK_TCP_AMD && named->scale &&
	    block->instanceCount < chip->compute_units)
		return 0;

	struct amd_event event = { block, id, 0, block->instanceCount, named->scale, named->unit };

	if (!is_readable(bank, &event))
		return 0;
	snprintf(name, sizeof(name), "amd.%s", named->name);
	return add_event(bank,
			 (struct counter_info){ .name = name, .description = named->description },
			 &event);
}

/* A word of a table's formula as the daemon knows it. False if this chip lacks it. */
static bool spell_word(const struct amd_bank *bank, const char *word, char spelt[NAME_SIZE],
		       uint64_t *shortest_period_ns)
{
	if (streq(word, "cus")) {
		snprintf(spelt, NAME_SIZE, "%u", bank->chip.compute_units);
		return bank->chip.compute_units;
	}
	if (streq(word, "max") || streq(word, "seconds")) {
		snprintf(spelt, NAME_SIZE, "%s", word);
		return true;
	}
	snprintf(spelt, NAME_SIZE, "amd.%s", word);

	int operand = offer_find(bank->offer, spelt);

	if (operand >= 0)
		*shortest_period_ns =
			MAX(*shortest_period_ns, bank->offer->counters[operand].shortest_period_ns);
	return operand >= 0;
}

static int add_derived(struct amd_bank *bank, const struct amd_derived *derived)
{
	char formula[TEXT_SIZE], *end = formula;
	struct counter_info info = { .name = derived->name,
				     .description = derived->description,
				     .formula = formula,
				     .combine = derived->combine };

	for (const char *text = derived->formula; *text;) {
		char word[NAME_SIZE / 2], spelt[NAME_SIZE];

		if (!strchr(LETTERS, *text)) {
			*end++ = *text++;
			continue;
		}
		text += snprintf(word, sizeof(word), "%.*s", (int)strspn(text, LETTERS DIGITS "_"),
				 text);
		if (!spell_word(bank, word, spelt, &info.shortest_period_ns))
			return 0;
		end = stpcpy(end, spelt);
	}
	*end = '\0';
	if (offer_find(bank->offer, derived->name) >= 0)
		return 0;
	return add_counter(bank, info, &(struct amd_event){ .unit = derived->unit });
}

static int add_block(struct amd_bank *bank, const VkGpaPerfBlockPropertiesAMD *block)
{
	char name[AMD_BLOCK_NAME_SIZE];

	amd_block_name(block->blockType, name);
	/* The shared limit is the whole budget: it includes the global-only slots. */
	return offer_add_block(bank->offer,
			       &(struct block_info){
				       .name = name,
				       .type = block->blockType,
				       .flags = block->flags,
				       .instances = block->instanceCount,
				       .highest_event = block->maxEventID,
				       .slots = block->maxGlobalSharedCounters,
				       .global_only_slots = block->maxGlobalOnlyCounters,
				       .streaming_slots = block->maxStreamingCounters,
			       });
}

int amd_bank_open(struct amd_bank *bank, const struct amd_chip *chip, enum gpuc_scope scope,
		  struct offer *offer)
{
	int r = 0;

	*bank = (struct amd_bank){ .chip = *chip, .offer = offer, .scope = scope };
	for (uint32_t i = 0; r >= 0 && i < chip->block_count; i++)
		r = add_block(bank, &chip->blocks[i]);
	if (chip->generation != AMD_UNKNOWN_GENERATION) {
		for (size_t i = 0; r >= 0 && amd_named_counters[i].name; i++)
			r = add_named(bank, &amd_named_counters[i]);
		for (size_t i = 0; r >= 0 && amd_derived_counters[i].name; i++)
			r = add_derived(bank, &amd_derived_counters[i]);
	}
	bank->listed_count = offer->counter_count;
	return MIN(r, 0);
}

void amd_bank_release(struct amd_bank *bank)
{
	free(bank->events);
}

#define REFUSE(error, why, ...) (snprintf(why, TEXT_SIZE, __VA_ARGS__), -(error))

/* Decimal, or hexadecimal after "0x". One that overflows is as large as can be. */
static bool parse_number(const char *text, unsigned long long *ret)
{
	bool is_hex = has_prefix(text, "0x");
	const char *digits = is_hex ? text + 2 : text;

	*ret = strtoull(digits, NULL, is_hex ? 16 : 10);
	return *digits && !digits[strspn(digits, is_hex ? DIGITS "abcdef" : DIGITS)];
}

static const VkGpaPerfBlockPropertiesAMD *find_block(const struct amd_bank *bank, const char *name)
{
	for (uint32_t i = 0; i < bank->chip.block_count; i++)
		if (streq(bank->offer->blocks[i].name, name))
			return &bank->chip.blocks[i];
	return NULL;
}

static int parse_raw(const struct amd_bank *bank, const char *name, struct amd_event *ret,
		     char why[TEXT_SIZE])
{
	char block_name[NAME_SIZE], instance_text[NAME_SIZE], id_text[NAME_SIZE];
	unsigned long long instance = 0, id;
	int length = 0;

	if (sscanf(name, AMD_RAW_PREFIX "%127[^.].%127[^.].%127[^.]%n", block_name, instance_text,
		   id_text, &length) != 3 ||
	    name[length] || !parse_number(id_text, &id) ||
	    !(streq(instance_text, "all") || parse_number(instance_text, &instance)))
		return REFUSE(EINVAL, why, "a raw event is written %sBLOCK.INSTANCE.ID, as in %s%s",
			      AMD_RAW_PREFIX, AMD_RAW_PREFIX, "gl2c.0.3");

	const VkGpaPerfBlockPropertiesAMD *block = find_block(bank, block_name);

	if (!block)
		return REFUSE(ENOENT, why, "this GPU has no block '%s'; see gpuc counters --blocks",
			      block_name);
	if (instance >= block->instanceCount)
		return REFUSE(ERANGE, why, "instance %s is out of range: block %s has 0 to %u",
			      instance_text, block_name, block->instanceCount - 1);
	if (id > block->maxEventID)
		return REFUSE(ERANGE, why, "event %s is out of range: block %s has 0 to %u",
			      id_text, block_name, block->maxEventID);

	uint32_t count = streq(instance_text, "all") ? block->instanceCount : 1;

	if (block->blockType == VK_GPA_PERF_BLOCK_DF_MALL_AMD && count > 1)
		return REFUSE(ERANGE, why, "the instances of %s share their slots, so name one",
			      block_name);
	*ret = (struct amd_event){ block, id, instance, count, 1, GPUC_UNIT_GENERIC };
	return 0;
}

int amd_bank_resolve(struct amd_bank *bank, const char *name, char why[TEXT_SIZE])
{
	struct counter_info info = { .name = name,
				     .description = "A raw hardware event",
				     .flags = GPUC_COUNTER_UNLISTED };
	struct amd_event event;
	int r = parse_raw(bank, name, &event, why);

	if (r < 0)
		return r;
	if (!is_readable(bank, &event))
		return REFUSE(ENOTSUP, why, "this driver cannot count that event %s",
			      bank->scope == GPUC_SCOPE_DEVICE ? "device-wide" : "for each frame");
	if (bank->offer->counter_count - bank->listed_count >= AMD_RAW_COUNTERS_MAX)
		return REFUSE(E2BIG, why, "more than %d raw events have been asked for",
			      AMD_RAW_COUNTERS_MAX);
	r = add_event(bank, info, &event);
	return r < 0 ? REFUSE(-r, why, "out of memory") : r;
}
