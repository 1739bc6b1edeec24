/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "protocol/text.h"
#include "protocol/wire.h"

void wire_require(struct wire *wire, bool condition)
{
	if (!condition && wire_is_checking(wire))
		wire->error = -EBADMSG;
}

static void require_within(struct wire *wire, size_t size, size_t size_max)
{
	if (size > size_max && !wire->error)
		wire->error = -EMSGSIZE;
}

const void *wire_bytes(struct wire *wire, const void *bytes, size_t size)
{
	size_t padded = (size + 7) & ~(size_t)7;

	if (wire->error || size == 0)
		return NULL;

	if (wire->output) {
		uint8_t *to = buffer_extend(wire->output, padded);

		if (!to) {
			wire->error = -ENOMEM;
			return NULL;
		}
		memset(to + padded - 8, 0, 8);
		return memcpy(to, bytes, size);
	}

	if (padded > (size_t)(wire->input_end - wire->input)) {
		wire->error = -EBADMSG;
		return NULL;
	}
	wire->input += padded;
	return wire->input - padded;
}

static inline void wire_word(struct wire *wire, void *word)
{
	const void *moved = wire_bytes(wire, word, 8);

	if (moved && !wire->output)
		memcpy(word, moved, 8);
}

void wire_u64(struct wire *wire, uint64_t *number)
{
	wire_word(wire, number);
}

void wire_u32_pair(struct wire *wire, uint32_t *first, uint32_t *second)
{
	uint32_t pair[] = { *first, *second };

	wire_word(wire, pair);
	*first = pair[0];
	*second = pair[1];
}

void wire_u32(struct wire *wire, uint32_t *number)
{
	uint32_t padding = 0;

	wire_u32_pair(wire, number, &padding);
}

const void *wire_items(struct wire *wire, const void *items, size_t item_size, uint32_t *count,
		       size_t count_max)
{
	wire_u32(wire, count);
	require_within(wire, *count, count_max);
	return wire_bytes(wire, items, *count * item_size);
}

void wire_text(struct wire *wire, const char **text, size_t size_max)
{
	const char *written = *text ? *text : "";
	uint32_t size = wire->output ? (uint32_t)strnlen(written, size_max) + 1 : 0;
	const char *moved = wire_items(wire, written, 1, &size, size_max);

	if (wire_is_checking(wire)) {
		wire_require(wire, moved && moved[size - 1] == '\0' && text_is_clean(moved));
		*text = moved;
	}
}
