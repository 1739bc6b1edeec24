/* SPDX-License-Identifier: MIT */
/* The commands that the layer follows, other than render passes. Draws never come here. */
#include "layer/command-buffer.h"

void hook_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);

	if (device->vk.CmdBeginDebugUtilsLabelEXT)
		device->vk.CmdBeginDebugUtilsLabelEXT(handle, label);
	if (buffer)
		recording_add_label(&buffer->recording, label ? label->pLabelName : NULL);
}

void hook_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);

	if (buffer)
		recording_add_event(&buffer->recording, (struct event){ .type = EVENT_LABEL_END });
	if (device->vk.CmdEndDebugUtilsLabelEXT)
		device->vk.CmdEndDebugUtilsLabelEXT(handle);
}

static const struct device_functions *before_dispatch(VkCommandBuffer handle)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);

	if (buffer && !buffer->recording.is_in_span)
		recording_begin_span(&buffer->recording, 1);
	return &device->vk;
}

void hook_CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
	before_dispatch(handle)->CmdDispatch(handle, x, y, z);
}

void hook_CmdDispatchBase(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z,
			  uint32_t x, uint32_t y, uint32_t z)
{
	before_dispatch(handle)->CmdDispatchBase(handle, base_x, base_y, base_z, x, y, z);
}

void hook_CmdDispatchIndirect(VkCommandBuffer handle, VkBuffer arguments, VkDeviceSize offset)
{
	before_dispatch(handle)->CmdDispatchIndirect(handle, arguments, offset);
}

void hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
			     const VkCommandBuffer *secondaries)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);

	if (!buffer)
		return device->vk.CmdExecuteCommands(handle, count, secondaries);

	struct recording *recording = &buffer->recording;
	bool may_draw_on = recording->is_in_pass && recording->is_in_span;

	recording_end_span(recording);
	if (recording->sample && !recording->is_in_pass)
		capture_execute_secondaries(recording->sample);
	device->vk.CmdExecuteCommands(handle, count, secondaries);
	for (uint32_t i = 0; i < count; i++) {
		const struct command_buffer *secondary = command_buffer_of(device, secondaries[i]);

		if (secondary)
			recording_include(recording, &secondary->recording);
	}
	if (may_draw_on)
		recording_begin_span(recording, buffer->views);
}

VkResult hook_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *info,
			      const VkAllocationCallbacks *allocator, VkQueryPool *ret)
{
	struct device *device = device_of(handle);

	if (info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS)
		device->program_counts_statistics = true;
	return device->vk.CreateQueryPool(handle, info, allocator, ret);
}

/* The program may have made its first statistics pool since this span began. */
static const struct device_functions *before_query(VkCommandBuffer handle)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer =
		device->program_counts_statistics ? command_buffer_of(device, handle) : NULL;

	if (buffer && buffer->recording.span_pool) {
		recording_end_span(&buffer->recording);
		recording_begin_span(&buffer->recording, 1);
	}
	return &device->vk;
}

void hook_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
			VkQueryControlFlags flags)
{
	before_query(handle)->CmdBeginQuery(handle, pool, query, flags);
}

void hook_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
				  VkQueryControlFlags flags, uint32_t index)
{
	before_query(handle)->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
}
