/* SPDX-License-Identifier: MIT */
/* Raw events and passes on made-up chips, whose limits are tighter and odder than real ones. */
#include <errno.h>
#include <stdio.h>

#include "counters/amd/pass.h"
#include "tests/suite.h"

#define BLOCK(name) VK_GPA_PERF_BLOCK_##name##_AMD
#define ASKED_MAX 40

static struct offer offer;
static struct amd_bank bank;

static void open_bank(uint32_t instances, uint32_t slots, uint32_t streaming_slots)
{
	const VkGpaPerfBlockAMD types[] = { BLOCK(GL2C), BLOCK(SQ_WGP), BLOCK(DF_MALL),
					    BLOCK(CPF) };
	struct amd_chip chip = { .generation = AMD_GFX11,
				 .features = { .perfCounters = 1, .streamingPerfCounters = 1 },
				 .driver = VK_DRIVER_ID_AMD_OPEN_SOURCE,
				 .block_count = ARRAY_LENGTH(types) };

	for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
		chip.blocks[i] = (VkGpaPerfBlockPropertiesAMD){
			.blockType = types[i],
			.instanceCount = types[i] == BLOCK(CPF) ? 1 : instances,
			.maxEventID = 511,
			.maxGlobalSharedCounters = slots,
			.maxStreamingCounters = streaming_slots,
		};
	ck_assert_int_eq(amd_bank_open(&bank, &chip, GPUC_SCOPE_DEVICE, &offer), 0);
}

static void close_bank(void)
{
	amd_bank_release(&bank);
	offer_release(&offer);
}

static uint32_t resolve(const char *name)
{
	char why[TEXT_SIZE] = "";
	int position = offer_find(&offer, name);

	if (position < 0)
		position = amd_bank_resolve(&bank, name, why);
	ck_assert_msg(position >= 0, "%s: %s", name, why);
	return position;
}

static uint64_t count_of(uint32_t block, uint32_t instance, uint32_t event)
{
	return 1 + block * 1000003 + instance * 1009 + event;
}

static void read_pass(const struct amd_pass *pass, uint64_t duration_ns, struct value *values)
{
	autofree uint64_t *counts = calloc(pass->entry_count + 1, sizeof(*counts));

	for (uint32_t i = 0; i < pass->entry_count; i++)
		counts[i] = count_of(pass->entries[i].blockType, pass->entries[i].blockInstance,
				     pass->entries[i].eventID);
	amd_pass_read(pass, counts, duration_ns, values);
}

/* The driver's rules, worked out from the entries alone. */
static void expect_legal(const struct amd_pass *pass, const VkGpaPerfBlockPropertiesAMD *block)
{
	uint32_t slots =
		pass->streams ? block->maxStreamingCounters : block->maxGlobalSharedCounters;
	uint32_t used[8] = { 0 }, distinct = 0;
	bool seen[512] = { 0 };

	for (const VkGpaPerfCounterAMD *entry = pass->entries;
	     entry < pass->entries + pass->entry_count; entry++) {
		if (entry->blockType != block->blockType)
			continue;
		ck_assert(entry->blockInstance < block->instanceCount && entry->eventID < 512);

		uint32_t slot =
			used[entry->blockType == BLOCK(DF_MALL) ? 0 : entry->blockInstance]++;

		ck_assert_uint_lt(slot, slots);
		if (!pass->streams && entry->blockType == BLOCK(SQ_WGP) && entry->eventID > 473)
			ck_assert_uint_eq(slot % 2, 0);
		distinct += !seen[entry->eventID];
		seen[entry->eventID] = true;
	}
	ck_assert(pass->streams || distinct <= slots);
}

static uint32_t ask_at_random(uint32_t instances, const uint32_t *events, uint32_t event_count)
{
	const char *block = offer.blocks[random_below(3)].name;
	char name[NAME_SIZE], instance[16] = "all";

	if (streq(block, "df_mall") || random_below(2))
		snprintf(instance, sizeof(instance), "%u", random_below(instances));
	snprintf(name, sizeof(name), "amd.raw.%s.%s.%u", block, instance,
		 events[random_below(event_count)]);
	return resolve(name);
}

static void expect_right_or_unsupported(uint32_t counter, const struct value *value)
{
	const struct amd_event *event = &bank.events[counter];
	double sum = 0;

	for (uint32_t i = 0; i < event->instance_count; i++)
		sum += count_of(event->block->blockType, event->instance + i, event->id);
	if (value->status != GPUC_STATUS_UNSUPPORTED)
		ck_assert_double_eq(value->number, sum);
}

START_TEST(no_request_makes_an_illegal_pass_or_a_wrong_value)
{
	const uint32_t events[] = { 1, 2, 3, 4, 5, 6, 474, 500, 511 };

	for (int trial = 0; trial < 1000; trial++) {
		uint32_t instances = 1 + random_below(6), count = 1 + random_below(ASKED_MAX);
		uint32_t counters[ASKED_MAX];
		struct value values[ASKED_MAX];
		struct amd_pass pass;

		open_bank(instances, 1 + random_below(8), random_below(8));
		for (uint32_t i = 0; i < count; i++)
			counters[i] = ask_at_random(instances, events, ARRAY_LENGTH(events));
		ck_assert_int_eq(amd_pass_build(&pass, &bank, counters, count, trial % 4 == 0), 0);
		for (uint32_t i = 0; i < bank.chip.block_count; i++)
			expect_legal(&pass, &bank.chip.blocks[i]);
		read_pass(&pass, 1, values);
		for (uint32_t i = 0; i < count; i++)
			expect_right_or_unsupported(counters[i], &values[i]);
		amd_pass_release(&pass);
		close_bank();
	}
}

static bool scheduler_would_allow(const uint32_t *counters, uint32_t count)
{
	const struct counter_info *last = &offer.counters[counters[count - 1]];
	uint32_t distinct = 0;

	for (uint32_t i = 0; i < count; i++) {
		const struct counter_info *counter = &offer.counters[counters[i]];
		bool is_new = counter->block == last->block;

		for (uint32_t j = 0; j < i; j++)
			is_new &= offer.counters[counters[j]].block != counter->block ||
				  offer.counters[counters[j]].event != counter->event;
		distinct += is_new;
	}
	return distinct <= offer.blocks[last->block - 1].slots;
}

START_TEST(whatever_the_announced_limits_allow_is_read)
{
	const uint32_t events[] = { 1, 2, 3, 4, 5, 6 };

	for (int trial = 0; trial < 500; trial++) {
		uint32_t instances = 1 + random_below(6), counters[ASKED_MAX], count = 0;
		struct value values[ASKED_MAX];
		struct amd_pass pass;

		open_bank(instances, 1 + random_below(5), 0);
		for (int i = 0; i < ASKED_MAX; i++) {
			counters[count] = ask_at_random(instances, events, ARRAY_LENGTH(events));
			count += scheduler_would_allow(counters, count + 1);
		}
		ck_assert_int_eq(amd_pass_build(&pass, &bank, counters, count, false), 0);
		read_pass(&pass, 1, values);
		for (uint32_t i = 0; i < count; i++)
			ck_assert_int_eq(values[i].status, GPUC_STATUS_OK);
		amd_pass_release(&pass);
		close_bank();
	}
}

START_TEST(named_counters_are_summed_and_scaled)
{
	struct value value;
	struct amd_pass pass;

	open_bank(2, 4, 4);

	uint32_t counter = resolve("amd.read64_bytes");

	ck_assert_int_eq(amd_pass_build(&pass, &bank, &counter, 1, false), 0);
	read_pass(&pass, 1, &value);
	ck_assert_double_eq(value.number,
			    64.0 * (count_of(BLOCK(GL2C), 0, 100) + count_of(BLOCK(GL2C), 1, 100)));
	ck_assert_int_eq(value.unit, GPUC_UNIT_BYTES);
	amd_pass_release(&pass);

	/* One lacks its block here, and the other the number of compute units. */
	ck_assert_int_lt(offer_find(&offer, "amd.l1_hit_rate"), 0);
	ck_assert_int_lt(offer_find(&offer, "amd.valu_busy"), 0);
	ck_assert_str_eq(offer.counters[resolve("amd.gpu_busy")].formula,
			 "100 * amd.busy_cycles / amd.gpu_cycles");
	close_bank();
}

START_TEST(impossible_counts_have_no_number)
{
	struct value values[2];
	struct amd_pass pass;

	open_bank(1, 4, 4);

	uint32_t counters[] = { resolve("amd.valu_insts"), resolve("amd.l2_requests") };

	ck_assert_int_eq(amd_pass_build(&pass, &bank, counters, 2, false), 0);
	ck_assert_uint_eq(pass.entry_count, 3);

	amd_pass_read(&pass, (uint64_t[]){ 5, 6, 7 }, NS_PER_S, values);
	ck_assert_msg(values[0].status == GPUC_STATUS_FAILED, "32 bits may have overflowed");
	ck_assert_double_eq(values[1].number, 6);

	amd_pass_read(&pass, (uint64_t[]){ 0, -3, 7 }, 1, values);
	ck_assert_double_eq(values[0].number, 0);
	ck_assert_msg(values[1].status == GPUC_STATUS_FAILED, "it ended below its start");

	amd_pass_read(&pass, (uint64_t[]){ 0, 0, 0 }, 1, values);
	ck_assert_msg(values[0].status == GPUC_STATUS_BUSY, "the bank was stopped");
	amd_pass_release(&pass);
	close_bank();
}

START_TEST(level_events_are_not_streamed)
{
	struct value values[2];
	struct amd_pass pass;

	open_bank(1, 4, 4);

	uint32_t counters[] = { resolve("amd.raw.sq_wgp.0.7"), resolve("amd.raw.sq_wgp.0.8") };

	ck_assert_int_eq(amd_pass_build(&pass, &bank, counters, 2, true), 0);
	read_pass(&pass, 1, values);
	ck_assert_int_eq(values[0].status, GPUC_STATUS_UNSUPPORTED);
	ck_assert_int_eq(values[1].status, GPUC_STATUS_OK);
	ck_assert_uint_eq(offer.counters[counters[0]].shortest_period_ns, NS_PER_MS);
	amd_pass_release(&pass);
	close_bank();
}

START_TEST(bad_raw_names_are_refused_with_their_cause)
{
	static const struct {
		const char *name, *cause;
		int error;
	} cases[] = {
		{ "amd.raw.gl2c.4.0", "instance 4 is out of range: block gl2c has 0 to 3", ERANGE },
		{ "amd.raw.gl2c.3.512", "event 512 is out of range: block gl2c has 0 to 511",
		  ERANGE },
		{ "amd.raw.gl2c.4294967296.1", "instance 4294967296 is out", ERANGE },
		{ "amd.raw.gl2c.0.99999999999999999999999", "is out of range", ERANGE },
		{ "amd.raw.tcc.0.1", "no block 'tcc'", ENOENT },
		{ "amd.raw.df_mall.all.1", "name one", ERANGE },
		{ "amd.raw.gl2c.-1.1", "BLOCK.INSTANCE.ID", EINVAL },
		{ "amd.raw.gl2c.0.0x", "BLOCK.INSTANCE.ID", EINVAL },
		{ "amd.raw.gl2c.0. 1", "BLOCK.INSTANCE.ID", EINVAL },
		{ "amd.raw.gl2c.0.1.", "BLOCK.INSTANCE.ID", EINVAL },
		{ "amd.raw.gl2c.0", "BLOCK.INSTANCE.ID", EINVAL },
		{ "amd.raw.", "BLOCK.INSTANCE.ID", EINVAL },
	};
	char why[TEXT_SIZE];

	open_bank(4, 4, 4);
	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		ck_assert_int_eq(amd_bank_resolve(&bank, cases[i].name, why), -cases[i].error);
		ck_assert_msg(strstr(why, cases[i].cause), "%s: %s", cases[i].name, why);
	}
	ck_assert_uint_eq(offer.counter_count, bank.listed_count);

	uint32_t highest = resolve("amd.raw.gl2c.3.0x1ff");

	ck_assert_uint_eq(offer.counters[highest].event, 511);
	close_bank();
}

TEST_MAIN("amd", no_request_makes_an_illegal_pass_or_a_wrong_value,
	  whatever_the_announced_limits_allow_is_read, named_counters_are_summed_and_scaled,
	  impossible_counts_have_no_number, level_events_are_not_streamed,
	  bad_raw_names_are_refused_with_their_cause)
