/* SPDX-License-Identifier: MIT */
/* The instance, a device, and the objects that every frame uses. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>

#include "counters/vulkan-device.h"
#include "counters/vulkan-ext.h"
#include "tests/programs/workload.h"

void die(const char *why)
{
	fprintf(stderr, "workload: %s\n", why);
	exit(EXIT_FAILURE);
}

void check(VkResult result, const char *call)
{
	if (result >= 0)
		return;
	fprintf(stderr, "workload: error %d from %s\n", result, call);
	exit(EXIT_FAILURE);
}

const void *after_unknown_structure(const void *next)
{
	static char *pages;
	size_t page = (size_t)sysconf(_SC_PAGESIZE);

	if (!options.unknown_structures)
		return next;
	if (!pages)
		pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	VkBaseInStructure *unknown = (VkBaseInStructure *)(pages + page) - 1;

	mprotect(pages, page, PROT_READ | PROT_WRITE);
	*unknown = (VkBaseInStructure){ (VkStructureType)1999999000, next };
	mprotect(pages, page, PROT_READ);
	return unknown;
}

VkInstance instance_new(void)
{
	const char *extensions[3];
	VkApplicationInfo application = { TYPE(APPLICATION_INFO), .pApplicationName = "workload",
					  .apiVersion = options.vulkan_1_0 ? VK_API_VERSION_1_0
									   : VK_API_VERSION_1_3 };
	VkInstanceCreateInfo info = { TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application,
				      .ppEnabledExtensionNames = extensions };
	VkInstance instance;

	if (options.labels)
		extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
	if (options.swapchains) {
		extensions[info.enabledExtensionCount++] = VK_KHR_SURFACE_EXTENSION_NAME;
		extensions[info.enabledExtensionCount++] = "VK_KHR_xcb_surface";
	}
	CHECK(vkCreateInstance(&info, NULL, &instance));

	/* Unloaded, lavapipe's own globals would look like leaks to a sanitizer. */
	dlopen("libvulkan_lvp.so", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	return instance;
}

static void pick_physical_device(struct gpu *gpu)
{
	VkQueueFamilyProperties families[17];
	VkPhysicalDeviceProperties properties;
	uint32_t count = 1;

	CHECK(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical));
	if (!count)
		die("there is no Vulkan device");
	vkGetPhysicalDeviceProperties(gpu->physical, &properties);
	gpu->ns_per_tick = properties.limits.timestampPeriod;
	count = ARRAY_LENGTH(families);
	vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
	if (options.family >= count || families[options.family].queueCount < options.queues)
		die("the device has no such queues");
	gpu->family = families[options.family];
}

static void require_frame_boundary(VkPhysicalDevice physical)
{
	VkPhysicalDeviceFrameBoundaryFeaturesEXT boundary = { TYPE(
		PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT) };
	VkPhysicalDeviceFeatures2 features = { TYPE(PHYSICAL_DEVICE_FEATURES_2),
					       .pNext = &boundary };
	struct vulkan_extensions extensions;

	vulkan_list_extensions(physical, vkEnumerateDeviceExtensionProperties, &extensions);
	if (vulkan_has_extension(&extensions, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME))
		vkGetPhysicalDeviceFeatures2(physical, &features);
	free(extensions.items);
	if (!boundary.frameBoundary)
		die("nothing offers VK_EXT_frame_boundary");
}

static bool uses_timelines(void)
{
	return options.wait_ms || options.hold || options.signal || options.unknown_structures;
}

static void create_device(struct gpu *gpu)
{
	static const float priorities[QUEUES_MAX];
	const char *extension = options.swapchains ? VK_KHR_SWAPCHAIN_EXTENSION_NAME
						   : VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME;
	VkPhysicalDeviceFrameBoundaryFeaturesEXT boundary = {
		TYPE(PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT), .frameBoundary = true
	};
	VkPhysicalDeviceVulkan13Features v13 = {
		TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
		.pNext = options.delimiter == BY_BOUNDARY ? &boundary : NULL,
		.synchronization2 = options.submit2, .dynamicRendering = options.dynamic
	};
	VkPhysicalDeviceVulkan12Features v12 = { TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
						 .pNext = &v13,
						 .timelineSemaphore = uses_timelines() };
	VkPhysicalDeviceVulkan11Features v11 = { TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
						 .pNext = &v12, .multiview = options.multiview };
	VkPhysicalDeviceFeatures2 features = { TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v11,
					       .features.pipelineStatisticsQuery =
						       options.own_statistics };
	VkDeviceQueueCreateInfo queues = { TYPE(DEVICE_QUEUE_CREATE_INFO),
					   .queueFamilyIndex = options.family,
					   .queueCount = options.queues,
					   .pQueuePriorities = priorities };
	VkDeviceCreateInfo info = { TYPE(DEVICE_CREATE_INFO),
				    .pNext = options.vulkan_1_0
						     ? NULL
						     : after_unknown_structure(&features),
				    .queueCreateInfoCount = 1,
				    .pQueueCreateInfos = &queues,
				    .enabledExtensionCount = options.delimiter != BY_SUBMIT,
				    .ppEnabledExtensionNames = &extension };

	if (options.delimiter == BY_BOUNDARY)
		require_frame_boundary(gpu->physical);
	CHECK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
	for (uint32_t i = 0; i < options.queues; i++)
		vkGetDeviceQueue(gpu->device, options.family, i, &gpu->queues[i]);
	gpu->begin_label = (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(
		gpu->instance, "vkCmdBeginDebugUtilsLabelEXT");
	gpu->end_label = (PFN_vkCmdEndDebugUtilsLabelEXT)vkGetInstanceProcAddr(
		gpu->instance, "vkCmdEndDebugUtilsLabelEXT");
}

VkCommandPool pool_new(struct gpu *gpu)
{
	VkCommandPoolCreateInfo info = { TYPE(COMMAND_POOL_CREATE_INFO),
					 .queueFamilyIndex = options.family };
	VkCommandPool pool;

	CHECK(vkCreateCommandPool(gpu->device, &info, NULL, &pool));
	return pool;
}

void commands_allocate(struct gpu *gpu, VkCommandPool pool, VkCommandBufferLevel level,
		       uint32_t count, VkCommandBuffer *ret)
{
	VkCommandBufferAllocateInfo info = { TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
					     .commandPool = pool, .level = level,
					     .commandBufferCount = count };

	CHECK(vkAllocateCommandBuffers(gpu->device, &info, ret));
}

VkSemaphore semaphore_new(struct gpu *gpu, VkSemaphoreType type)
{
	VkSemaphoreTypeCreateInfo typed = { TYPE(SEMAPHORE_TYPE_CREATE_INFO),
					    .semaphoreType = type };
	VkSemaphoreCreateInfo info = { TYPE(SEMAPHORE_CREATE_INFO),
				       .pNext = type == VK_SEMAPHORE_TYPE_BINARY ? NULL : &typed };
	VkSemaphore semaphore;

	CHECK(vkCreateSemaphore(gpu->device, &info, NULL, &semaphore));
	return semaphore;
}

static VkQueryPool queries_new(struct gpu *gpu, VkQueryType type)
{
	VkQueryPoolCreateInfo info = {
		TYPE(QUERY_POOL_CREATE_INFO), .queryType = type,
		.queryCount = 4 * IN_FLIGHT_MAX * SUBMITS_MAX,
		.pipelineStatistics =
			type == VK_QUERY_TYPE_TIMESTAMP
				? 0
				: VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT
	};
	VkQueryPool pool;

	CHECK(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
	return pool;
}

static void create_slot(struct gpu *gpu, uint32_t number)
{
	struct slot *slot = &gpu->slots[number];
	VkFenceCreateInfo info = { TYPE(FENCE_CREATE_INFO) };

	for (uint32_t i = 0; i < options.queues; i++)
		CHECK(vkCreateFence(gpu->device, &info, NULL, &slot->fences[i]));
	for (uint32_t i = 0; i < options.submits; i++)
		work_create(gpu, &slot->work[i], number * SUBMITS_MAX + i);
}

void gpu_open(struct gpu *gpu, VkInstance instance)
{
	gpu->instance = instance;
	pick_physical_device(gpu);
	create_device(gpu);
	gpu->pool = pool_new(gpu);
	if (options.self_time || options.time_passes)
		gpu->stamps = queries_new(gpu, VK_QUERY_TYPE_TIMESTAMP);
	if (options.own_statistics)
		gpu->statistics = queries_new(gpu, VK_QUERY_TYPE_PIPELINE_STATISTICS);
	if (uses_timelines()) {
		gpu->held = semaphore_new(gpu, VK_SEMAPHORE_TYPE_TIMELINE);
		gpu->progress = semaphore_new(gpu, VK_SEMAPHORE_TYPE_TIMELINE);
	}
	scene_create(gpu);
	windows_create(gpu);
	for (uint32_t i = 0; i < options.in_flight; i++)
		create_slot(gpu, i);
}

void gpu_close(struct gpu *gpu)
{
	CHECK(vkDeviceWaitIdle(gpu->device));
	for (struct slot *slot = gpu->slots; slot < gpu->slots + options.in_flight; slot++) {
		for (uint32_t i = 0; i < options.queues; i++)
			vkDestroyFence(gpu->device, slot->fences[i], NULL);
		for (uint32_t i = 0; i < options.submits; i++)
			work_destroy(gpu, &slot->work[i]);
	}
	windows_destroy(gpu);
	scene_destroy(gpu);
	vkDestroySemaphore(gpu->device, gpu->held, NULL);
	vkDestroySemaphore(gpu->device, gpu->progress, NULL);
	vkDestroyQueryPool(gpu->device, gpu->stamps, NULL);
	vkDestroyQueryPool(gpu->device, gpu->statistics, NULL);
	vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
	vkDestroyDevice(gpu->device, NULL);
}
