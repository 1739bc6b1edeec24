/* SPDX-License-Identifier: MIT */
/*
 * A Vulkan layer that makes lavapipe look like hardware with several queues and a narrow clock.
 * The work still runs, but its timestamps follow a script, so a test knows the exact answer:
 * every batch takes 500 us, each queue starts 300 us after the one before, and the clock wraps
 * 250 us into queue 0's batch. It serves one device.
 *
 * Family 0 draws, family 1 only transfers and has 32 bits, and family 2 has no timestamps.
 * $SCRIPTED_FAULT may be lost (the fourth submit), refuses (every other one), no-timeline or
 * refuses-additions. With $SCRIPTED_REAL set there is no script, and it only claims to be hardware.
 */
#include <pthread.h>
#include <stdbool.h>
#include <vulkan/vk_layer.h>

#include "protocol/util.h"

#define QUEUES 4
#define NS_PER_TICK 1000
#define BATCH_TICKS 500
#define QUEUE_DELAY_TICKS 300
#define STAMPS_MAX 256

#define LOAD(name) next.name = (PFN_vk##name)next_instance_function(*ret, "vk" #name)
#define NEXT_ON_DEVICE(name) ((PFN_vk##name)next_device_function(device, "vk" #name))

static const VkQueueFamilyProperties families[] = {
	{ VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, QUEUES, 36, { 1, 1, 1 } },
	{ VK_QUEUE_TRANSFER_BIT, QUEUES, 32, { 1, 1, 1 } },
	{ VK_QUEUE_TRANSFER_BIT, QUEUES, 0, { 1, 1, 1 } },
};

static struct queue {
	void *loader_data;
} queues[QUEUES];

static struct stamp {
	VkCommandBuffer commands;
	VkQueryPool pool;
	uint32_t query;
	_Atomic bool is_available;
	uint64_t ticks;
} stamps[STAMPS_MAX];

static _Atomic uint32_t stamp_count;
static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;
static struct {
	PFN_vkCreateInstance CreateInstance;
	PFN_vkCreateDevice CreateDevice;
	PFN_vkGetPhysicalDeviceProperties2 GetPhysicalDeviceProperties2;
	PFN_vkEnumerateDeviceExtensionProperties EnumerateDeviceExtensionProperties;
} next;
static VkDevice device;
static VkQueue real_queue;
static const VkQueueFamilyProperties *family;

/* lavapipe uses its queue to read queries. */
static pthread_mutex_t queue_lock;

static bool is_real(void)
{
	return getenv("SCRIPTED_REAL");
}

static bool has_fault(const char *name)
{
	const char *fault = getenv("SCRIPTED_FAULT");

	return fault && streq(fault, name);
}

static void *find_link(const void *chain, VkStructureType type)
{
	const VkLayerDeviceCreateInfo *link = chain;

	while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
		link = link->pNext;
	return (void *)link;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info,
			       const VkAllocationCallbacks *allocator, VkInstance *ret)
{
	VkLayerInstanceCreateInfo *link =
		find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);

	next_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	next.CreateInstance =
		(PFN_vkCreateInstance)next_instance_function(NULL, "vkCreateInstance");

	VkResult result = next.CreateInstance(info, allocator, ret);

	if (result != VK_SUCCESS)
		return result;
	LOAD(CreateDevice);
	LOAD(GetPhysicalDeviceProperties2);
	LOAD(EnumerateDeviceExtensionProperties);
	return result;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
			     const VkAllocationCallbacks *allocator, VkDevice *ret)
{
	VkLayerDeviceCreateInfo *link =
		find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	VkDeviceQueueCreateInfo one_queue = info->pQueueCreateInfos[0];
	VkDeviceCreateInfo edited = *info;

	next_device_function = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	if (has_fault("refuses-additions") && info->enabledExtensionCount)
		return VK_ERROR_FEATURE_NOT_PRESENT;
	family = &families[one_queue.queueFamilyIndex];
	one_queue.queueFamilyIndex = 0;
	one_queue.queueCount = 1;
	edited.pQueueCreateInfos = &one_queue;

	VkResult result = next.CreateDevice(physical, &edited, allocator, ret);

	device = *ret;
	if (result != VK_SUCCESS)
		return result;
	NEXT_ON_DEVICE(GetDeviceQueue)(device, 0, 0, &real_queue);
	*(void **)real_queue = *(void **)device; /* as the loader would have */
	return result;
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice physical,
					 VkPhysicalDeviceProperties2 *ret)
{
	next.GetPhysicalDeviceProperties2(physical, ret);
	ret->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
	ret->properties.limits.timestampPeriod = is_real() ? 1 : NS_PER_TICK;
}

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *count,
						   VkQueueFamilyProperties *ret)
{
	*count = ret ? MIN(*count, ARRAY_LENGTH(families)) : ARRAY_LENGTH(families);
	if (ret)
		memcpy(ret, families, *count * sizeof(*ret));
}

/* Hides extensions by renaming them. A script cannot be calibrated. */
static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
						   uint32_t *count, VkExtensionProperties *ret)
{
	VkResult result = next.EnumerateDeviceExtensionProperties(physical, layer, count, ret);

	for (uint32_t i = 0; ret && i < *count; i++) {
		char *name = ret[i].extensionName;

		if (streq(name, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) ||
		    streq(name, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME) ||
		    (has_fault("no-timeline") &&
		     streq(name, VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME)))
			name[0] = '_';
	}
	return result;
}

static void GetDeviceQueue(VkDevice handle, uint32_t family_index, uint32_t index, VkQueue *ret)
{
	*ret = (VkQueue)&queues[index];
}

static VkResult CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
				  const VkAllocationCallbacks *allocator, VkCommandPool *ret)
{
	VkCommandPoolCreateInfo edited = *info;

	edited.queueFamilyIndex = 0;
	return NEXT_ON_DEVICE(CreateCommandPool)(device, &edited, allocator, ret);
}

static struct stamp *find_stamp(VkQueryPool pool, uint32_t query)
{
	for (uint32_t i = 0; i < stamp_count; i++)
		if (stamps[i].pool == pool && stamps[i].query == query)
			return &stamps[i];
	return NULL;
}

static void CmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage,
			      VkQueryPool pool, uint32_t query)
{
	if (is_real())
		return NEXT_ON_DEVICE(CmdWriteTimestamp)(commands, stage, pool, query);
	if (!family->timestampValidBits || stamp_count == STAMPS_MAX)
		abort();
	if (!find_stamp(pool, query)) {
		stamps[stamp_count] =
			(struct stamp){ .commands = commands, .pool = pool, .query = query };
		stamp_count++;
	}
}

static void ResetQueryPoolEXT(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
	NEXT_ON_DEVICE(ResetQueryPoolEXT)(device, pool, first, count);
	for (uint32_t query = first; query < first + count; query++)
		if (find_stamp(pool, query))
			find_stamp(pool, query)->is_available = false;
}

static VkResult GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first,
				    uint32_t count, size_t size, void *ret, VkDeviceSize stride,
				    VkQueryResultFlags flags)
{
	if (is_real()) {
		pthread_mutex_lock(&queue_lock);

		VkResult result = NEXT_ON_DEVICE(GetQueryPoolResults)(device, pool, first, count,
								      size, ret, stride, flags);

		pthread_mutex_unlock(&queue_lock);
		return result;
	}
	for (uint32_t i = 0; i < count; i++) {
		const struct stamp *stamp = find_stamp(pool, first + i);

		if (!stamp || !stamp->is_available)
			return VK_NOT_READY;
		memcpy((char *)ret + i * stride, &stamp->ticks, sizeof(stamp->ticks));
	}
	return VK_SUCCESS;
}

static void write_stamps(VkCommandBuffer commands, uint64_t ticks)
{
	for (struct stamp *stamp = stamps; stamp < stamps + stamp_count; stamp++) {
		if (stamp->commands != commands)
			continue;
		if (stamp->is_available)
			abort(); /* It was not reset. */
		stamp->ticks = ticks & ((UINT64_C(1) << family->timestampValidBits) - 1);
		stamp->is_available = true;
	}
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
	static unsigned submits;
	uint64_t begin =
		(uint64_t)((struct queue *)queue - queues) * QUEUE_DELAY_TICKS - BATCH_TICKS / 2;

	if (++submits == 4 && has_fault("lost"))
		return VK_ERROR_DEVICE_LOST;
	if (submits % 2 && has_fault("refuses"))
		return VK_ERROR_OUT_OF_DEVICE_MEMORY;
	for (uint32_t i = 0; i < infos->commandBufferCount; i++)
		write_stamps(infos->pCommandBuffers[i], i == 0 ? begin : begin + BATCH_TICKS);
	pthread_mutex_lock(&queue_lock);

	VkResult result = NEXT_ON_DEVICE(QueueSubmit)(real_queue, count, infos, fence);

	pthread_mutex_unlock(&queue_lock);
	return result;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name);
static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char *name);

#define HOOK(name)                                                                                 \
	{                                                                                          \
		"vk" #name, (PFN_vkVoidFunction)(name)                                             \
	}

static const struct {
	const char *name;
	PFN_vkVoidFunction function;
} hooks[] = {
	HOOK(CmdWriteTimestamp),
	HOOK(CreateCommandPool),
	HOOK(CreateDevice),
	HOOK(CreateInstance),
	HOOK(EnumerateDeviceExtensionProperties),
	HOOK(GetDeviceProcAddr),
	HOOK(GetDeviceQueue),
	HOOK(GetInstanceProcAddr),
	HOOK(GetPhysicalDeviceProperties2),
	HOOK(GetPhysicalDeviceQueueFamilyProperties),
	HOOK(GetQueryPoolResults),
	HOOK(QueueSubmit),
	HOOK(ResetQueryPoolEXT),
	{ "vkGetPhysicalDeviceProperties2KHR", (PFN_vkVoidFunction)GetPhysicalDeviceProperties2 },
};

static PFN_vkVoidFunction find_hook(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(hooks); i++)
		if (streq(name, hooks[i].name))
			return hooks[i].function;
	return NULL;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name)
{
	return find_hook(name) ? find_hook(name) : next_device_function(handle, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char *name)
{
	if (find_hook(name) || !next_instance_function)
		return find_hook(name);
	return next_instance_function(handle, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = GetInstanceProcAddr;
	pVersionStruct->pfnGetDeviceProcAddr = GetDeviceProcAddr;
	pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
	return VK_SUCCESS;
}
