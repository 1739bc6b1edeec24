/* SPDX-License-Identifier: MIT */
/* What the benchmark programs share. */
#pragma once

#include <err.h>
#include <stdio.h>

#include "protocol/util.h"

/* Of all the process's threads, in nanoseconds. */
static inline uint64_t cpu_time_of(pid_t pid)
{
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) != 0)
		errx(EXIT_FAILURE, "no process %d", pid);
	return clock_ns(clock);
}

static inline int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Sorts the numbers. */
static inline double percentile(double *numbers, size_t count, double share)
{
	qsort(numbers, count, sizeof(*numbers), compare_doubles);
	return numbers[(size_t)(share * (double)(count - 1))];
}
