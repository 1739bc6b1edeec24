/* SPDX-License-Identifier: MIT */
/* What the driver does not say about Mali's shader-core counters. */
#pragma once

#include <gpuc.h>

enum arm_generation {
	ARM_G710,
	ARM_G715,
	ARM_G720,
	ARM_G725, /* and all later ones */
};

/* Users see a title as a name: "Fragment warps" is mali.fragment_warps. */
struct arm_known {
	uint32_t id;
	const char *title;
	enum gpuc_unit unit;
	uint32_t scale;
};

struct arm_derived {
	const char *title;
	enum gpuc_unit unit;
	enum arm_generation since;
	const char *formula;
};

extern const struct arm_known arm_known[];
extern const struct arm_derived arm_derived[];
extern const size_t arm_known_count, arm_derived_count;
