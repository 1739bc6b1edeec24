/* SPDX-License-Identifier: MIT */
/*
 * Turns counters into the list that the driver takes, and its counts back into values. The driver
 * can swallow an error and shift its results, so nothing past a limit ever reaches it.
 */
#pragma once

#include "counters/amd/bank.h"

#define AMD_NO_COUNT UINT64_MAX

struct amd_pass {
	VkGpaPerfCounterAMD *entries;
	uint32_t entry_count;
	bool streams;

	struct amd_run *runs; /* one for each counter, then a clock and some padding */
	uint32_t run_count, counter_count;
};

/* A counter that finds no slot reads `unsupported`. Returns 0 or -ENOMEM; release it either way. */
int amd_pass_build(struct amd_pass *pass, const struct amd_bank *bank, const uint32_t *counters,
		   uint32_t count, bool streams);
void amd_pass_release(struct amd_pass *pass);

/*
 * Writes a value for each counter, from a count or AMD_NO_COUNT for each entry. `duration_ns` is
 * no less than the time that they were counting.
 */
void amd_pass_read(const struct amd_pass *pass, const uint64_t *counts, uint64_t duration_ns,
		   struct value *values);
