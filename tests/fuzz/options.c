/* SPDX-License-Identifier: MIT */
/* The values that gpuc's options take. */
#include "cli/base/command.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *text = fuzz_text(data, size);
	uint64_t number = 0;
	uint32_t pid = 0;

	if (!parse_duration(text, &number))
		assert(number > 0 && number <= INT64_MAX);
	if (!parse_count(text, &number))
		assert(number > 0 && number <= INT64_MAX);
	if (!parse_pid(text, &pid))
		assert(pid > 0 && pid <= INT32_MAX);
	return 0;
}
