/* SPDX-License-Identifier: MIT */
/* AMD's named and derived counters. */
#pragma once

#include "counters/amd/chip.h"

#define AMD_NO_EVENT (-1)

struct amd_named {
	const char *name; /* without "amd." */
	/* SQ_WGP stands for SQ on a chip that has none. */
	VkGpaPerfBlockAMD block;
	int16_t events[AMD_UNKNOWN_GENERATION];
	enum gpuc_unit unit;
	uint32_t scale; /* of the sum over instances; 0 takes the busiest instance instead */
	const char *description;
};

/* Offered where all its operands are. Of two rows with one name, the first such counts. */
struct amd_derived {
	const char *name;
	enum gpuc_unit unit;
	enum gpuc_combine combine;
	const char *formula; /* `cus` is the number of active compute units */
	const char *description;
};

/* Each ends with a row that has no name. */
extern const struct amd_named amd_named_counters[];
extern const struct amd_derived amd_derived_counters[];
