/* SPDX-License-Identifier: MIT */
/* Instances, and the offer of VK_EXT_frame_boundary on devices whose driver lacks it. */
#include "layer/instance.h"
#include "layer/link.h"
#include "layer/map.h"

static struct map instances;

struct instance *instance_of(const void *handle)
{
	return map_get(&instances, dispatch_key(handle));
}

bool names_contain(const char *const *names, uint32_t count, const char *name)
{
	for (uint32_t i = 0; i < count; i++)
		if (streq(names[i], name))
			return true;
	return false;
}

bool names_add(const char *const **names, uint32_t *count, const char *name, struct arena *arena)
{
	if (names_contain(*names, *count, name))
		return true;

	const char *const *longer = arena_prepend(arena, &name, *names, *count, sizeof(name));

	if (!longer)
		return false;
	*names = longer;
	++*count;
	return true;
}

static VkLayerInstanceCreateInfo *find_layer_link(const VkInstanceCreateInfo *info)
{
	VkLayerInstanceCreateInfo *link = (VkLayerInstanceCreateInfo *)info->pNext;

	while (link && (link->sType != VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO ||
			link->function != VK_LAYER_LINK_INFO))
		link = (VkLayerInstanceCreateInfo *)link->pNext;
	return link;
}

/* What the layer needs of Vulkan 1.1. The loader has them all, whatever the driver. */
static bool add_extensions(VkInstanceCreateInfo *info, struct arena *arena)
{
	static const char *const needed[] = {
		VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME,
		VK_KHR_EXTERNAL_MEMORY_CAPABILITIES_EXTENSION_NAME,
		VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME,
	};

	if (info->pApplicationInfo && info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1)
		return true;
	for (size_t i = 0; i < ARRAY_LENGTH(needed); i++)
		if (!names_add(&info->ppEnabledExtensionNames, &info->enabledExtensionCount,
			       needed[i], arena))
			return false;
	return true;
}

static VkResult create_below(struct instance *instance, const VkInstanceCreateInfo *info,
			     const VkAllocationCallbacks *allocator, VkInstance *ret)
{
	VkLayerInstanceCreateInfo *link = find_layer_link(info);

	if (!link)
		return VK_ERROR_INITIALIZATION_FAILED;

	VkLayerInstanceLink *next = link->u.pLayerInfo;
	PFN_vkGetInstanceProcAddr get = next->pfnNextGetInstanceProcAddr;
	PFN_vkCreateInstance create = (PFN_vkCreateInstance)get(NULL, "vkCreateInstance");
	VkInstanceCreateInfo extended = *info;
	struct arena arena = { 0 };

	link->u.pLayerInfo = next->pNext;

	VkResult result = add_extensions(&extended, &arena) ? create(&extended, allocator, ret)
							    : VK_ERROR_OUT_OF_HOST_MEMORY;

	arena_release(&arena);
	if (result != VK_SUCCESS)
		return result;
	instance->handle = *ret;
	instance_functions_load(&instance->vk, *ret, get);
	return VK_SUCCESS;
}

VkResult hook_CreateInstance(const VkInstanceCreateInfo *info,
			     const VkAllocationCallbacks *allocator, VkInstance *ret)
{
	struct instance *instance = calloc(1, sizeof(*instance));

	if (!instance)
		return VK_ERROR_OUT_OF_HOST_MEMORY;

	/* Early, so that the daemon has answered by the time a device is made. */
	link_hold();

	VkResult result = create_below(instance, info, allocator, ret);

	if (result == VK_SUCCESS && map_add(&instances, dispatch_key(*ret), instance) < 0) {
		instance->vk.DestroyInstance(*ret, allocator);
		result = VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	if (result != VK_SUCCESS) {
		link_release();
		free(instance);
	}
	return result;
}

void hook_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
	if (!handle)
		return;

	autofree struct instance *instance = map_remove(&instances, dispatch_key(handle));

	instance->vk.DestroyInstance(handle, allocator);
	link_release();
}

static bool driver_has_frame_boundary(struct instance *instance, VkPhysicalDevice physical)
{
	struct vulkan_extensions list;

	vulkan_list_extensions(physical, instance->vk.EnumerateDeviceExtensionProperties, &list);

	bool has = vulkan_has_extension(&list, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME);

	free(list.items);
	return has;
}

VkResult hook_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
						 uint32_t *count, VkExtensionProperties *ret)
{
	struct instance *instance = instance_of(physical);
	uint32_t room = ret ? *count : UINT32_MAX;
	VkResult result =
		instance->vk.EnumerateDeviceExtensionProperties(physical, layer, count, ret);

	if (result != VK_SUCCESS || (layer && *layer) ||
	    driver_has_frame_boundary(instance, physical))
		return result;
	if (*count == room)
		return VK_INCOMPLETE;
	if (ret)
		ret[*count] = (VkExtensionProperties){ VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME,
						       VK_EXT_FRAME_BOUNDARY_SPEC_VERSION };
	++*count;
	return VK_SUCCESS;
}

void hook_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *ret)
{
	struct instance *instance = instance_of(physical);
	VkBaseOutStructure *before = (VkBaseOutStructure *)ret;

	while (before->pNext &&
	       before->pNext->sType !=
		       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT)
		before = before->pNext;

	VkPhysicalDeviceFrameBoundaryFeaturesEXT *boundary = (void *)before->pNext;

	if (boundary)
		before->pNext = boundary->pNext;
	instance->vk.GetPhysicalDeviceFeatures2(physical, ret);
	if (boundary) {
		before->pNext = (void *)boundary;
		boundary->frameBoundary = VK_TRUE;
	}
}
