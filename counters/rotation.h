/* SPDX-License-Identifier: MIT */
/* Which pass to measure next, when one pass cannot hold every counter. */
#pragma once

#include <stdint.h>

/*
 * The pass for a turn, such as a frame's index. Each pass gets its weight's share of any run of
 * turns, and of every second, third or Nth turn, so a periodic workload does not bias estimates.
 * `count` is at least 1. The weights add up to 1.
 */
uint32_t rotation_pick(uint64_t turn, const float *weights, uint32_t count);
