/* SPDX-License-Identifier: MIT */
/* Reads the streamed counters (SPM) in a trace, which is a file in the format of AMD's RGP. */
#pragma once

#include "counters/amd/pass.h"

/* Points into the file. Each row holds what was counted since the row before it. */
struct amd_trace {
	uint32_t row_count, entry_count;
	const uint8_t *body, *records;
	uint32_t record_size;
};

/*
 * Checks that the trace is whole, runs forward in time, and holds just these entries. Returns 0,
 * -EBADMSG, or -ENODATA if it has too few rows to span any time.
 */
int amd_trace_open(struct amd_trace *ret, const void *file, size_t size,
		   const VkGpaPerfCounterAMD *entries, uint32_t entry_count);

/* When the row was written, in timestamp ticks. */
uint64_t amd_trace_ticks(const struct amd_trace *trace, uint32_t row);

/*
 * Adds up the rows from `first` to before `end`, for each entry. One that reached its ceiling in
 * any of them gets AMD_NO_COUNT, and then the result is false.
 */
bool amd_trace_count(const struct amd_trace *trace, uint32_t first, uint32_t end, uint64_t *counts);
