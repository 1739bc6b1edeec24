/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "counters/vulkan-device.h"
#include "protocol/text.h"
#include "protocol/util.h"

#define VENDOR_ARM 0x13b5

int vulkan_list_extensions(VkPhysicalDevice device,
			   PFN_vkEnumerateDeviceExtensionProperties enumerate,
			   struct vulkan_extensions *ret)
{
	uint32_t count = 0;

	*ret = (struct vulkan_extensions){ 0 };
	if (enumerate(device, NULL, &count, NULL) < 0)
		return -EIO;

	VkExtensionProperties *items = calloc(count + 1, sizeof(*items));

	if (!items)
		return -ENOMEM;
	if (enumerate(device, NULL, &count, items) < 0) {
		free(items);
		return -EIO;
	}
	*ret = (struct vulkan_extensions){ items, count };
	return 0;
}

bool vulkan_has_extension(const struct vulkan_extensions *extensions, const char *name)
{
	for (uint32_t i = 0; i < extensions->count; i++)
		if (streq(extensions->items[i].extensionName, name))
			return true;
	return false;
}

/* The last part of the path that DIRECTORY/LINK leads to. */
static const char *link_target(const char *directory, const char *link, char resolved[PATH_MAX])
{
	char path[128];

	snprintf(path, sizeof(path), "%s/%s", directory, link);
	return realpath(path, resolved) ? strrchr(resolved, '/') + 1 : NULL;
}

static bool identify_by_sysfs(const char *node, char id[NAME_SIZE])
{
	char bus_path[PATH_MAX], device_path[PATH_MAX], text[NAME_SIZE];
	const char *bus = link_target(node, "device/subsystem", bus_path);
	const char *name = link_target(node, "device", device_path);

	if (!bus || !name)
		return false;
	snprintf(text, sizeof(text), "%.16s-%.100s", bus, name);
	text_clean(id, NAME_SIZE, text);
	return true;
}

static bool identify_by_drm(const VkPhysicalDeviceDrmPropertiesEXT *drm, char id[NAME_SIZE])
{
	char node[64];

	if (!drm->hasRender && !drm->hasPrimary)
		return false;
	snprintf(node, sizeof(node), "/sys/dev/char/%" PRId64 ":%" PRId64,
		 drm->hasRender ? drm->renderMajor : drm->primaryMajor,
		 drm->hasRender ? drm->renderMinor : drm->primaryMinor);
	return identify_by_sysfs(node, id);
}

static void identify_by_uuid(const uint8_t uuid[VK_UUID_SIZE], char id[NAME_SIZE])
{
	id = stpcpy(id, "vulkan");
	for (size_t i = 0; i < VK_UUID_SIZE; i++) {
		bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;

		id += sprintf(id, "%s%02x", starts_group ? "-" : "", uuid[i]);
	}
}

static bool ask_if_offered(VkPhysicalDeviceProperties2 *properties, void *more,
			   const struct vulkan_extensions *extensions, const char *extension)
{
	if (!vulkan_has_extension(extensions, extension))
		return false;
	((VkBaseOutStructure *)more)->pNext = properties->pNext;
	properties->pNext = more;
	return true;
}

void vulkan_identify(VkPhysicalDevice device, PFN_vkGetPhysicalDeviceProperties2 get_properties,
		     const struct vulkan_extensions *extensions, struct vulkan_identity *ret)
{
	VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT
	};
	VkPhysicalDeviceDrmPropertiesEXT drm = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT
	};
	VkPhysicalDeviceDriverProperties driver = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES
	};
	VkPhysicalDeviceIDProperties ids = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES
	};
	VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
					    .pNext = &ids };
	bool is_pci = ask_if_offered(&all, &pci, extensions, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);

	ask_if_offered(&all, &drm, extensions, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME);
	ask_if_offered(&all, &driver, extensions, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME);
	get_properties(device, &all);
	text_clean(ret->name, sizeof(ret->name), all.properties.deviceName);
	text_clean(ret->driver, sizeof(ret->driver), driver.driverName);

	if (is_pci) {
		snprintf(ret->id, sizeof(ret->id), "pci-%04x:%02x:%02x.%x", pci.pciDomain,
			 pci.pciBus, pci.pciDevice, pci.pciFunction);
		return;
	}
	if (identify_by_drm(&drm, ret->id))
		return;
	/* Arm's own kernel driver has no DRM node. */
	if (all.properties.vendorID == VENDOR_ARM &&
	    identify_by_sysfs("/sys/class/misc/mali0", ret->id))
		return;
	identify_by_uuid(ids.deviceUUID, ret->id);
}

int vulkan_find_readable_memory(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed,
				VkMemoryPropertyFlags needed)
{
	int uncached = -1; /* which is many times slower */

	needed |= VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
	for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
		VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;

		if (!(allowed & 1U << i) || (flags & needed) != needed)
			continue;
		if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
			return (int)i;
		if (uncached < 0)
			uncached = (int)i;
	}
	return uncached;
}
