/* SPDX-License-Identifier: MIT */
/* Chooses the backend and the queue family for a device. */
#include <errno.h>

#include "counters/backend.h"
#include "protocol/util.h"

/* In order of preference. Each NAME defines NAME_backend. */
#define BACKENDS(ROW) ROW(amd) ROW(arm) ROW(performance_query)

#define DECLARE(name) extern const struct capture_backend name##_backend;
#define POINT_TO(name) &name##_backend,

BACKENDS(DECLARE)
static const struct capture_backend *const backends[] = { BACKENDS(POINT_TO) };

VkDriverId capture_gpu_driver(const struct capture_gpu *gpu)
{
	VkPhysicalDeviceDriverProperties driver = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES
	};
	VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
					    .pNext = &driver };

	if (vulkan_has_extension(gpu->extensions, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
		gpu->get_properties(gpu->physical, &all);
	return driver.driverID;
}

static uint32_t queues_made(const VkDeviceCreateInfo *program, uint32_t family)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < program->queueCreateInfoCount; i++)
		if (program->pQueueCreateInfos[i].queueFamilyIndex == family)
			count += program->pQueueCreateInfos[i].queueCount;
	return count;
}

/*
 * A command buffer's queue is unknown while it is recorded, and samples that overlap corrupt each
 * other. So it takes a family of which the program has a single queue, graphics before compute.
 */
static int pick_family(const struct capture_gpu *gpu, const VkDeviceCreateInfo *program,
		       bool takes_any_queue)
{
	const VkQueueFlags kinds[] = { VK_QUEUE_GRAPHICS_BIT, VK_QUEUE_COMPUTE_BIT };
	VkQueueFamilyProperties families[16];
	uint32_t count = ARRAY_LENGTH(families);

	CAPTURE_PROC(gpu, vkGetPhysicalDeviceQueueFamilyProperties)
	(gpu->physical, &count, families);
	for (size_t kind = 0; kind < ARRAY_LENGTH(kinds); kind++) {
		for (uint32_t i = 0; i < count; i++) {
			uint32_t queues = program ? queues_made(program, i) : 1;

			if (families[i].queueFlags & kinds[kind] && queues)
				return queues == 1 || takes_any_queue ? (int)i : -ENOTSUP;
		}
	}
	return -ENOTSUP;
}

static bool program_profiles_itself(const VkDeviceCreateInfo *program)
{
	for (uint32_t i = 0; program && i < program->enabledExtensionCount; i++)
		for (size_t j = 0; j < ARRAY_LENGTH(backends); j++)
			if (streq(program->ppEnabledExtensionNames[i], backends[j]->extension))
				return true;
	return false;
}

struct capture *capture_open(const struct capture_gpu *gpu, const VkDeviceCreateInfo *program)
{
	struct capture *capture = NULL;

	if (program_profiles_itself(program))
		return NULL;
	for (size_t i = 0; !capture && i < ARRAY_LENGTH(backends); i++) {
		if (!vulkan_has_extension(gpu->extensions, backends[i]->extension))
			continue;

		int family = pick_family(gpu, program, backends[i]->decode);

		if (family >= 0)
			capture = capture_open_backend(backends[i], gpu, family);
	}
	return capture;
}
