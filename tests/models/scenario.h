/* SPDX-License-Identifier: MIT */
/* Small Vulkan programs that test the models. tests/models/scenarios.sh runs each one. */
#pragma once

#include <stdbool.h>

#include "counters/vulkan-ext.h"
#include "protocol/util.h"

/* Lists end with an empty item. */
struct scenario {
	const char *model, *name;
	void (*run)(void);
	const char *rule; /* The only one that it breaks, if any. */
};

#define KEEPS(model, run)                                                                          \
	{                                                                                          \
		model, #run, run, NULL                                                             \
	}
#define BREAKS(rule, model, run)                                                                   \
	{                                                                                          \
		model, #run, run, rule                                                             \
	}

extern const struct scenario gpa_scenarios[], gpa_rule_scenarios[], radv_scenarios[],
	mali_scenarios[];

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == VK_SUCCESS)
void check(bool holds, const char *text, const char *file, int line);

extern VkInstance instance;
extern VkPhysicalDevice physical;
extern VkDevice device;
extern VkCommandBufferUsageFlags buffer_usage; /* For those begun from now on. */

#define CALL(name) ((PFN_vk##name)vkGetDeviceProcAddr(device, "vk" #name))
#define CALL_INSTANCE(name) ((PFN_vk##name)vkGetInstanceProcAddr(instance, "vk" #name))

/* `extension` may be NULL. */
void open_device(const char *extension, const void *features);
VkCommandBuffer begin_buffer(VkCommandBufferLevel level);
#define PRIMARY() begin_buffer(VK_COMMAND_BUFFER_LEVEL_PRIMARY)
void submit(VkCommandBuffer commands, const void *chain);
/* Ends the command buffer, submits it and waits. */
void finish(VkCommandBuffer commands);
VkBuffer create_buffer(VkDeviceSize size, VkBufferUsageFlags usage, VkMemoryAllocateFlags flags,
		       VkDeviceMemory *ret_memory);
void copy_bytes(VkCommandBuffer commands, VkDeviceSize size);
VkPipelineShaderStageCreateInfo create_stage(VkShaderStageFlagBits stage, const uint32_t *code,
					     size_t size);
void dispatch(VkCommandBuffer commands, uint32_t groups);
/* Runs another scenario to its end, in a process of its own. */
void run_elsewhere(const char *name);
