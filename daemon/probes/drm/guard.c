/* SPDX-License-Identifier: MIT */
#include "daemon/probes/drm/guard.h"
#include "daemon/probes/sysfs.h"

static bool amd_is_idle(void *data)
{
	const struct card_guard *guard = data;

	/* Without a reading, work cannot be told from idleness, and sleep matters more. */
	return sysfs_read_number(guard->card->device, "gpu_busy_percent") <= 0;
}

static int64_t intel_read(const struct card *card, const char *xe_path, const char *i915_path)
{
	return streq(card->driver, "xe") ? sysfs_read_number(card->device, xe_path)
					 : sysfs_read_number(card->path, i915_path);
}

/* The clock is 0 in the idle state, but also between the frames of a light load. */
static bool intel_is_idle(void *data)
{
	struct card_guard *guard = data;
	int64_t idle_ms = intel_read(guard->card, "tile0/gt0/gtidle/idle_residency_ms",
				     "gt/gt0/rc6_residency_ms");
	uint64_t now = now_ns(), gain_ns = (idle_ms - guard->idle_ms) * NS_PER_MS;
	uint64_t elapsed_ns = now - guard->idle_read_ns;

	guard->idle_ms = idle_ms;
	guard->idle_read_ns = now;
	if (idle_ms >= 0 && gain_ns > 0)
		return gain_ns > elapsed_ns / 100 * 98;
	return intel_read(guard->card, "tile0/gt0/freq0/act_freq", "gt_act_freq_mhz") == 0;
}

void card_guard_init(struct card_guard *guard, const struct card *card)
{
	*guard = (struct card_guard){ .power = { .device = card->device, .data = guard },
				      .card = card };
	if (streq(card->driver, "amdgpu"))
		guard->power.is_idle = amd_is_idle;
	else if (card->family == FAMILY_INTEL)
		guard->power.is_idle = intel_is_idle;
}
