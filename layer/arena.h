/* SPDX-License-Identifier: MIT */
/* Memory for the edited copies of one call's arguments. Zero is empty. */
#pragma once

#include <stddef.h>

struct arena {
	struct arena_chunk *chunk;
	size_t used;
};

/* Both return NULL when out of memory. What they return never moves. */
void *arena_take(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);

/* A copy of an array, with one more item in front. */
void *arena_prepend(struct arena *arena, const void *item, const void *items, size_t count,
		    size_t item_size);

/* Takes everything back, and keeps enough memory for the same use again. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);
