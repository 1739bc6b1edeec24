/* SPDX-License-Identifier: MIT */
#include "counters/amd/trace.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const VkGpaPerfCounterAMD entries[] = { { VK_GPA_PERF_BLOCK_GL2C_AMD, 5, 99 },
						       { VK_GPA_PERF_BLOCK_SQ_AMD, 1, 4 } };
	uint64_t counts[ARRAY_LENGTH(entries)];
	struct amd_trace trace;

	if (amd_trace_open(&trace, data, size, entries, ARRAY_LENGTH(entries)) < 0)
		return 0;
	assert(amd_trace_ticks(&trace, 0) < amd_trace_ticks(&trace, trace.row_count - 1));
	amd_trace_count(&trace, 0, trace.row_count, counts);
	return 0;
}
