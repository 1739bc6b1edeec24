/* SPDX-License-Identifier: MIT */
#include "daemon/probes/power.h"
#include "daemon/probes/file.h"
#include "daemon/probes/sysfs.h"

#define SETTLE_NS (100 * NS_PER_MS) /* firmware reports its own waking as load */
#define LOOK_NS (200 * NS_PER_MS)
#define LOOK_RARELY_NS (5 * NS_PER_S)
#define IDLE_NS (2 * NS_PER_S)
#define REST_MARGIN_NS (1500 * NS_PER_MS) /* the kernel rounds long delays up to a second */
#define LONGEST_DELAY_MS 60000
#define RESTS_A_CYCLE 5

static bool reads_as(const char *directory, const char *path, const char *expected)
{
	char text[16];

	return sysfs_read_below(directory, path, text, sizeof(text)) > 0 && streq(text, expected);
}

static bool drives_a_display(const char *device)
{
	autoglob glob_t connectors = sysfs_glob(device, "{drm/card*,..}/card*-*");

	for (size_t i = 0; i < connectors.gl_pathc; i++) {
		if (reads_as(connectors.gl_pathv[i], "enabled", "enabled") &&
		    !reads_as(connectors.gl_pathv[i], "dpms", "Off"))
			return true;
	}
	return false;
}

/* How long the GPU must be left alone to fall asleep, or 0 if it would not. */
static uint64_t rest_needed(const char *device)
{
	int64_t delay_ms = sysfs_read_number(device, "power/autosuspend_delay_ms");

	if (delay_ms < 0 || delay_ms > LONGEST_DELAY_MS ||
	    reads_as(device, "power/control", "on") || drives_a_display(device))
		return 0;
	return delay_ms * NS_PER_MS + REST_MARGIN_NS;
}

static void forget_idleness(struct power_guard *guard)
{
	guard->idle_since_ns = 0;
	guard->has_rested = false;
	guard->rest = (struct interval){ 0 };
}

/*
 * The first rest follows this read. If the GPU stays awake through it, something else holds it, or
 * another probe was reading: later rests are rarer, and on a grid so that all probes take them
 * together.
 */
static void plan_rest(struct power_guard *guard, uint64_t length, uint64_t now)
{
	uint64_t begin = guard->has_rested ? tick_after(now, RESTS_A_CYCLE * length) : now + 1;

	guard->rest = (struct interval){ begin, begin + length };
	guard->has_rested = true;
}

static void look(struct power_guard *guard, uint64_t now)
{
	uint64_t length = rest_needed(guard->device);

	guard->next_look_ns = now + (length ? LOOK_NS : LOOK_RARELY_NS);
	if (!length || !guard->is_idle(guard->data))
		forget_idleness(guard);
	else if (!guard->idle_since_ns)
		guard->idle_since_ns = now;
	else if (now - guard->idle_since_ns >= IDLE_NS && now >= guard->rest.end_ns)
		plan_rest(guard, length, now);
}

static bool is_resting(struct power_guard *guard, uint64_t now)
{
	if (now < guard->rest.begin_ns || now >= guard->rest.end_ns)
		return false;
	/* Where the kernel shows it, this tells of new work without touching the GPU. */
	if (sysfs_read_number(guard->device, "power/runtime_usage") <= 0)
		return true;
	forget_idleness(guard);
	return false;
}

static bool is_asleep(struct power_guard *guard)
{
	if (!guard->status) {
		autofree char *path = format_text("%s/" RUNTIME_STATUS, guard->device);

		guard->status = file_new(path);
	}
	file_read(guard->status, ++guard->checks);
	return runtime_status_is_asleep(guard->status->bytes);
}

void power_guard_release(struct power_guard *guard)
{
	if (guard->status)
		file_free(guard->status);
}

enum gpuc_status power_guard_check(struct power_guard *guard, uint64_t now)
{
	if (is_asleep(guard)) {
		guard->was_asleep = true;
		forget_idleness(guard);
		return GPUC_STATUS_ASLEEP;
	}
	if (!guard->is_idle)
		return GPUC_STATUS_OK;
	if (guard->was_asleep)
		guard->settled_ns = now + SETTLE_NS;
	guard->was_asleep = false;
	if (now < guard->settled_ns || is_resting(guard, now))
		return GPUC_STATUS_NOT_SCHEDULED;
	if (now >= guard->next_look_ns)
		look(guard, now);
	return GPUC_STATUS_OK;
}
