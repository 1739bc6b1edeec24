/* SPDX-License-Identifier: MIT */
/*
 * Every Vulkan function that the layer intercepts or calls. X(Name, SUFFIX) also covers its alias
 * in an extension. The layer's own version of vkName is hook_Name.
 */
#pragma once

#include <vulkan/vk_layer.h>

#include "counters/vulkan-ext.h"

/* Newer than our oldest headers, but a pass that ended unseen would leave a query open. */
typedef void(VKAPI_PTR *end_rendering2_function)(VkCommandBuffer, const void *);
#define PFN_vkCmdEndRendering2 end_rendering2_function
#define PFN_vkCmdEndRendering2EXT end_rendering2_function

/* clang-format off */
#define INSTANCE_HOOKS(X) \
	X(CreateDevice, ) \
	X(DestroyInstance, ) \
	X(EnumerateDeviceExtensionProperties, ) \
	X(GetPhysicalDeviceFeatures2, KHR)

#define INSTANCE_CALLS(X) \
	X(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, ) \
	X(GetPhysicalDeviceMemoryProperties, ) \
	X(GetPhysicalDeviceProperties2, KHR) \
	X(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, ) \
	X(GetPhysicalDeviceQueueFamilyProperties, )

#define DEVICE_HOOKS(X) \
	X(AllocateCommandBuffers, ) \
	X(BeginCommandBuffer, ) \
	X(CmdBeginDebugUtilsLabelEXT, ) \
	X(CmdBeginQuery, ) \
	X(CmdBeginQueryIndexedEXT, ) \
	X(CmdBeginRenderPass, ) \
	X(CmdBeginRenderPass2, KHR) \
	X(CmdBeginRendering, KHR) \
	X(CmdDispatch, ) \
	X(CmdDispatchBase, KHR) \
	X(CmdDispatchIndirect, ) \
	X(CmdEndDebugUtilsLabelEXT, ) \
	X(CmdEndRenderPass, ) \
	X(CmdEndRenderPass2, KHR) \
	X(CmdEndRendering, KHR) \
	X(CmdEndRendering2, KHR) \
	X(CmdEndRendering2EXT, ) \
	X(CmdExecuteCommands, ) \
	X(CmdNextSubpass, ) \
	X(CmdNextSubpass2, KHR) \
	X(CreateCommandPool, ) \
	X(CreateFramebuffer, ) \
	X(CreateQueryPool, ) \
	X(CreateRenderPass, ) \
	X(CreateRenderPass2, KHR) \
	X(CreateSwapchainKHR, ) \
	X(DestroyCommandPool, ) \
	X(DestroyDevice, ) \
	X(DestroyFramebuffer, ) \
	X(DestroyRenderPass, ) \
	X(DestroySwapchainKHR, ) \
	X(DeviceWaitIdle, ) \
	X(EndCommandBuffer, ) \
	X(FreeCommandBuffers, ) \
	X(GetFenceStatus, ) \
	X(QueueBeginDebugUtilsLabelEXT, ) \
	X(QueueBindSparse, ) \
	X(QueueEndDebugUtilsLabelEXT, ) \
	X(QueuePresentKHR, ) \
	X(QueueSubmit, ) \
	X(QueueSubmit2, KHR) \
	X(QueueWaitIdle, ) \
	X(ResetCommandBuffer, ) \
	X(ResetCommandPool, ) \
	X(WaitForFences, ) \
	X(WaitSemaphores, KHR)

#define DEVICE_CALLS(X) \
	X(AllocateMemory, ) \
	X(BindBufferMemory, ) \
	X(CmdCopyQueryPoolResults, ) \
	X(CmdEndQuery, ) \
	X(CmdPipelineBarrier, ) \
	X(CmdResetQueryPool, ) \
	X(CmdWriteTimestamp, ) \
	X(CreateBuffer, ) \
	X(CreateSemaphore, ) \
	X(DestroyBuffer, ) \
	X(DestroyQueryPool, ) \
	X(DestroySemaphore, ) \
	X(FreeMemory, ) \
	X(GetBufferMemoryRequirements, ) \
	X(GetCalibratedTimestampsEXT, ) \
	X(GetDeviceQueue, ) \
	X(GetDeviceQueue2, ) \
	X(GetQueryPoolResults, ) \
	X(GetSemaphoreCounterValue, KHR) \
	X(MapMemory, ) \
	X(ResetQueryPool, EXT)
/* clang-format on */

#define FUNCTION_MEMBER(name, suffix) PFN_vk##name name;
#define FUNCTION_HOOK(name, suffix) __typeof__(*(PFN_vk##name)0) hook_##name;

/* The next layer's. One that it lacks is NULL. */
struct instance_functions {
	PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
	INSTANCE_HOOKS(FUNCTION_MEMBER)
	INSTANCE_CALLS(FUNCTION_MEMBER)
};

struct device_functions {
	PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
	DEVICE_HOOKS(FUNCTION_MEMBER)
	DEVICE_CALLS(FUNCTION_MEMBER)
};

FUNCTION_HOOK(CreateInstance, )
INSTANCE_HOOKS(FUNCTION_HOOK)
DEVICE_HOOKS(FUNCTION_HOOK)

void instance_functions_load(struct instance_functions *functions, VkInstance handle,
			     PFN_vkGetInstanceProcAddr get);
void device_functions_load(struct device_functions *functions, VkDevice handle,
			   PFN_vkGetDeviceProcAddr get);

/*
 * A vkGetInstanceProcAddr for code that the layer calls. Once an instance is made, the loader
 * answers with the top of the chain, so this gives what the next layer said at the start.
 */
VKAPI_ATTR PFN_vkVoidFunction next_instance_function(VkInstance handle, const char *name);

/* What the loader puts first in a dispatchable handle. Its children have the same. */
static inline uint64_t dispatch_key(const void *handle)
{
	return (uintptr_t)(*(void *const *)handle);
}
