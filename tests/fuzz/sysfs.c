/* SPDX-License-Identifier: MIT */
/* The input is a sensor's file, read in every format and as every version of gpu_metrics. */
#include "daemon/probes/drm/amd-metrics.h"
#include "tests/fuzz/fuzz.h"

static void check(const struct format *format, const char *bytes, size_t size)
{
	double number;

	if (format_read(format, bytes, size, &number) != GPUC_STATUS_OK)
		return;
	assert(isfinite(number) && number >= 0);
	assert(format->unit != GPUC_UNIT_PERCENTAGE || number <= 100);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct format *const formats[] = {
		&format_bytes,        &format_duty,         &format_flag,
		&format_lanes,        &format_millicelsius, &format_link_speed,
		&format_marked_level, &format_devfreq_load, &format_v3d_runtime,
	};
	static const unsigned versions[] = { METRICS_VERSION(1, 3), METRICS_VERSION(1, 5),
					     METRICS_VERSION(2, 4), METRICS_VERSION(3, 0) };
	autofree char *text = fuzz_text(data, size);
	struct metric metric;

	for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
		check(formats[i], text, strlen(text));
	for (size_t i = 0; i < ARRAY_LENGTH(versions); i++) {
		for (size_t cursor = 0; metrics_next(versions[i], size % 8, &cursor, &metric);)
			check(&metric.format, (const char *)data, size);
	}
	return 0;
}
