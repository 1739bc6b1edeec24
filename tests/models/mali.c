/* SPDX-License-Identifier: MIT */
/* What the Mali model offers. Names and IDs are those of Arm's libGPUCounters. */
#include <stdio.h>

#include "tests/models/mali.h"

#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
#define WARP_SIZE 16

/* The last one is in no table, and has the ID of a real counter when the IDs are others. */
static const struct {
	const char *name;
	uint32_t id, per_region, per_warp, per_quad;
} counters[] = {
	{ "Any workload active cycles", 207, 100, 25, 0 },
	{ "Main phase active cycles", 469, 100, 24, 0 },
	{ "Execution core active cycles", 230, 0, 20, 0 },
	{ "Fragment warps", 214, 0, 1, 0 },
	{ "Fragment prepass warps", 381, 0, 0, 0 },
	{ "All fragment threads", 65572, 0, 0, 1 },
	{ "Rasterized fine quads", 216, 0, 0, 1 },
	{ "Tiles", 223, 1, 0, 0 },
	{ "Arithmetic FMA pipe instructions", 241, 0, 8, 0 },
	{ "Arithmetic CVT pipe instructions", 242, 0, 4, 0 },
	{ "Arithmetic SFU pipe instructions", 243, 0, 1, 0 },
	{ "Slot 1 arithmetic issue cycles", 374, 0, 5, 0 },
	{ "Texture unit read beats from L2 cache", 289, 0, 2, 0 },
	{ "Ray tracing started rays", 312, 0, 0, 0 },
	{ "Model's own \"sparks\"", 9001, 0, 3, 0 },
};

static uint32_t id_of(size_t counter)
{
	if (!has_variant(VARIANT_OTHER_IDS))
		return counters[counter].id;
	return counter + 1 < ARRAY_LENGTH(counters) ? counters[counter + 1].id : 275;
}

int mali_find_counter(uint32_t id)
{
	for (size_t i = 0; i < ARRAY_LENGTH(counters); i++)
		if (id_of(i) == id)
			return (int)i;
	return -1;
}

uint32_t mali_count(int counter, uint32_t fragments)
{
	return counters[counter].per_region +
	       counters[counter].per_warp * ((fragments + WARP_SIZE - 1) / WARP_SIZE) +
	       counters[counter].per_quad * ((fragments + 3) / 4);
}

VkPhysicalDevicePerformanceCountersByRegionPropertiesARM mali_limits(void)
{
	bool is_odd = has_variant(VARIANT_ODD_ALIGNMENT);

	return (VkPhysicalDevicePerformanceCountersByRegionPropertiesARM){
		.sType = TYPE(PERFORMANCE_COUNTERS_BY_REGION_PROPERTIES_ARM),
		.maxPerRegionPerformanceCounters =
			has_variant(VARIANT_ONE_COUNTER) ? 1 : COUNTERS_MAX,
		.performanceCounterRegionSize = { REGION_SIZE, REGION_SIZE },
		.rowStrideAlignment = is_odd ? 50 : 64,
		.regionAlignment = is_odd ? 7 : 4,
		.identityTransformOrder = !has_variant(VARIANT_ROTATED),
	};
}

static VkResult list_counters(VkPhysicalDevice physical, uint32_t family, uint32_t *count,
			      VkPerformanceCounterARM *items,
			      VkPerformanceCounterDescriptionARM *descriptions)
{
	uint32_t total = family == 0 ? ARRAY_LENGTH(counters) : 0;

	*count = items || descriptions ? MIN(*count, total) : total;
	for (uint32_t i = 0; items && i < *count; i++) {
		require(items[i].sType == VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_ARM, "sType",
			"of VkPerformanceCounterARM");
		items[i].counterID = id_of(i);
	}
	for (uint32_t i = 0; descriptions && i < *count; i++) {
		require(descriptions[i].sType ==
				VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_ARM,
			"sType", "of VkPerformanceCounterDescriptionARM");
		descriptions[i].flags = 0;
		snprintf(descriptions[i].name, sizeof(descriptions[i].name), "%s",
			 counters[i].name);
	}
	return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static void identify(VkPhysicalDeviceProperties *properties)
{
	properties->vendorID = 0x13b5;
	snprintf(properties->deviceName, sizeof(properties->deviceName), "Model of Mali-G1");
}

static void describe(VkBaseOutStructure *item)
{
	VkPhysicalDevicePerformanceCountersByRegionFeaturesARM *features = (void *)item;
	VkPhysicalDevicePerformanceCountersByRegionPropertiesARM limits = mali_limits();

	describe_driver(item, VK_DRIVER_ID_ARM_PROPRIETARY, "model of Arm's driver");
	if (item->sType == TYPE(PERFORMANCE_COUNTERS_BY_REGION_FEATURES_ARM))
		features->performanceCountersByRegion = VK_TRUE;
	if (item->sType != limits.sType)
		return;
	if (has_variant(VARIANT_ABSURD)) {
		limits.performanceCounterRegionSize.height = 0;
		limits.rowStrideAlignment = UINT32_MAX;
	}
	limits.pNext = item->pNext;
	memcpy(item, &limits, sizeof(limits));
}

static void enable(struct device *device, VkDeviceCreateInfo *info)
{
	const VkPhysicalDevicePerformanceCountersByRegionFeaturesARM *regions =
		find_in_chain(info->pNext, TYPE(PERFORMANCE_COUNTERS_BY_REGION_FEATURES_ARM));
	const VkPhysicalDeviceBufferDeviceAddressFeatures *alone =
		find_in_chain(info->pNext, TYPE(BUFFER_DEVICE_ADDRESS_FEATURES));
	const VkPhysicalDeviceVulkan12Features *core =
		find_in_chain(info->pNext, TYPE(VULKAN_1_2_FEATURES));

	require(!alone || !core, "02830", "the chain has buffer addresses both alone and in 1.2");
	device->has_regions = regions && regions->performanceCountersByRegion;
	device->has_addresses =
		(alone && alone->bufferDeviceAddress) || (core && core->bufferDeviceAddress);
	for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
		require(!device->has_addresses ||
				!streq(info->ppEnabledExtensionNames[i],
				       VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME),
			"04748", "the feature excludes VK_EXT_buffer_device_address");
}

static void detach(struct device *device)
{
	scratch_free(device, &device->fragments);
}

const struct driver mali_driver = {
	.extensions =
		(const char *const[]){ VK_ARM_PERFORMANCE_COUNTERS_BY_REGION_EXTENSION_NAME, NULL },
	.wrappers = (const struct hook *const[]){ mali_memory_hooks, mali_shader_hooks,
						  mali_pass_hooks, NULL },
	.physical_device_functions =
		(const struct hook[]){
			HOOK(EnumeratePhysicalDeviceQueueFamilyPerformanceCountersByRegionARM,
			     list_counters),
			{ 0 },
		},
	.identify = identify,
	.describe = describe,
	.enable = enable,
	.detach = detach,
};
