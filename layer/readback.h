/* SPDX-License-Identifier: MIT */
/*
 * Mapped memory that a queue copies query results to. After a fixed part comes a ring, whose pieces
 * are given back in the order they were taken.
 */
#pragma once

#include "layer/device.h"

#define READBACK_FIXED_SIZE (64U << 10)
#define READBACK_RING_SIZE (2U << 20)

/* Zero is not open yet. */
struct readback {
	VkBuffer buffer;
	VkDeviceMemory memory;
	const uint8_t *bytes;
	uint64_t taken, returned; /* counts of bytes since the ring was last empty */
};

/* Does nothing if it is open already. */
bool readback_open(struct readback *readback, struct device *device);
void readback_close(struct readback *readback, struct device *device);

/* Returns the piece's offset, or 0 if there is no room. */
uint32_t readback_take(struct readback *readback, size_t size);

/* Gives back all that was taken up to the moment when `taken` had this value. */
void readback_return(struct readback *readback, uint64_t taken);

static inline bool readback_is_half_full(const struct readback *readback)
{
	return readback->taken - readback->returned > READBACK_RING_SIZE / 2;
}

static inline const uint64_t *readback_at(const struct readback *readback, uint32_t offset)
{
	return (const uint64_t *)(readback->bytes + offset);
}
