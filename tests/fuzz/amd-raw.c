/* SPDX-License-Identifier: MIT */
/* Resolves raw names, separated by commas and without their prefix, and makes a pass of them. */
#include "counters/amd/pass.h"
#include "tests/fuzz/fuzz.h"

#define COUNTERS_MAX 64

static const struct amd_chip chip = {
	.generation = AMD_UNKNOWN_GENERATION,
	.features.perfCounters = VK_TRUE,
	.block_count = 4,
	.blocks = { { VK_GPA_PERF_BLOCK_CPF_AMD, 0, 1, 43, 1, 2, 4 },
		    { VK_GPA_PERF_BLOCK_GL2C_AMD, 0, 3, 258, 2, 4, 8 },
		    { VK_GPA_PERF_BLOCK_SQ_WGP_AMD, 0, 3, 511, 0, 8, 16 },
		    { VK_GPA_PERF_BLOCK_DF_MALL_AMD, 0, 3, 55, 8, 8, 8 } },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *text = fuzz_text(data, size);
	uint32_t counters[COUNTERS_MAX], count = 0;
	struct offer offer = { 0 };
	struct amd_bank bank;
	struct amd_pass pass;

	amd_bank_open(&bank, &chip, GPUC_SCOPE_FRAME, &offer);
	for (char *rest = text; rest && count < COUNTERS_MAX;) {
		char name[NAME_SIZE], why[TEXT_SIZE];

		snprintf(name, sizeof(name), AMD_RAW_PREFIX "%s", strsep(&rest, ","));

		int position = amd_bank_resolve(&bank, name, why);

		if (position >= 0)
			counters[count++] = position;
	}
	amd_pass_build(&pass, &bank, counters, count, size % 2);
	for (uint32_t i = 0; i < pass.entry_count; i++) {
		const VkGpaPerfCounterAMD *entry = &pass.entries[i];
		const VkGpaPerfBlockPropertiesAMD *block = amd_chip_block(&chip, entry->blockType);

		assert(entry->blockInstance < block->instanceCount);
		assert(entry->eventID <= block->maxEventID);
	}
	amd_pass_release(&pass);
	amd_bank_release(&bank);
	offer_release(&offer);
	return 0;
}
