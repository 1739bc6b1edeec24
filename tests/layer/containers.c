/* SPDX-License-Identifier: MIT */
/* The handle map, the arena, and chain editing. */
#include <sys/mman.h>

#include "layer/chain.h"
#include "layer/map.h"
#include "tests/suite.h"

#define KEYS 300
#define UNKNOWN_TYPE ((VkStructureType)1999999000)
#define FEATURES_1_2 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES

static char values[KEYS];

/* Like handles: aligned addresses. */
static uint64_t key_of(uint32_t i)
{
	return 0x7f0000000000 + 4096 * (uint64_t)i;
}

START_TEST(map_agrees_with_an_array)
{
	static struct map map;
	bool is_in[KEYS] = { false };

	for (int step = 0; step < 50000; step++) {
		uint32_t i = random_below(KEYS), other = random_below(KEYS);

		if (is_in[i] ? map_remove(&map, key_of(i)) != &values[i]
			     : map_add(&map, key_of(i), &values[i]) != 0)
			ck_abort_msg("step %d changed the wrong thing", step);
		is_in[i] = !is_in[i];
		if (map_get(&map, key_of(other)) != (is_in[other] ? &values[other] : NULL))
			ck_abort_msg("step %d found the wrong thing", step);
	}
	ck_assert_ptr_null(map_get(&map, 0));
	ck_assert_ptr_null(map_remove(&map, 0));
	map_release(&map, NULL);
}
END_TEST

static struct map shared;
static atomic_bool is_churning = true;

static void *churn(void *unused)
{
	for (int round = 0; round < 2000; round++) {
		for (uint32_t i = 1; i < KEYS; i += 2)
			map_add(&shared, key_of(i), &values[i]);
		for (uint32_t i = 1; i < KEYS; i += 2)
			map_remove(&shared, key_of(i));
	}
	is_churning = false;
	return NULL;
}

START_TEST(map_is_read_while_it_changes)
{
	pthread_t writer;

	for (uint32_t i = 0; i < KEYS; i += 2)
		map_add(&shared, key_of(i), &values[i]);
	pthread_create(&writer, NULL, churn, NULL);
	for (uint32_t i = 0; is_churning; i = (i + 2) % KEYS)
		if (map_get(&shared, key_of(i)) != &values[i])
			ck_abort_msg("key %u was missed", i);
	pthread_join(writer, NULL);
	map_release(&shared, NULL);
}
END_TEST

START_TEST(arena_settles_on_one_chunk)
{
	struct arena arena = { 0 };
	void *firsts[6];

	for (int round = 0; round < 6; round++) {
		char *first = firsts[round] = arena_copy(&arena, "first", 6);

		for (int i = 0; i < 100; i++)
			memset(arena_take(&arena, 100), 0, 100);
		ck_assert_str_eq(first, "first");
		arena_reset(&arena);
	}
	ck_assert_ptr_eq(firsts[4], firsts[5]);
	arena_release(&arena);
}
END_TEST

struct unknown {
	VkBaseInStructure base;
	char payload[200];
};

/* A read-only chain that ends where readable memory does, or runs over a page's edge. */
static void edit_behind_unknown(size_t distance_from_end)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *pages =
		mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	VkPhysicalDeviceVulkan12Features *features = (void *)pages;
	struct unknown *unknown = (void *)(pages + 2 * page - distance_from_end);
	VkDeviceCreateInfo info = { .pNext = unknown };
	struct arena arena = { 0 };

	*features = (VkPhysicalDeviceVulkan12Features){ FEATURES_1_2, .shaderInt8 = VK_TRUE };
	unknown->base = (VkBaseInStructure){ UNKNOWN_TYPE, (void *)features };
	memset(unknown->payload, 'x', sizeof(unknown->payload));
	mprotect(pages, 2 * page, PROT_READ);
	mprotect(pages + 2 * page, page, PROT_NONE);

	VkPhysicalDeviceVulkan12Features *edited =
		chain_edit(&info, FEATURES_1_2, sizeof(*edited), &arena);
	const struct unknown *copy = info.pNext;

	edited->timelineSemaphore = VK_TRUE;
	ck_assert(edited->shaderInt8);
	ck_assert_ptr_eq(copy->base.pNext, edited);
	ck_assert_int_eq(copy->base.sType, UNKNOWN_TYPE);
	ck_assert_mem_eq(copy->payload, unknown->payload, sizeof(copy->payload));
	arena_release(&arena);
	munmap(pages, 3 * page);
}

START_TEST(chain_is_edited_behind_an_unknown_structure)
{
	edit_behind_unknown(sizeof(struct unknown));
	edit_behind_unknown((size_t)sysconf(_SC_PAGESIZE) + 64);
}
END_TEST

START_TEST(chain_gains_and_loses_structures)
{
	static const VkPhysicalDeviceVulkan12Features last = { .sType = FEATURES_1_2 };
	static const VkPhysicalDeviceFeatures2 first = {
		VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
		(void *)&last,
		{ .inheritedQueries = VK_TRUE }
	};
	VkDeviceCreateInfo info = { .pNext = &first };
	struct arena arena = { 0 };

	ck_assert(chain_remove(&info, FEATURES_1_2, &arena));
	ck_assert_ptr_null(chain_find(&info, FEATURES_1_2));
	ck_assert_mem_eq(&((const VkPhysicalDeviceFeatures2 *)info.pNext)->features,
			 &first.features, sizeof(first.features));

	VkPhysicalDeviceVulkan12Features *added =
		chain_edit(&info, FEATURES_1_2, sizeof(*added), &arena);

	ck_assert(!added->timelineSemaphore);
	ck_assert_ptr_eq(chain_find(&info, FEATURES_1_2), added);
	ck_assert_ptr_nonnull(chain_find(&info, first.sType));
	arena_release(&arena);
}
END_TEST

TEST_MAIN("containers", map_agrees_with_an_array, map_is_read_while_it_changes,
	  arena_settles_on_one_chunk, chain_is_edited_behind_an_unknown_structure,
	  chain_gains_and_loses_structures)
