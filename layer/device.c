/* SPDX-License-Identifier: MIT */
/* Makes and destroys devices. */
#include "layer/device.h"
#include "layer/chain.h"
#include "layer/command-buffer.h"
#include "layer/feed.h"
#include "layer/queue.h"

struct map devices;

/* The arguments of one vkCreateDevice. */
struct creation {
	struct instance *instance;
	VkPhysicalDevice physical;
	const VkDeviceCreateInfo *info;
	const VkAllocationCallbacks *allocator;
	VkDevice *ret;
	VkLayerDeviceCreateInfo *link;
	VkLayerDeviceLink *next;
	struct vulkan_extensions extensions;
};

static VkLayerDeviceCreateInfo *find_loader_info(const void *head, VkLayerFunction function)
{
	const VkLayerDeviceCreateInfo *found;

	while ((found = chain_find(head, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)) &&
	       found->function != function)
		head = found;
	return (VkLayerDeviceCreateInfo *)found;
}

/* lavapipe's vkGetQueryPoolResults waits for the whole device to be idle. */
static bool may_read_on_host(const struct device *device, const VkPhysicalDeviceProperties *gpu)
{
	return device->features.host_reset && gpu->deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU &&
	       !streq(device->identity.driver, "llvmpipe");
}

static struct capture *open_capture(const struct creation *creation)
{
	const struct instance *instance = creation->instance;
	struct capture_gpu gpu = { .instance = instance->handle,
				   .physical = creation->physical,
				   .get_proc = next_instance_function,
				   .get_properties = instance->vk.GetPhysicalDeviceProperties2,
				   .get_features = instance->vk.GetPhysicalDeviceFeatures2,
				   .extensions = &creation->extensions };

	return capture_open(&gpu, creation->info);
}

static void close_capture(struct device *device)
{
	capture_close(device->capture);
	device->capture = NULL;
}

static bool describe(struct device *device, struct creation *creation)
{
	const struct instance_functions *vk = &creation->instance->vk;
	VkPhysicalDevice physical = creation->physical;
	VkPhysicalDeviceProperties2 gpu = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2
	};
	uint32_t count = 0;

	vk->GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
	device->families = calloc(count, sizeof(*device->families));
	if (!device->families ||
	    vulkan_list_extensions(physical, vk->EnumerateDeviceExtensionProperties,
				   &creation->extensions) < 0)
		return false;
	vk->GetPhysicalDeviceQueueFamilyProperties(physical, &count, device->families);
	vk->GetPhysicalDeviceMemoryProperties(physical, &device->memory);
	vk->GetPhysicalDeviceProperties2(physical, &gpu);
	vulkan_identify(physical, vk->GetPhysicalDeviceProperties2, &creation->extensions,
			&device->identity);

	device->clock.ns_per_tick = gpu.properties.limits.timestampPeriod;
	if (device->clock.ns_per_tick > 0)
		device->features = features_available(creation->instance, physical,
						      &creation->extensions, creation->info);
	if (device->features.timeline)
		device->capture = open_capture(creation);
	device->reads_on_host = may_read_on_host(device, &gpu.properties);
	device->hides_frame_boundary =
		!vulkan_has_extension(&creation->extensions, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME);
	return true;
}

static VkResult create_below(struct device *device, const struct creation *creation)
{
	PFN_vkCreateDevice create = (PFN_vkCreateDevice)creation->next->pfnNextGetInstanceProcAddr(
		creation->instance->handle, "vkCreateDevice");
	VkDeviceCreateInfo info = *creation->info;
	VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
	struct arena arena = { 0 };

	creation->link->u.pLayerInfo = creation->next->pNext;
	if ((!device->hides_frame_boundary || features_hide_frame_boundary(&info, &arena)) &&
	    features_enable(&device->features, &info, &arena) &&
	    (!device->capture || features_enable_capture(&device->capture->needs, &info, &arena)))
		result = create(creation->physical, &info, creation->allocator, creation->ret);
	arena_release(&arena);
	return result;
}

/* Asks for less and less, and in the end for just what the program did. */
static VkResult create_with_features(struct device *device, const struct creation *creation)
{
	VkResult result = create_below(device, creation);

	if (result != VK_SUCCESS && device->capture) {
		close_capture(device);
		result = create_below(device, creation);
	}
	if (result != VK_SUCCESS && device->features.timeline) {
		device->features = (struct features){ 0 };
		result = create_below(device, creation);
	}
	return result;
}

static bool set_up(struct device *device, const struct creation *creation)
{
	const VkDeviceCreateInfo *info = creation->info;

	device->handle = *creation->ret;
	device_functions_load(&device->vk, device->handle,
			      creation->next->pfnNextGetDeviceProcAddr);
	if (device->capture &&
	    capture_attach(device->capture, device->handle, device->vk.GetDeviceProcAddr) < 0)
		close_capture(device);
	device->exports_fences = device_info_has(info, VK_KHR_EXTERNAL_FENCE_FD_EXTENSION_NAME);
	frames_init(&device->frames, device_info_has(info, VK_KHR_SWAPCHAIN_EXTENSION_NAME),
		    device_info_has(info, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME));
	return queues_create(device, info) &&
	       map_add(&devices, dispatch_key(device->handle), device) == 0;
}

static void tear_down(struct device *device, const VkAllocationCallbacks *allocator)
{
	command_buffers_release(device);
	close_capture(device);
	map_release(&device->render_passes, free);
	map_release(&device->framebuffer_layers, NULL);
	queues_destroy(device);
	query_store_release(device);
	rotation_reset(&device->regions.rotation);
	frames_release(&device->frames);
	buffer_release(&device->query_results);
	buffer_release(&device->readings);
	device->vk.DestroyDevice(device->handle, allocator);
}

static VkResult create_device(struct device *device, struct creation *creation)
{
	const VkLayerDeviceCreateInfo *callback =
		find_loader_info(creation->info, VK_LOADER_DATA_CALLBACK);

	creation->link = find_loader_info(creation->info, VK_LAYER_LINK_INFO);
	if (!creation->link || !callback)
		return VK_ERROR_INITIALIZATION_FAILED;
	creation->next = creation->link->u.pLayerInfo;
	device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
	if (!describe(device, creation))
		return VK_ERROR_OUT_OF_HOST_MEMORY;

	VkResult result = create_with_features(device, creation);

	if (result != VK_SUCCESS)
		return result;
	if (!set_up(device, creation)) {
		tear_down(device, creation->allocator);
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	feed_start(device);
	return VK_SUCCESS;
}

static void device_free(struct device *device)
{
	close_capture(device);
	free(device->families);
	free(device);
}

VkResult hook_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
			   const VkAllocationCallbacks *allocator, VkDevice *ret)
{
	struct creation creation = { .instance = instance_of(physical),
				     .physical = physical,
				     .info = info,
				     .allocator = allocator,
				     .ret = ret };
	struct device *device = calloc(1, sizeof(*device));

	if (!device)
		return VK_ERROR_OUT_OF_HOST_MEMORY;

	VkResult result = create_device(device, &creation);

	free(creation.extensions.items);
	if (result != VK_SUCCESS)
		device_free(device);
	return result;
}

void hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
	if (!handle)
		return;

	struct device *device = map_remove(&devices, dispatch_key(handle));

	feed_stop(device);
	tear_down(device, allocator);
	feed_end(device);
	device_free(device);
}
