/* SPDX-License-Identifier: MIT */
/* `scenario` lists the scenarios, and `scenario NAME` runs one. */
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

#include "tests/models/scenario.h"

#include "tests/programs/empty.comp.inc"

VkInstance instance;
VkPhysicalDevice physical;
VkDevice device;
VkCommandBufferUsageFlags buffer_usage;

static VkQueue queue;
static VkCommandPool pool;

void check(bool holds, const char *text, const char *file, int line)
{
	if (!holds)
		errx(EXIT_FAILURE, "%s:%d: false: %s", file, line, text);
}

static void open_instance(void)
{
	VkApplicationInfo application = { .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
					  .apiVersion = VK_API_VERSION_1_3 };
	VkInstanceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
				      .pApplicationInfo = &application };

	OK(vkCreateInstance(&info, NULL, &instance));
	OK(vkEnumeratePhysicalDevices(instance, &(uint32_t){ 1 }, &physical));
}

void open_device(const char *extension, const void *features)
{
	VkDeviceQueueCreateInfo queues = { .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
					   .queueCount = 1,
					   .pQueuePriorities = &(float){ 1 } };
	VkDeviceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
				    .pNext = features,
				    .queueCreateInfoCount = 1,
				    .pQueueCreateInfos = &queues,
				    .enabledExtensionCount = extension != NULL,
				    .ppEnabledExtensionNames = &extension };
	VkCommandPoolCreateInfo commands = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO };

	OK(vkCreateDevice(physical, &info, NULL, &device));
	OK(vkCreateCommandPool(device, &commands, NULL, &pool));
	vkGetDeviceQueue(device, 0, 0, &queue);
}

VkCommandBuffer begin_buffer(VkCommandBufferLevel level)
{
	VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
					     pool, level, 1 };
	VkCommandBufferInheritanceInfo inherited = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO
	};
	VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
					   .flags = buffer_usage,
					   .pInheritanceInfo = &inherited };
	VkCommandBuffer commands;

	OK(vkAllocateCommandBuffers(device, &info, &commands));
	OK(vkBeginCommandBuffer(commands, &begin));
	return commands;
}

void submit(VkCommandBuffer commands, const void *chain)
{
	VkSubmitInfo info = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
			      .pNext = chain,
			      .commandBufferCount = 1,
			      .pCommandBuffers = &commands };

	OK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
}

void finish(VkCommandBuffer commands)
{
	OK(vkEndCommandBuffer(commands));
	submit(commands, NULL);
	OK(vkQueueWaitIdle(queue));
}

VkBuffer create_buffer(VkDeviceSize size, VkBufferUsageFlags usage, VkMemoryAllocateFlags flags,
		       VkDeviceMemory *ret_memory)
{
	VkBufferCreateInfo info = { .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
				    .size = size,
				    .usage = usage };
	VkMemoryAllocateFlagsInfo more = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
					   .flags = flags };
	VkMemoryAllocateInfo memory = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &more, size, 0 };
	VkBuffer buffer;

	OK(vkCreateBuffer(device, &info, NULL, &buffer));
	OK(vkAllocateMemory(device, &memory, NULL, ret_memory));
	OK(vkBindBufferMemory(device, buffer, *ret_memory, 0));
	return buffer;
}

void copy_bytes(VkCommandBuffer commands, VkDeviceSize size)
{
	const VkFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
	VkDeviceMemory memory;
	VkBuffer buffer = create_buffer(2 * size, usage, 0, &memory);

	vkCmdCopyBuffer(commands, buffer, buffer, 1, &(VkBufferCopy){ 0, size, size });
}

VkPipelineShaderStageCreateInfo create_stage(VkShaderStageFlagBits stage, const uint32_t *code,
					     size_t size)
{
	VkShaderModuleCreateInfo module = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
					    size, code };
	VkPipelineShaderStageCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
		.stage = stage,
		.pName = "main"
	};

	OK(vkCreateShaderModule(device, &module, NULL, &info.module));
	return info;
}

void dispatch(VkCommandBuffer commands, uint32_t groups)
{
	VkPipelineLayoutCreateInfo layout = {
		.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO
	};
	VkComputePipelineCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
		.stage = create_stage(VK_SHADER_STAGE_COMPUTE_BIT, empty_comp, sizeof(empty_comp)),
	};
	VkPipeline pipeline;

	OK(vkCreatePipelineLayout(device, &layout, NULL, &info.layout));
	OK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
	vkCmdDispatch(commands, groups, 1, 1);
}

void run_elsewhere(const char *name)
{
	char *arguments[] = { (char *)"scenario", (char *)name, NULL };
	pid_t child;
	int status;

	CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) == 0);
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
	const struct scenario *const lists[] = { gpa_scenarios, gpa_rule_scenarios, radv_scenarios,
						 mali_scenarios };

	for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
		for (const struct scenario *item = lists[i]; item->name; item++) {
			if (argc < 2) {
				printf("%s %s %s\n", item->model, item->name,
				       item->rule ? item->rule : "");
			} else if (streq(argv[1], item->name)) {
				open_instance();
				item->run();
				/* Scenarios clean nothing up, and lavapipe may still be at work. */
				_exit(EXIT_SUCCESS);
			}
		}
	}
	return argc < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
