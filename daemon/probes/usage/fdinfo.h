/* SPDX-License-Identifier: MIT */
/* A DRM client's fdinfo, as the kernel's Documentation/gpu/drm-usage-stats.rst has it. No I/O. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FDINFO_SIZE_MAX 16384
#define FDINFO_ENGINES_MAX 16
#define FDINFO_REGIONS_MAX 12
#define FDINFO_NAME_SIZE 24

enum engine_key {
	ENGINE_TIME,
	ENGINE_CYCLES,
	ENGINE_TOTAL_CYCLES,
	ENGINE_CAPACITY,
	ENGINE_MAX_CLOCK,
	ENGINE_CLOCK,
	ENGINE_KEY_COUNT,
};

enum region_key {
	REGION_TOTAL,
	REGION_SHARED,
	REGION_ACTIVE,
	REGION_RESIDENT,
	REGION_PURGEABLE,
	REGION_KEY_COUNT,
};

/* An engine or a region of memory. Numbers are in nanoseconds, cycles, hertz or bytes. */
struct fdinfo_part {
	char name[FDINFO_NAME_SIZE];
	uint8_t present, garbled; /* a bit for each key */
	uint64_t numbers[ENGINE_KEY_COUNT];
};

struct fdinfo {
	char driver[32], pci_address[32];
	uint64_t client;
	struct fdinfo_part engines[FDINFO_ENGINES_MAX], regions[FDINFO_REGIONS_MAX];
	unsigned engine_count, region_count;
};

static inline bool fdinfo_has(const struct fdinfo_part *part, unsigned key)
{
	return part->present & 1U << key;
}

/* Returns whether the text describes a DRM client. It is cut up in place. */
bool fdinfo_parse(char *text, struct fdinfo *ret);
