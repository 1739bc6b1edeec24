/* SPDX-License-Identifier: MIT */
#include "layer/arena.h"
#include "protocol/util.h"

#define SMALLEST_CHUNK 2048

struct arena_chunk {
	struct arena_chunk *older;
	size_t size;
	max_align_t bytes[];
};

void *arena_take(struct arena *arena, size_t size)
{
	struct arena_chunk *chunk = arena->chunk;

	size += -size % _Alignof(max_align_t);
	if (!chunk || size > chunk->size - arena->used) {
		size_t chunk_size = MAX(2 * size, chunk ? 2 * chunk->size : SMALLEST_CHUNK);

		chunk = malloc(sizeof(*chunk) + chunk_size);
		if (!chunk)
			return NULL;
		chunk->older = arena->chunk;
		chunk->size = chunk_size;
		*arena = (struct arena){ chunk, 0 };
	}
	arena->used += size;
	return (char *)chunk->bytes + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_take(arena, size);

	return copy && size ? memcpy(copy, bytes, size) : copy;
}

void *arena_prepend(struct arena *arena, const void *item, const void *items, size_t count,
		    size_t item_size)
{
	char *copy = arena_take(arena, (count + 1) * item_size);

	if (!copy)
		return NULL;
	if (count)
		memcpy(copy + item_size, items, count * item_size);
	return memcpy(copy, item, item_size);
}

void arena_reset(struct arena *arena)
{
	while (arena->chunk && arena->chunk->older) {
		struct arena_chunk *older = arena->chunk->older;

		arena->chunk->older = older->older;
		free(older);
	}
	arena->used = 0;
}

void arena_release(struct arena *arena)
{
	arena_reset(arena);
	free(arena->chunk);
	arena->chunk = NULL;
}
