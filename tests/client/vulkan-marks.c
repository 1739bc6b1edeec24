/* SPDX-License-Identifier: MIT */
/* Marks five frames of two submits each, which the layer alone would take for ten. */
#include <dlfcn.h>
#include <err.h>
#include <gpuc.h>
#include <math.h>
#include <vulkan/vulkan.h>

#define FRAMES 5

static void require(VkResult result)
{
	if (result < VK_SUCCESS)
		errx(1, "Vulkan error %d", result);
}

static VkDevice create_device(VkInstance instance)
{
	VkDeviceQueueCreateInfo queue = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
		.queueCount = 1,
		.pQueuePriorities = &(float){ 1 },
	};
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
		.queueCreateInfoCount = 1,
		.pQueueCreateInfos = &queue,
	};
	VkPhysicalDevice physical;
	VkDevice device;

	require(vkEnumeratePhysicalDevices(instance, &(uint32_t){ 1 }, &physical));
	require(vkCreateDevice(physical, &info, NULL, &device));
	return device;
}

static void draw_view(VkDevice device, VkCommandPool pool)
{
	VkCommandBufferAllocateInfo allocation = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandPool = pool,
		.commandBufferCount = 1,
	};
	VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
	VkCommandBuffer commands;
	VkSubmitInfo submit = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.commandBufferCount = 1,
		.pCommandBuffers = &commands,
	};
	VkQueue queue;

	vkGetDeviceQueue(device, 0, 0, &queue);
	require(vkAllocateCommandBuffers(device, &allocation, &commands));
	require(vkBeginCommandBuffer(commands, &begin));
	require(vkEndCommandBuffer(commands));
	require(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
	require(vkQueueWaitIdle(queue));
}

int main(void)
{
	VkInstanceCreateInfo instance_info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO };
	VkCommandPoolCreateInfo pool_info = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO };
	struct gpuc_marker *marker;
	VkInstance instance;
	VkCommandPool pool;

	/* Before the layer is loaded, so that the marker has to notice it later. */
	if (gpuc_marker_new(NULL, &marker) < 0)
		errx(1, "no marker");
	require(vkCreateInstance(&instance_info, NULL, &instance));

	VkDevice device = create_device(instance);

	/* Leaks in a driver that was unloaded cannot be suppressed by its name. */
	dlopen("libvulkan_lvp.so", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	require(vkCreateCommandPool(device, &pool_info, NULL, &pool));
	for (int frame = 0; frame < FRAMES; frame++) {
		gpuc_marker_begin_frame(marker);
		for (int view = 0; view < 2; view++) {
			gpuc_marker_add_view(marker, view == 1);
			draw_view(device, pool);
		}
		gpuc_marker_end_frame(marker, NAN);
	}
	vkDestroyCommandPool(device, pool, NULL);
	vkDestroyDevice(device, NULL);
	vkDestroyInstance(instance, NULL);
	gpuc_marker_free(marker);
	return 0;
}
