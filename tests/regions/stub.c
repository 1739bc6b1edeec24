/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "protocol/util.h"
#include "tests/regions/stub.h"

#define LARGEST_ALLOCATION (16U << 20)

struct stub stub;

/* A buffer's handle is one of these, and a memory's handle is its bytes. */
struct stub_buffer {
	VkDeviceSize size;
	VkDeviceMemory memory;
};

arm_limits stub_limits(uint32_t counters, VkExtent2D region, uint32_t region_alignment,
		       uint32_t row_alignment)
{
	return (arm_limits){ .maxPerRegionPerformanceCounters = counters,
			     .performanceCounterRegionSize = region,
			     .rowStrideAlignment = row_alignment,
			     .regionAlignment = region_alignment,
			     .identityTransformOrder = VK_TRUE };
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *ret)
{
	snprintf(ret->properties.deviceName, sizeof(ret->properties.deviceName), "%s",
		 stub.device_name ? stub.device_name : "");
	*(arm_limits *)ret->pNext = stub.limits;
}

static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *ret)
{
	((VkPhysicalDevicePerformanceCountersByRegionFeaturesARM *)ret->pNext)
		->performanceCountersByRegion = VK_TRUE;
}

static void get_families(VkPhysicalDevice physical, uint32_t *count, VkQueueFamilyProperties *ret)
{
	*count = 2;
	if (ret)
		ret[0] = ret[1] = (VkQueueFamilyProperties){ .queueFlags = VK_QUEUE_GRAPHICS_BIT };
}

static void get_memory(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *ret)
{
	ret->memoryTypeCount = 2;
	ret->memoryTypes[1].propertyFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
}

static VkResult enumerate(VkPhysicalDevice physical, uint32_t family, uint32_t *count,
			  VkPerformanceCounterARM *ids, VkPerformanceCounterDescriptionARM *about)
{
	uint32_t found = 0;

	for (uint32_t i = 0; i < stub.counter_count && (!ids || found < *count); i++) {
		if (!(stub.counters[i].families & 1U << family))
			continue;
		if (ids) {
			ids[found].counterID = stub.counters[i].id;
			memccpy(about[found].name, stub.counters[i].name, '\0',
				sizeof(about->name));
		}
		found++;
	}
	*count = found;
	return VK_SUCCESS;
}

static struct stub_buffer *buffer_of(VkBuffer handle)
{
	return (struct stub_buffer *)(uintptr_t)handle;
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
			      const VkAllocationCallbacks *allocator, VkBuffer *ret)
{
	struct stub_buffer *buffer = malloc(sizeof(*buffer));

	buffer->size = info->size;
	*ret = (VkBuffer)(uintptr_t)buffer;
	return VK_SUCCESS;
}

static void destroy_buffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
	free(buffer_of(buffer));
}

static void get_requirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *ret)
{
	*ret = (VkMemoryRequirements){ buffer_of(buffer)->size, 1, UINT32_MAX };
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
			 const VkAllocationCallbacks *allocator, VkDeviceMemory *ret)
{
	if (info->allocationSize > LARGEST_ALLOCATION || info->memoryTypeIndex != 1)
		return VK_ERROR_OUT_OF_DEVICE_MEMORY;
	*ret = (VkDeviceMemory)(uintptr_t)memset(malloc(info->allocationSize), 0xee,
						 info->allocationSize);
	return VK_SUCCESS;
}

static void free_memory(VkDevice device, VkDeviceMemory memory,
			const VkAllocationCallbacks *allocator)
{
	free((void *)(uintptr_t)memory);
}

static VkResult bind_memory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
			    VkDeviceSize offset)
{
	buffer_of(buffer)->memory = memory;
	return VK_SUCCESS;
}

static VkResult map(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
		    VkMemoryMapFlags flags, void **ret)
{
	*ret = (void *)(uintptr_t)memory;
	return VK_SUCCESS;
}

static VkResult synchronise(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges)
{
	return VK_SUCCESS;
}

static VkDeviceAddress get_address(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
	return (uintptr_t)buffer_of(info->buffer)->memory;
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
		    VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *memory,
		    uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
		    uint32_t image_count, const VkImageMemoryBarrier *images)
{
}

static PFN_vkVoidFunction get_device_proc(VkDevice device, const char *name)
{
#define OFFER(api, function)                                                                       \
	if (streq(name, "vk" #api))                                                                \
	return (PFN_vkVoidFunction)(function)
	OFFER(GetPhysicalDeviceQueueFamilyProperties, get_families);
	OFFER(GetPhysicalDeviceMemoryProperties, get_memory);
	OFFER(EnumeratePhysicalDeviceQueueFamilyPerformanceCountersByRegionARM, enumerate);
	OFFER(CreateBuffer, create_buffer);
	OFFER(DestroyBuffer, destroy_buffer);
	OFFER(GetBufferMemoryRequirements, get_requirements);
	OFFER(AllocateMemory, allocate);
	OFFER(FreeMemory, free_memory);
	OFFER(BindBufferMemory, bind_memory);
	OFFER(MapMemory, map);
	OFFER(FlushMappedMemoryRanges, synchronise);
	OFFER(InvalidateMappedMemoryRanges, synchronise);
	OFFER(GetBufferDeviceAddressKHR, get_address);
	OFFER(CmdPipelineBarrier, barrier);
	return NULL;
}

static PFN_vkVoidFunction get_instance_proc(VkInstance instance, const char *name)
{
	return get_device_proc(NULL, name);
}

struct capture *stub_open(void)
{
	VkExtensionProperties extension = { VK_ARM_PERFORMANCE_COUNTERS_BY_REGION_EXTENSION_NAME,
					    1 };
	struct capture_gpu gpu = { .get_proc = get_instance_proc,
				   .get_properties = get_properties,
				   .get_features = get_features,
				   .extensions = &(struct vulkan_extensions){ &extension, 1 } };
	struct capture *capture = capture_open(&gpu, NULL);

	if (capture && capture_attach(capture, NULL, get_device_proc) < 0)
		abort();
	return capture;
}

void stub_plan(struct capture *capture, uint32_t first, uint32_t count)
{
	autofree struct plan_entry *entries = calloc(count + 1, sizeof(*entries));

	for (uint32_t i = 0; i < count; i++)
		entries[i].counter = first + i;
	capture_plan(capture,
		     &(struct plan){ .entries = entries,
				     .entry_count = count,
				     .weights = &(float){ 1 },
				     .pass_count = 1 },
		     0);
}

struct capture_sample *stub_record(struct capture *capture, const struct capture_render_pass *pass,
				   const VkRenderPassPerformanceCountersByRegionBeginInfoARM **ret)
{
	struct capture_sample *sample = capture_take(capture);

	if (!sample)
		return NULL;
	capture_begin(sample, NULL);
	*ret = capture_begin_render_pass(sample, pass, NULL);
	capture_end_render_pass(sample);
	capture_end(sample);
	return sample;
}
