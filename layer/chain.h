/* SPDX-License-Identifier: MIT */
/*
 * Edits pNext chains without writing to the program's structures, which may be read-only or shared
 * between threads. `head` is the structure that the chain hangs from: for an edit, a copy of it.
 */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#include "layer/arena.h"

const void *chain_find(const void *head, VkStructureType type);

/*
 * Returns a writable structure of that type in the chain: a copy of the program's, or else a new
 * one of zeros. It stays in the chain until the next edit. Returns NULL when out of memory.
 */
void *chain_edit(void *head, VkStructureType type, size_t size, struct arena *arena);

/* Returns false if it is still there, for want of memory. */
bool chain_remove(void *head, VkStructureType type, struct arena *arena);
