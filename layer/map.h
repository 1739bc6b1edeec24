/* SPDX-License-Identifier: MIT */
/* From Vulkan handles to the layer's objects. A lookup takes no lock unless it meets a change. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct map_slot {
	_Atomic uint64_t key;
	void *_Atomic value;
};

/* Open addressing, at most half full. */
struct map_table {
	struct map_table *outgrown; /* kept, since a reader may still be in it */
	size_t mask;
	struct map_slot slots[];
};

/* Zero is empty. */
struct map {
	struct map_table *_Atomic table;
	atomic_uint version; /* odd during a change */
	size_t count;
	pthread_mutex_t lock;
};

static inline size_t map_home_of(const struct map_table *table, uint64_t key)
{
	return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & table->mask;
}

/* The slot that holds the key, or else the empty one where it belongs. */
static inline struct map_slot *map_probe(struct map_table *table, uint64_t key)
{
	for (size_t i = map_home_of(table, key);; i = (i + 1) & table->mask) {
		uint64_t found = table->slots[i].key;

		if (found == key || found == 0)
			return &table->slots[i];
	}
}

static inline void *map_look_up(struct map *map, uint64_t key)
{
	struct map_table *table = map->table;

	return table ? map_probe(table, key)->value : NULL;
}

void *map_get_locked(struct map *map, uint64_t key);

/* Inline, since it is most of what a hook costs while nobody listens. */
static inline void *map_get(struct map *map, uint64_t key)
{
	unsigned version = map->version;
	void *value = map_look_up(map, key);

	return version % 2 == 0 && map->version == version ? value : map_get_locked(map, key);
}

/* The key must not be 0 or in the map. Returns 0 or -ENOMEM. */
int map_add(struct map *map, uint64_t key, void *value);

/* Returns the value, or NULL if there was none. */
void *map_remove(struct map *map, uint64_t key);

/* Calls `release`, unless it is NULL, on each value that is left. */
void map_release(struct map *map, void (*release)(void *value));
