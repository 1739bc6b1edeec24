/* SPDX-License-Identifier: MIT */
/* When a GPU is read, on a made-up clock, and which Vulkan drivers are kept from waking one. */
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/probes/power.h"
#include "daemon/probes/sysfs.h"
#include "daemon/probes/vulkan/loader.h"
#include "tests/suite.h"

#define DELAY_MS 5000
#define DEVICE "bus/pci/devices/0000:03:00.0"

static char scratch[] = "/tmp/gpuc-power-XXXXXX";
static bool is_busy;
static uint64_t now_ms, touched_ms, longest_peace_ms;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static void remove_scratch(void)
{
	nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text)
{
	autofree char *path = format_text(DEVICE "/%s", name);

	for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}

	FILE *file = must(fopen(path, "we"));

	fputs(text, file);
	fclose(file);
}

static void make_laptop(void)
{
	ck_assert_int_eq(chdir(must(mkdtemp(scratch))), 0);
	atexit(remove_scratch);
	put("power/runtime_status", "active\n");
	put("power/control", "auto\n");
	put("power/autosuspend_delay_ms", "5000\n");
	now_ms = touched_ms = 1000000;
}

static void touch(void)
{
	longest_peace_ms = MAX(longest_peace_ms, now_ms - touched_ms);
	touched_ms = now_ms;
}

static bool is_idle(void *data)
{
	touch();
	return !is_busy;
}

static bool try_to_read(struct power_guard *guard)
{
	bool may = power_guard_check(guard, now_ms * NS_PER_MS) == GPUC_STATUS_OK;

	if (may)
		touch();
	return may;
}

/* Returns how many of so many reads, one a second, were allowed. */
static int read_for(int seconds)
{
	struct power_guard guard = { .device = DEVICE, .is_idle = is_idle };
	int reads = 0;

	for (int i = 0; i < seconds; i++, now_ms += 1000)
		reads += try_to_read(&guard);
	power_guard_release(&guard);
	return reads;
}

START_TEST(an_idle_gpu_soon_gets_a_rest_and_is_mostly_read_if_it_stays_awake)
{
	make_laptop();
	ck_assert_int_ge(read_for(11), 3);
	ck_assert_uint_gt(longest_peace_ms, DELAY_MS + 1000);
	ck_assert_int_gt(read_for(300), 225);
}
END_TEST

START_TEST(a_gpu_that_would_not_sleep_is_always_read)
{
	make_laptop();
	is_busy = true;
	ck_assert_int_eq(read_for(40), 40);

	is_busy = false;
	put("power/control", "on\n");
	ck_assert_int_eq(read_for(40), 40);

	put("power/control", "auto\n");
	put("drm/card0/card0-DP-1/enabled", "enabled\n");
	ck_assert_int_eq(read_for(40), 40);

	put("drm/card0/card0-DP-1/dpms", "Off\n");
	ck_assert_int_lt(read_for(40), 40);
}
END_TEST

START_TEST(two_probes_come_to_rest_together)
{
	make_laptop();
	for (int round = 0; round < 8; round++) {
		struct power_guard first = { .device = DEVICE, .is_idle = is_idle }, second = first;
		uint32_t periods[] = { 1 + random_below(20), 1 + random_below(40) };
		uint32_t second_starts = random_below(100);

		longest_peace_ms = 0;
		for (uint32_t tick = 0; tick < 700 && longest_peace_ms <= DELAY_MS + 1000;
		     tick++, now_ms += 100) {
			if (tick % periods[0] == 0)
				try_to_read(&first);
			if (tick >= second_starts && tick % periods[1] == 0)
				try_to_read(&second);
		}
		power_guard_release(&first);
		power_guard_release(&second);
		ck_assert_uint_gt(longest_peace_ms, DELAY_MS + 1000);
	}
}
END_TEST

START_TEST(the_first_moments_after_waking_are_not_read)
{
	struct power_guard guard = { .device = DEVICE, .is_idle = is_idle };

	make_laptop();
	put("power/runtime_status", "suspending\n");
	ck_assert_int_eq(power_guard_check(&guard, 10 * NS_PER_S), GPUC_STATUS_ASLEEP);
	put("power/runtime_status", "active\n");
	ck_assert_int_eq(power_guard_check(&guard, 11 * NS_PER_S), GPUC_STATUS_NOT_SCHEDULED);
	ck_assert_int_eq(power_guard_check(&guard, 12 * NS_PER_S), GPUC_STATUS_OK);
	power_guard_release(&guard);
}
END_TEST

START_TEST(the_vulkan_driver_of_a_sleeping_card_is_left_out)
{
	make_laptop();
	put("class", "0x030200\n");
	put("vendor", "0x10de\n");
	setenv("VK_LOADER_DRIVERS_DISABLE", "*mine*", 1);
	vulkan_prepare_loader(".");
	ck_assert_str_eq(getenv("VK_LOADER_DRIVERS_DISABLE"), "*mine*");

	put("power/runtime_status", "suspended\n");
	vulkan_prepare_loader(".");
	ck_assert_str_eq(getenv("VK_LOADER_DRIVERS_DISABLE"), "*mine*,*nvidia*,*nouveau*");
}
END_TEST

TEST_MAIN("power", an_idle_gpu_soon_gets_a_rest_and_is_mostly_read_if_it_stays_awake,
	  a_gpu_that_would_not_sleep_is_always_read, two_probes_come_to_rest_together,
	  the_first_moments_after_waking_are_not_read,
	  the_vulkan_driver_of_a_sleeping_card_is_left_out)
