/* SPDX-License-Identifier: MIT */
/* Preloaded into the daemon: once the file "slept" exists, the machine has slept for an hour. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time)
{
	int r = (int)syscall(SYS_clock_gettime, clock, time);

	if (r == 0 && clock == CLOCK_BOOTTIME && access("slept", F_OK) == 0)
		time->tv_sec += 3600;
	return r;
}
