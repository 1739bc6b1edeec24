/* SPDX-License-Identifier: MIT */
/* Clocks, load and throttling of i915 and xe. Each has a folder for each GT; the first renders. */
#include "daemon/probes/drm/sensors.h"
#include "daemon/probes/sysfs.h"

static const struct row {
	const char *i915_file, *xe_file, *name, *description;
	const struct format *format;
	enum common quantity;
} rows[] = {
	{ "rps_act_freq_mhz", "freq0/act_freq", "clock", "Actual clock", &format_megahertz,
	  GPU_CLOCK },
	{ "rps_cur_freq_mhz", "freq0/cur_freq", "clock_requested", "Requested clock",
	  &format_megahertz, GPU_CLOCK_REQUESTED },
	{ "rps_max_freq_mhz", "freq0/max_freq", "clock_limit", "Highest clock allowed",
	  &format_megahertz, GPU_CLOCK_LIMIT },
	{ "throttle_reason_status", "freq0/throttle/status", "throttled",
	  "1 while any limit slows it", &format_flag, GPU_THROTTLED },
	{ "rc6_residency_ms", "gtidle/idle_residency_ms", "idle_time",
	  "Time in the idle state, in all", &format_milliseconds, NOT_COMMON },
};

/* Which reasons have a file differs by chip. */
static void find_reasons(struct sensors *sensors, const char *gt, enum common quantity,
			 const char *reasons)
{
	autofree char *pattern = format_text("{throttle_,freq0/throttle/}reason_%s", reasons);
	autoglob glob_t files = sysfs_glob(gt, pattern);

	for (size_t i = 0; i < files.gl_pathc; i++)
		sensors_offer_fallback(sensors, quantity,
				       (struct input){ gt, files.gl_pathv[i] + strlen(gt) + 1,
						       &format_flag, .derivation = ANY_IS_SET });
}

/* Load is the time outside the idle state, so it reads a little above the engines' own. */
static void find_load(struct sensors *sensors, const char *gt, bool is_xe, bool renders)
{
	struct input input = {
		.directory = gt,
		.file = is_xe ? "gtidle/idle_residency_ms" : "rc6_residency_ms",
		.format = &format_milliseconds,
		.derivation = SHARE_OF_IDLE_TIME,
		.witness = is_xe ? "freq0/act_freq" : "rps_act_freq_mhz",
	};

	if (sysfs_read_number(gt, "rc6_enable") == 0)
		return;
	if (renders)
		sensors_offer(sensors, GPU_BUSY, input);
	sensors_add(sensors, input, "Share of time outside the idle state", "%s.busy",
		    strrchr(gt, '/') + 1);
}

static void find_gt(struct sensors *sensors, const char *gt, bool is_xe, bool renders)
{
	for (const struct row *row = rows; row < rows + ARRAY_LENGTH(rows); row++) {
		struct input input = { gt, is_xe ? row->xe_file : row->i915_file,
				       .format = row->format };

		if (renders && row->quantity != NOT_COMMON)
			sensors_offer(sensors, row->quantity, input);
		sensors_add(sensors, input, row->description, "%s.%s", strrchr(gt, '/') + 1,
			    row->name);
	}
	find_load(sensors, gt, is_xe, renders);
	if (renders) {
		find_reasons(sensors, gt, GPU_THROTTLED_POWER,
			     "{pl?,psys_*,vr_tdc,iccmax,pwrbrk,fastvmode}");
		find_reasons(sensors, gt, GPU_THROTTLED_THERMAL, "{*thermal*,prochot,ratl}");
	}
}

void intel_find(struct sensors *sensors, const struct card *card)
{
	autoglob glob_t xe = sysfs_glob(card->device, "tile[0-9]*/gt[0-9]*");
	autoglob glob_t i915 = sysfs_glob(card->path, "gt/gt[0-9]*");

	/* i915's first names, which are all that older kernels have. */
	sensors_offer(sensors, GPU_CLOCK,
		      (struct input){ card->path, "gt_act_freq_mhz", .format = &format_megahertz });
	sensors_offer(sensors, GPU_CLOCK_REQUESTED,
		      (struct input){ card->path, "gt_cur_freq_mhz", .format = &format_megahertz });
	sensors_offer(sensors, GPU_CLOCK_LIMIT,
		      (struct input){ card->path, "gt_max_freq_mhz", .format = &format_megahertz });

	for (size_t i = 0; i < xe.gl_pathc; i++)
		find_gt(sensors, xe.gl_pathv[i], true, i == 0);
	for (size_t i = 0; i < i915.gl_pathc; i++)
		find_gt(sensors, i915.gl_pathv[i], false, i == 0);

	if (sysfs_read_number(card->path, "power/rc6_enable") != 0)
		sensors_offer(sensors, GPU_BUSY,
			      (struct input){ card->path, "power/rc6_residency_ms",
					      &format_milliseconds, SHARE_OF_IDLE_TIME,
					      "gt_act_freq_mhz" });
}
