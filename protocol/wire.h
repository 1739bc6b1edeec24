/* SPDX-License-Identifier: MIT */
/*
 * Moves fields to or from the wire, so that one function describes a message in both directions.
 * Every field is padded to 8 bytes. The first error sticks, and later calls do nothing.
 */
#pragma once

#include <stdbool.h>

#include "protocol/buffer.h"
#include "protocol/util.h"

struct wire {
	struct buffer *output; /* NULL when reading */
	const uint8_t *input, *input_end;
	int error;
};

/* For what a reader demands of the fields that it has read so far. */
static inline bool wire_is_checking(const struct wire *wire)
{
	return !wire->output && !wire->error;
}

void wire_require(struct wire *wire, bool condition);

void wire_u64(struct wire *wire, uint64_t *number);
void wire_u32_pair(struct wire *wire, uint32_t *first, uint32_t *second);
void wire_u32(struct wire *wire, uint32_t *number);
void wire_text(struct wire *wire, const char **text, size_t size_max);

/* These two read by pointing into the input. */
const void *wire_bytes(struct wire *wire, const void *bytes, size_t size);
const void *wire_items(struct wire *wire, const void *items, size_t item_size, uint32_t *count,
		       size_t count_max);

#define wire_record(wire, record) ((record) = wire_bytes(wire, record, sizeof(*(record))))
#define wire_array(wire, items, count, count_max)                                                  \
	((items) = wire_items(wire, items, sizeof(*(items)), &(count), count_max))
