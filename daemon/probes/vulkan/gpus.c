/* SPDX-License-Identifier: MIT */
#include "daemon/probes/vulkan/gpus.h"

static void add_gpu(struct vulkan_gpus *gpus, VkPhysicalDevice device)
{
	struct vulkan_gpu *gpu = &gpus->items[gpus->count];

	if (vulkan_list_extensions(device, vkEnumerateDeviceExtensionProperties, &gpu->extensions) <
	    0)
		return;
	vulkan_identify(device, vkGetPhysicalDeviceProperties2, &gpu->extensions, &gpu->identity);
	gpu->access = (struct capture_gpu){
		.instance = gpus->instance,
		.physical = device,
		.get_proc = vkGetInstanceProcAddr,
		.get_properties = vkGetPhysicalDeviceProperties2,
		.get_features = vkGetPhysicalDeviceFeatures2,
		.extensions = &gpu->extensions,
	};
	gpus->count++;
}

struct vulkan_gpus *vulkan_gpus_open(void)
{
	VkApplicationInfo application = {
		.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
		.pApplicationName = "gpucd",
		.apiVersion = VK_API_VERSION_1_1,
	};
	VkInstanceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
		.pApplicationInfo = &application,
	};
	VkPhysicalDevice devices[VULKAN_GPUS_MAX];
	uint32_t count = VULKAN_GPUS_MAX;
	VkInstance instance;

	if (vkCreateInstance(&info, NULL, &instance) < 0)
		return NULL;
	if (vkEnumeratePhysicalDevices(instance, &count, devices) < 0)
		count = 0;

	struct vulkan_gpus *gpus = must(calloc(1, sizeof(*gpus)));

	gpus->instance = instance;
	for (uint32_t i = 0; i < count; i++)
		add_gpu(gpus, devices[i]);
	return gpus;
}

void vulkan_gpus_close(struct vulkan_gpus *gpus)
{
	for (uint32_t i = 0; i < gpus->count; i++)
		free(gpus->items[i].extensions.items);
	vkDestroyInstance(gpus->instance, NULL);
	free(gpus);
}
