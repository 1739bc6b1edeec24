/* SPDX-License-Identifier: MIT */
/* How a file's bytes become a number in a base unit. No I/O. */
#pragma once

#include "protocol/value.h"

struct format {
	enum gpuc_unit unit;
	double times, per; /* each 1 if left out; a division keeps 41045000 / 1e6 at 41.045 */
	bool is_celsius;
	bool zero_is_none;

	/* Finds the raw number. The bytes end in a NUL, beyond `size`. NULL reads one integer. */
	enum gpuc_status (*parse)(const struct format *format, const char *bytes, size_t size,
				  double *ret);
	const void *detail; /* for `parse`, as is the next */
	unsigned options;
};

/* Sentinels are `unsupported`; garbled text and impossible numbers are `failed`. */
enum gpuc_status format_read(const struct format *format, const char *bytes, size_t size,
			     double *ret);

/* Applies the format's scale to a raw number, and checks that a GPU could give the result. */
enum gpuc_status format_convert(const struct format *format, double raw, double *ret);

extern const struct format format_count, format_flag, format_percent, format_duty, format_bytes,
	format_hertz, format_megahertz, format_millicelsius, format_microwatts, format_power_limit,
	format_microjoules, format_millivolts, format_milliamps, format_milliseconds, format_rpm,
	format_lanes;

extern const struct format format_link_speed;   /* "16.0 GT/s PCIe" */
extern const struct format format_marked_level; /* lines like "1: 800Mhz *" */
extern const struct format format_devfreq_load; /* "45@800000000Hz" */
extern const struct format format_v3d_runtime;  /* the render queue's line of gpu_stats */
