/* SPDX-License-Identifier: MIT */
/* From a GPU's timestamps, which wrap, to nanoseconds on the CPU's clock. Pure. */
#pragma once

#include <stdbool.h>

#include "protocol/records.h"

/* One moment on both clocks. Its ticks are unwrapped: they use all 64 bits. */
struct gpu_clock {
	double ns_per_tick;
	uint64_t ticks;
	uint64_t ns; /* 0 until it is first set */
};

/* How long after one timestamp another was written, across a wrap too. */
uint64_t ticks_between(uint64_t begin, uint64_t end, uint32_t valid_bits);

/* Of all the moments that a timestamp can stand for, the one nearest to `near_ns`. */
uint64_t gpu_clock_unwrap(const struct gpu_clock *clock, uint64_t timestamp, uint32_t valid_bits,
			  uint64_t near_ns);

void gpu_clock_set(struct gpu_clock *clock, uint64_t timestamp, uint32_t valid_bits, uint64_t ns);
uint64_t gpu_clock_to_ns(const struct gpu_clock *clock, uint64_t ticks);

/* Sorts intervals and joins those that touch. Returns how many are left. */
uint32_t intervals_unite(struct interval *intervals, uint32_t count);
