/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdlib.h>

#include "layer/map.h"

#define SMALLEST_TABLE 16

void *map_get_locked(struct map *map, uint64_t key)
{
	pthread_mutex_lock(&map->lock);

	void *value = map_look_up(map, key);

	pthread_mutex_unlock(&map->lock);
	return value;
}

static void fill(struct map_slot *slot, uint64_t key, void *value)
{
	slot->value = value;
	slot->key = key;
}

static int make_room(struct map *map)
{
	struct map_table *old = map->table;
	size_t old_size = old ? old->mask + 1 : 0;

	if (map->count < old_size / 2)
		return 0;

	size_t size = old ? 2 * old_size : SMALLEST_TABLE;
	struct map_table *table = calloc(1, sizeof(*table) + size * sizeof(*table->slots));

	if (!table)
		return -ENOMEM;
	table->outgrown = old;
	table->mask = size - 1;
	for (size_t i = 0; i < old_size; i++)
		if (old->slots[i].key)
			fill(map_probe(table, old->slots[i].key), old->slots[i].key,
			     old->slots[i].value);
	map->table = table;
	return 0;
}

static void begin_change(struct map *map)
{
	pthread_mutex_lock(&map->lock);
	map->version++;
}

static void end_change(struct map *map)
{
	map->version++;
	pthread_mutex_unlock(&map->lock);
}

int map_add(struct map *map, uint64_t key, void *value)
{
	begin_change(map);

	int r = make_room(map);

	if (r == 0) {
		fill(map_probe(map->table, key), key, value);
		map->count++;
	}
	end_change(map);
	return r;
}

/* Moves later keys back into the hole, so that no tombstones pile up. */
static void vacate(struct map_table *table, size_t hole)
{
	for (size_t i = (hole + 1) & table->mask; table->slots[i].key; i = (i + 1) & table->mask) {
		size_t from_home = (i - map_home_of(table, table->slots[i].key)) & table->mask;

		if (from_home >= ((i - hole) & table->mask)) {
			fill(&table->slots[hole], table->slots[i].key, table->slots[i].value);
			hole = i;
		}
	}
	fill(&table->slots[hole], 0, NULL);
}

void *map_remove(struct map *map, uint64_t key)
{
	begin_change(map);

	struct map_table *table = map->table;
	void *value = map_look_up(map, key);

	if (value) {
		vacate(table, (size_t)(map_probe(table, key) - table->slots));
		map->count--;
	}
	end_change(map);
	return value;
}

void map_release(struct map *map, void (*release)(void *value))
{
	struct map_table *table = map->table;

	for (size_t i = 0; table && release && i <= table->mask; i++)
		if (table->slots[i].key)
			release(table->slots[i].value);
	while (table) {
		struct map_table *outgrown = table->outgrown;

		free(table);
		table = outgrown;
	}
	map->table = NULL;
	map->count = 0;
}
