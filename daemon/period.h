/* SPDX-License-Identifier: MIT */
/* Periods. Every tick is a multiple of its period on the one clock, so clients share readings. */
#pragma once

#include "protocol/message.h"
#include "protocol/util.h"

#define PERIOD_MIN_NS (100 * NS_PER_US)
#define PERIOD_MAX_NS (86400 * NS_PER_S)

static inline uint64_t period_round_up(uint64_t time_ns, uint64_t period_ns)
{
	return (time_ns + period_ns - 1) / period_ns * period_ns;
}

static inline uint64_t period_round_down(uint64_t time_ns, uint64_t period_ns)
{
	return time_ns - time_ns % period_ns;
}

static inline uint64_t period_shortest(const struct counter_info *counter)
{
	return MAX(counter->shortest_period_ns, PERIOD_MIN_NS);
}
