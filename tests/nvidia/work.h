/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

/* The stand-in GPU reads this much memory, evenly over this time. */
struct work {
	uint64_t begin_ns, end_ns;
	double bytes;
};
