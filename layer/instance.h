/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdbool.h>

#include "counters/vulkan-device.h"
#include "layer/arena.h"
#include "layer/functions.h"

struct instance {
	VkInstance handle;
	struct instance_functions vk;
};

/* From a VkInstance or a VkPhysicalDevice. */
struct instance *instance_of(const void *handle);

bool names_contain(const char *const *names, uint32_t count, const char *name);

/* Makes a copy of the list that has the name. Returns false when out of memory. */
bool names_add(const char *const **names, uint32_t *count, const char *name, struct arena *arena);
