/* SPDX-License-Identifier: MIT */
/* Searching sysfs again and again leaves nothing behind. */
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/probes/drm/card.h"
#include "daemon/probes/sysfs.h"
#include "tests/suite.h"

#define RESCANS 2000

static const char *const folders[] = { "sys", "sys/class", "sys/class/drm", "sys/class/drm/card0",
				       "sys/class/drm/card0/device" };
static const char uevent[] = "sys/class/drm/card0/device/uevent";
static char root[] = "/tmp/gpuc-rescans-XXXXXX";
static unsigned found;

const char *test_sysroot(void) __asm__("__wrap_probe_sysroot");

const char *test_sysroot(void)
{
	return root;
}

static void remove_root(void)
{
	unlink(uevent);
	for (size_t i = ARRAY_LENGTH(folders); i-- > 0;)
		rmdir(folders[i]);
	rmdir(root);
}

static void make_root(void)
{
	ck_assert_int_eq(chdir(must(mkdtemp(root))), 0);
	atexit(remove_root);
	for (size_t i = 0; i < ARRAY_LENGTH(folders); i++)
		ck_assert_int_eq(mkdir(folders[i], 0700), 0);

	autoclose int file = creat(uevent, 0600);

	dprintf(file, "DRIVER=amdgpu\nPCI_ID=1002:7480\nPCI_SLOT_NAME=0000:03:00.0\n");
}

static void announce(struct card *card)
{
	found++;
	free(card_name(card));
	card_free(card);
}

/* Only a change to the folder brings on a full search. */
static void rescan(long round)
{
	utimensat(AT_FDCWD, "sys/class/drm", (struct timespec[]){ { 0 }, { 0, round } }, 0);
	cards_discover(announce);
}

static size_t count_descriptors(void)
{
	autoglob glob_t all = sysfs_glob("/proc/self/fd", "*");

	return all.gl_pathc;
}

START_TEST(rescans_leave_no_descriptor_or_memory_behind)
{
	make_root();
	rescan(0);

	size_t descriptors = count_descriptors(), memory = mallinfo2().uordblks;

	for (long round = 1; round <= RESCANS; round++)
		rescan(round);
	/* The allocator's caches count as in use, but are less than a small block a round. */
	ck_assert_uint_lt(mallinfo2().uordblks, memory + 16 * RESCANS);
	ck_assert_uint_eq(count_descriptors(), descriptors);
	ck_assert_uint_eq(found, RESCANS + 1);
}
END_TEST

TEST_MAIN("rescans", rescans_leave_no_descriptor_or_memory_behind)
