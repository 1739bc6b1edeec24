/* SPDX-License-Identifier: MIT */
/* What the layer and the probes ask about a Vulkan device, so that they agree. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#include "protocol/message.h"

struct vulkan_extensions {
	VkExtensionProperties *items; /* the caller frees it */
	uint32_t count;
};

/* All texts are clean. */
struct vulkan_identity {
	char id[NAME_SIZE]; /* pci-ADDRESS, platform-NAME or vulkan-UUID */
	char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
	char driver[VK_MAX_DRIVER_NAME_SIZE]; /* "" if it does not say */
};

/* Returns 0, -ENOMEM or -EIO. On failure the list is empty. */
int vulkan_list_extensions(VkPhysicalDevice device,
			   PFN_vkEnumerateDeviceExtensionProperties enumerate,
			   struct vulkan_extensions *ret);

bool vulkan_has_extension(const struct vulkan_extensions *extensions, const char *name);

/* The instance needs Vulkan 1.1, or the extensions for properties2 and external memory. */
void vulkan_identify(VkPhysicalDevice device, PFN_vkGetPhysicalDeviceProperties2 get_properties,
		     const struct vulkan_extensions *extensions, struct vulkan_identity *ret);

/* Among the `allowed` types, the best for the host to read that also has these flags, or -1. */
int vulkan_find_readable_memory(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed,
				VkMemoryPropertyFlags needed);
