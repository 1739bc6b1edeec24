/* SPDX-License-Identifier: MIT */
#include "layer/features.h"
#include "counters/pipeline.h"
#include "layer/chain.h"
#include "protocol/util.h"

#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

/* A feature of Vulkan 1.2 that was an extension. Its own structure starts with that flag. */
struct promoted_feature {
	const char *extension;
	VkStructureType type;
	size_t size, offset_in_1_2;
};

static const struct promoted_feature timeline = {
	VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME,
	TYPE(TIMELINE_SEMAPHORE_FEATURES),
	sizeof(VkPhysicalDeviceTimelineSemaphoreFeatures),
	offsetof(VkPhysicalDeviceVulkan12Features, timelineSemaphore),
};

static const struct promoted_feature host_reset = {
	VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME,
	TYPE(HOST_QUERY_RESET_FEATURES),
	sizeof(VkPhysicalDeviceHostQueryResetFeatures),
	offsetof(VkPhysicalDeviceVulkan12Features, hostQueryReset),
};

static const struct promoted_feature buffer_address = {
	VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
	TYPE(BUFFER_DEVICE_ADDRESS_FEATURES),
	sizeof(VkPhysicalDeviceBufferDeviceAddressFeatures),
	offsetof(VkPhysicalDeviceVulkan12Features, bufferDeviceAddress),
};

bool device_info_has(const VkDeviceCreateInfo *info, const char *extension)
{
	return names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount, extension);
}

static VkQueryPipelineStatisticFlags allowed_statistics(const VkDeviceCreateInfo *info)
{
	/* A mesh draw is invalid while a query counts any other stage. */
	if (device_info_has(info, VK_EXT_MESH_SHADER_EXTENSION_NAME) ||
	    device_info_has(info, VK_NV_MESH_SHADER_EXTENSION_NAME))
		return VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT |
		       VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
	return (1U << PIPELINE_COUNTER_COUNT) - 1;
}

struct features features_available(struct instance *instance, VkPhysicalDevice physical,
				   const struct vulkan_extensions *extensions,
				   const VkDeviceCreateInfo *info)
{
	const VkDeviceGroupDeviceCreateInfo *group =
		chain_find(info, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
	VkPhysicalDeviceFeatures2 core = { .sType = TYPE(FEATURES_2) };

	if ((group && group->physicalDeviceCount > 1) ||
	    !vulkan_has_extension(extensions, timeline.extension))
		return (struct features){ 0 };

	/* A driver that lists one of these extensions must have its feature. */
	instance->vk.GetPhysicalDeviceFeatures2(physical, &core);
	return (struct features){
		.timeline = true,
		.host_reset = vulkan_has_extension(extensions, host_reset.extension),
		.calibration = vulkan_has_extension(extensions,
						    VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME),
		.statistics = core.features.pipelineStatisticsQuery ? allowed_statistics(info) : 0,
	};
}

static bool add_extension(VkDeviceCreateInfo *info, const char *name, struct arena *arena)
{
	return names_add(&info->ppEnabledExtensionNames, &info->enabledExtensionCount, name, arena);
}

/* A chain may hold the structure for all of 1.2 or the feature's own, but not both. */
static bool enable_promoted(VkDeviceCreateInfo *info, const struct promoted_feature *feature,
			    struct arena *arena)
{
	bool has_1_2 = chain_find(info, TYPE(VULKAN_1_2_FEATURES));
	size_t offset = has_1_2 ? feature->offset_in_1_2 : sizeof(VkBaseOutStructure);
	char *edited = has_1_2 ? chain_edit(info, TYPE(VULKAN_1_2_FEATURES),
					    sizeof(VkPhysicalDeviceVulkan12Features), arena)
			       : chain_edit(info, feature->type, feature->size, arena);

	if (!edited)
		return false;
	*(VkBool32 *)(edited + offset) = VK_TRUE;
	return add_extension(info, feature->extension, arena);
}

static VkPhysicalDeviceFeatures *edit_core_features(VkDeviceCreateInfo *info, struct arena *arena)
{
	static const VkPhysicalDeviceFeatures none;

	if (chain_find(info, TYPE(FEATURES_2))) {
		VkPhysicalDeviceFeatures2 *edited =
			chain_edit(info, TYPE(FEATURES_2), sizeof(*edited), arena);

		return edited ? &edited->features : NULL;
	}

	VkPhysicalDeviceFeatures *edited = arena_copy(
		arena, info->pEnabledFeatures ? info->pEnabledFeatures : &none, sizeof(none));

	info->pEnabledFeatures = edited;
	return edited;
}

static bool enable_statistics(VkDeviceCreateInfo *info, struct arena *arena)
{
	VkPhysicalDeviceFeatures *core = edit_core_features(info, arena);

	if (core)
		core->pipelineStatisticsQuery = VK_TRUE;
	return core;
}

bool features_enable(const struct features *features, VkDeviceCreateInfo *info, struct arena *arena)
{
	return (!features->timeline || enable_promoted(info, &timeline, arena)) &&
	       (!features->host_reset || enable_promoted(info, &host_reset, arena)) &&
	       (!features->statistics || enable_statistics(info, arena)) &&
	       (!features->calibration ||
		add_extension(info, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME, arena));
}

/* The older extension rules out the newer. Vulkan 1.0 needs device groups for it. */
static bool enable_buffer_address(VkDeviceCreateInfo *info, struct arena *arena)
{
	return !device_info_has(info, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME) &&
	       enable_promoted(info, &buffer_address, arena) &&
	       add_extension(info, VK_KHR_DEVICE_GROUP_EXTENSION_NAME, arena);
}

bool features_enable_capture(const struct capture_needs *needs, VkDeviceCreateInfo *info,
			     struct arena *arena)
{
	if ((needs->host_query_reset && !enable_promoted(info, &host_reset, arena)) ||
	    (needs->buffer_device_address && !enable_buffer_address(info, arena)) ||
	    !chain_remove(info, needs->features->sType, arena))
		return false;
	needs->features->pNext = (VkBaseOutStructure *)info->pNext;
	info->pNext = needs->features;
	return add_extension(info, needs->extension, arena);
}

bool features_hide_frame_boundary(VkDeviceCreateInfo *info, struct arena *arena)
{
	const char **names = arena_take(arena, info->enabledExtensionCount * sizeof(*names));
	uint32_t count = 0;

	if (!names)
		return false;
	for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
		if (!streq(info->ppEnabledExtensionNames[i], VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME))
			names[count++] = info->ppEnabledExtensionNames[i];
	info->ppEnabledExtensionNames = names;
	info->enabledExtensionCount = count;
	return chain_remove(info, TYPE(FRAME_BOUNDARY_FEATURES_EXT), arena);
}
