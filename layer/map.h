/* SPDX-License-Identifier: MIT */
/* From Vulkan handles to the layer's objects. A lookup takes no lock unless it meets a change. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

/* Zero is empty. */
struct map {
	struct map_table *_Atomic table;
	atomic_uint version; /* odd during a change */
	size_t count;
	pthread_mutex_t lock;
};

void *map_get(struct map *map, uint64_t key);

/* The key must not be 0 or in the map. Returns 0 or -ENOMEM. */
int map_add(struct map *map, uint64_t key, void *value);

/* Returns the value, or NULL if there was none. */
void *map_remove(struct map *map, uint64_t key);

/* Calls `release`, unless it is NULL, on each value that is left. */
void map_release(struct map *map, void (*release)(void *value));
