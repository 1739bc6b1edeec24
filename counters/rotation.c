/* SPDX-License-Identifier: MIT */
#include "counters/rotation.h"

/*
 * 2^64 divided by the golden ratio. No number is further from every fraction, so its multiples
 * fall evenly around a circle at any stride. Round robin would lock onto a period, and random
 * choice converges only with the square root of the turns.
 */
#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

uint32_t rotation_pick(uint64_t turn, const float *weights, uint32_t count)
{
	double point = (double)(turn * GOLDEN_STEP >> 32) / 0x1p32;
	uint32_t pass = 0;

	while (pass + 1 < count && point >= weights[pass])
		point -= weights[pass++];
	return pass;
}
