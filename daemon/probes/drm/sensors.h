/* SPDX-License-Identifier: MIT */
/* One card's sensors in sysfs, and the lane that reads them. */
#pragma once

#include "daemon/probes/drm/card.h"
#include "daemon/probes/drm/format.h"

#define SHORTEST_PERIOD_NS NS_PER_MS
#define SHORTEST_RATE_PERIOD_NS (100 * NS_PER_MS) /* idle time comes in whole milliseconds */

/* The quantities that have the same name on every vendor, in the order that they are listed. */
enum common {
	GPU_BUSY,
	GPU_CLOCK,
	GPU_POWER,
	GPU_TEMPERATURE,
	MEMORY_USED,
	MEMORY_TOTAL,
	MEMORY_CLOCK,
	MEMORY_BUSY,
	MEMORY_TEMPERATURE,
	GPU_THROTTLED,
	GPU_THROTTLED_POWER,
	GPU_THROTTLED_THERMAL,
	GPU_CLOCK_REQUESTED,
	GPU_CLOCK_LIMIT,
	GPU_POWER_LIMIT,
	GPU_ENERGY,
	GPU_TEMPERATURE_HOTSPOT,
	GPU_VOLTAGE,
	VIDEO_BUSY,
	FAN_SPEED,
	FAN_DUTY,
	PCIE_SPEED,
	PCIE_LANES,
	PCIE_REPLAYS,
	COMMON_COUNT,
	NOT_COMMON = COMMON_COUNT,
};

/* What is made of a file's number. */
enum derivation {
	AS_READ,
	ANY_IS_SET, /* among the flags of all the quantity's inputs */

	/* These take it as a running total. */
	ENERGY_GAINED,
	POWER_FROM_ENERGY,
	SHARE_OF_BUSY_TIME,
	SHARE_OF_IDLE_TIME,
	HAS_GROWN,
};

struct input {
	const char *directory, *file;
	const struct format *format; /* copied */
	enum derivation derivation;
	/* In the same folder, to check a rate against: the critical power, or the actual clock. */
	const char *witness;
};

struct sensors;

struct sensors *sensors_new(struct card *card);

/* Each of these three does nothing if the input's file is missing. */

/* The first input offered for a common quantity is the one read. */
void sensors_offer(struct sensors *sensors, enum common quantity, struct input input);

/* The same quantity from another source, for when the earlier ones give no number. */
void sensors_offer_fallback(struct sensors *sensors, enum common quantity, struct input input);

/* A quantity of the vendor's own. Its name gets the vendor's prefix, and is made tidy. */
void sensors_add(struct sensors *sensors, struct input input, const char *description,
		 const char *name_format, ...) __attribute__((format(printf, 4, 5)));

bool sensors_have(const struct sensors *sensors, enum common quantity);
struct counter_info common_counter(enum common quantity);

/* Adds the lane and its counters. The lane then owns the sensors, and they the card. */
void sensors_announce(struct sensors *sensors, struct feed *feed);

/* Each offers what it finds of its kind. */
void hwmon_find(struct sensors *sensors, const struct card *card);
void amd_find(struct sensors *sensors, const struct card *card);
void intel_find(struct sensors *sensors, const struct card *card);
void soc_find(struct sensors *sensors, const struct card *card);
