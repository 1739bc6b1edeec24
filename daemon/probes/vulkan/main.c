/* SPDX-License-Identifier: MIT */
/*
 * Lists the Vulkan devices, and the counters that the layer can read in a program's frames. It
 * reads nothing itself, so that clients can see and ask for them before any program runs.
 */
#include <errno.h>

#include "counters/pipeline.h"
#include "counters/vulkan-device.h"
#include "daemon/probes/probe.h"
#include "daemon/probes/vulkan/loader.h"

#define DEVICES_MAX 64

static void add_pipeline_counters(struct feed *feed, VkPhysicalDevice device)
{
	VkPhysicalDeviceFeatures features;

	vkGetPhysicalDeviceFeatures(device, &features);
	for (size_t i = 0; features.pipelineStatisticsQuery && i < PIPELINE_COUNTER_COUNT; i++)
		feed_add_counter(feed, NULL, &pipeline_counters[i], NULL);
}

static void announce(VkInstance instance, VkPhysicalDevice device)
{
	struct vulkan_extensions extensions;
	struct vulkan_identity identity;

	if (vulkan_list_extensions(device, vkEnumerateDeviceExtensionProperties, &extensions) < 0)
		return;
	vulkan_identify(device, vkGetPhysicalDeviceProperties2, &extensions, &identity);

	/* Where two drivers serve one GPU, the loader's first choice describes it. */
	if (!feed_keep(identity.id, 0)) {
		struct feed *feed = feed_new(&(struct device_info){
			.id = identity.id, .name = identity.name, .driver = identity.driver });

		add_pipeline_counters(feed, device);
		feed_announce(feed);
	}
	free(extensions.items);
}

static int discover(void)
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
	VkPhysicalDevice devices[DEVICES_MAX];
	uint32_t count = DEVICES_MAX;
	VkInstance instance;

	if (vkCreateInstance(&info, NULL, &instance) < 0)
		return -ENODEV;
	if (vkEnumeratePhysicalDevices(instance, &count, devices) < 0)
		count = 0;
	for (uint32_t i = 0; i < count; i++)
		announce(instance, devices[i]);
	vkDestroyInstance(instance, NULL);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct source source = { .name = "vulkan", .discover = discover };

	vulkan_prepare_loader("/sys");
	probe_main(&source, argc, argv);
}
