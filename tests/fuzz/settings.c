/* SPDX-License-Identifier: MIT */
#include "daemon/settings.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct settings settings;
	char error[256] = "";

	if (settings_load(fuzz_file(data, size), &settings, error, sizeof(error)) < 0)
		assert(*error);
	else
		assert(settings.sensor_period_ms >= 1 && settings.sensor_period_ms <= 1000);
	return 0;
}
