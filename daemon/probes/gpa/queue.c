/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "daemon/probes/gpa/queue.h"
#include "protocol/util.h"

/* Only the graphics queue opens the window in which most events are counted. */
static int find_graphics_family(VkPhysicalDevice physical)
{
	VkQueueFamilyProperties families[16];
	uint32_t count = ARRAY_LENGTH(families);

	vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
	for (uint32_t i = 0; i < count; i++)
		if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT &&
		    families[i].timestampValidBits)
			return (int)i;
	return -ENOTSUP;
}

static int create_device(struct gpa_queue *queue, VkPhysicalDevice physical,
			 const struct amd_chip *chip, uint32_t family)
{
	VkPhysicalDeviceGpaFeaturesAMD features = chip->features;
	VkDeviceQueueCreateInfo queue_info = { .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
					       .queueFamilyIndex = family,
					       .queueCount = 1,
					       .pQueuePriorities = &(float){ 1 } };
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
		.pNext = &features,
		.queueCreateInfoCount = 1,
		.pQueueCreateInfos = &queue_info,
		.enabledExtensionCount = 1,
		.ppEnabledExtensionNames = &(const char *){ VK_AMD_GPA_INTERFACE_EXTENSION_NAME },
	};
	VkDevice device;

	if (vkCreateDevice(physical, &info, NULL, &device) != VK_SUCCESS)
		return -EIO;
	vkGetDeviceQueue(device, family, 0, &queue->queue);
	return amd_driver_load(&queue->driver, device, vkGetDeviceProcAddr);
}

static int create_objects(struct gpa_queue *queue, uint32_t family)
{
	VkDevice device = queue->driver.device;
	VkFenceCreateInfo fence = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	VkQueryPoolCreateInfo stamp = { .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
					.queryType = VK_QUERY_TYPE_TIMESTAMP,
					.queryCount = 1 };
	VkCommandPoolCreateInfo pool = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
					 .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
					 .queueFamilyIndex = family };

	if (vkCreateFence(device, &fence, NULL, &queue->fence) != VK_SUCCESS ||
	    vkCreateQueryPool(device, &stamp, NULL, &queue->stamp) != VK_SUCCESS ||
	    vkCreateCommandPool(device, &pool, NULL, &queue->pool) != VK_SUCCESS)
		return -ENOMEM;

	VkCommandBufferAllocateInfo commands = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandPool = queue->pool,
		.commandBufferCount = 1,
	};

	return vkAllocateCommandBuffers(device, &commands, &queue->commands) ? -ENOMEM : 0;
}

int gpa_queue_open(struct gpa_queue *queue, const struct capture_gpu *gpu,
		   const struct amd_chip *chip)
{
	int family = find_graphics_family(gpu->physical);
	int r = family < 0 ? family : create_device(queue, gpu->physical, chip, family);

	queue->tick_ns = chip->tick_ns;
	return r < 0 ? r : create_objects(queue, family);
}

int gpa_queue_begin(struct gpa_queue *queue)
{
	VkCommandBufferBeginInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
					  .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };

	if (vkBeginCommandBuffer(queue->commands, &info) != VK_SUCCESS)
		return -EIO;
	vkCmdResetQueryPool(queue->commands, queue->stamp, 0, 1);
	vkCmdWriteTimestamp(queue->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queue->stamp, 0);
	return 0;
}

int gpa_queue_run(struct gpa_queue *queue)
{
	VkDevice device = queue->driver.device;
	VkSubmitInfo info = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
			      .commandBufferCount = 1,
			      .pCommandBuffers = &queue->commands };
	uint64_t submitted_ns = now_ns(), ticks;

	if (vkEndCommandBuffer(queue->commands) != VK_SUCCESS ||
	    vkQueueSubmit(queue->queue, 1, &info, queue->fence) != VK_SUCCESS ||
	    vkWaitForFences(device, 1, &queue->fence, VK_TRUE, UINT64_MAX) != VK_SUCCESS ||
	    vkResetFences(device, 1, &queue->fence) != VK_SUCCESS ||
	    vkGetQueryPoolResults(device, queue->stamp, 0, 1, sizeof(ticks), &ticks, sizeof(ticks),
				  VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
		return -EIO;

	/*
	 * The GPU's clock gives the time since the last run, free of this thread's delays. It ran
	 * between the submit and now, which is all the calibration that it takes.
	 */
	double guess_ns = queue->time_ns + (double)(ticks - queue->ticks) * queue->tick_ns;
	uint64_t finished_ns = now_ns();

	if (!queue->time_ns || guess_ns <= (double)submitted_ns)
		queue->time_ns = submitted_ns;
	else
		queue->time_ns = guess_ns < (double)finished_ns ? (uint64_t)guess_ns : finished_ns;
	queue->ticks = ticks;
	return 0;
}

static int open_render_node(const struct capture_gpu *gpu)
{
	VkPhysicalDeviceDrmPropertiesEXT drm = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT
	};
	VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
					    .pNext = &drm };
	char path[64];

	if (vulkan_has_extension(gpu->extensions, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME))
		gpu->get_properties(gpu->physical, &all);
	if (!drm.hasRender)
		return -ENODEV;
	snprintf(path, sizeof(path), "/dev/dri/renderD%" PRId64, drm.renderMinor);

	int fd = open(path, O_RDWR | O_CLOEXEC);

	return fd < 0 ? -EIO : fd;
}

int gpa_queue_reserve_vmid(struct gpa_queue *queue, const struct capture_gpu *gpu)
{
	if (queue->vmid_owner)
		return 0;

	autoclose int node = open_render_node(gpu);
	amdgpu_device_handle device;
	uint32_t major, minor;

	/* A driver that is not on DRM has no VMID for us to reserve. */
	if (node < 0)
		return node == -ENODEV ? 0 : node;
	/* libdrm has one handle for a GPU in a process, so this is the driver's address space. */
	if (amdgpu_device_initialize(node, &major, &minor, &device) < 0)
		return -EIO;
	if (amdgpu_vm_reserve_vmid(device, 0) < 0) {
		amdgpu_device_deinitialize(device);
		return -EBUSY;
	}
	queue->vmid_owner = device;
	return 0;
}

void gpa_queue_free_vmid(struct gpa_queue *queue)
{
	if (!queue->vmid_owner)
		return;
	amdgpu_vm_unreserve_vmid(queue->vmid_owner, 0);
	amdgpu_device_deinitialize(queue->vmid_owner);
	queue->vmid_owner = NULL;
}

void gpa_queue_close(struct gpa_queue *queue)
{
	VkDevice device = queue->driver.device;

	gpa_queue_free_vmid(queue);
	if (device) {
		vkDestroyCommandPool(device, queue->pool, NULL);
		vkDestroyQueryPool(device, queue->stamp, NULL);
		vkDestroyFence(device, queue->fence, NULL);
		vkDestroyDevice(device, NULL);
	}
	*queue = (struct gpa_queue){ 0 };
}
