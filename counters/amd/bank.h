/* SPDX-License-Identifier: MIT */
/* A chip's counters as gpucd offers them, and the event behind each. */
#pragma once

#include "counters/amd/chip.h"

#define AMD_RAW_PREFIX "amd.raw."
#define AMD_RAW_COUNTERS_MAX 4096

/* Shorter device-wide periods are streamed. */
#define AMD_SPLIT_PERIOD_MIN_NS UINT64_C(1000000)

/* How a counter is read. It lies within the chip's limits. */
struct amd_event {
	const VkGpaPerfBlockPropertiesAMD *block; /* NULL for a derived counter */
	uint32_t id;
	uint32_t instance, instance_count;
	uint32_t scale; /* of the sum over those instances; 0 takes the busiest instead */
	enum gpuc_unit unit;
};

struct amd_bank {
	struct amd_chip chip;
	struct offer *offer;
	struct amd_event *events; /* one for each counter of the offer */
	enum gpuc_scope scope;
	uint32_t listed_count;
};

/*
 * Fills an empty offer with counters for frames, or for the device. The bank must not move. Returns
 * 0 or a negative errno; release it either way.
 */
int amd_bank_open(struct amd_bank *bank, const struct amd_chip *chip, enum gpuc_scope scope,
		  struct offer *offer);
void amd_bank_release(struct amd_bank *bank);

/* Appends amd.raw.BLOCK.INSTANCE.ID and returns its position, or a negative errno and a line. */
int amd_bank_resolve(struct amd_bank *bank, const char *name, char why[TEXT_SIZE]);
