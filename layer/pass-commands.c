/* SPDX-License-Identifier: MIT */
#include "layer/pass-commands.h"
#include "layer/chain.h"
#include "layer/render-pass.h"

#define RENDERING_CONTENTS_INLINE_BIT 0x10 /* of VK_KHR_maintenance7 */

static void begin_span(struct command_buffer *buffer, uint32_t views)
{
	struct recording *recording = &buffer->recording;

	buffer->views = views;
	if (!views) {
		recording->takes_statistics = false;
		share_miss(&recording->spans, GPUC_STATUS_FAILED);
	}
	recording_begin_span(recording, views);
}

void render_pass_continue(struct command_buffer *buffer,
			  const VkCommandBufferInheritanceInfo *inherited)
{
	struct map *passes = &buffer->recording.device->render_passes;
	const VkCommandBufferInheritanceRenderingInfo *rendering =
		chain_find(inherited, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);

	buffer->recording.is_in_pass = true;
	if (inherited->renderPass)
		begin_span(buffer, views_in(map_get(passes, (uint64_t)inherited->renderPass),
					    inherited->subpass));
	else
		begin_span(buffer, count_views(rendering ? rendering->viewMask : 0));
}

/* A command that is on its way to the driver. */
struct command {
	const struct device_functions *vk;
	struct command_buffer *buffer; /* may be NULL */
};

/* No span crosses the edge of a subpass. */
static struct command before_edge(VkCommandBuffer handle)
{
	struct device *device = device_of(handle);
	struct command_buffer *buffer = command_buffer_of(device, handle);

	if (buffer)
		recording_end_span(&buffer->recording);
	return (struct command){ &device->vk, buffer };
}

static void enter_pass(struct command_buffer *buffer, struct pass_shape shape,
		       VkRenderingFlags flags)
{
	struct recording *recording = &buffer->recording;

	recording->may_resume = false;
	if (!(flags & VK_RENDERING_RESUMING_BIT))
		recording_add_event(recording,
				    (struct event){ .type = EVENT_PASS_BEGIN, .shape = shape });
	recording->is_in_pass = true;
	buffer->will_suspend = flags & VK_RENDERING_SUSPENDING_BIT;
}

static void after_pass(struct command_buffer *buffer)
{
	if (!buffer)
		return;
	if (buffer->recording.sample)
		capture_end_render_pass(buffer->recording.sample);
	regions_end_pass(&buffer->recording);
	buffer->recording.is_in_pass = false;
	buffer->recording.is_suspended = buffer->will_suspend;
	if (!buffer->will_suspend)
		recording_add_event(&buffer->recording, (struct event){ .type = EVENT_PASS_END });
}

static const void *begin_capture(struct command_buffer *buffer, struct capture_render_pass *pass,
				 const void *next)
{
	if (buffer->recording.sample)
		return capture_begin_render_pass(buffer->recording.sample, pass, next);
	pass->family = buffer->pool->family;
	pass->is_protected = buffer->pool->is_protected;
	return regions_begin_pass(&buffer->recording, pass, next);
}

static void sample_render_pass(struct command_buffer *buffer, VkRenderPassBeginInfo *info,
			       VkSubpassContents contents)
{
	const struct render_pass *known = buffer->render_pass;
	struct map *layers = &buffer->recording.device->framebuffer_layers;
	struct capture_render_pass pass = {
		.area = info->renderArea,
		.subpasses = known ? known->subpass_count : 0,
		.layers = (uint32_t)(uintptr_t)map_get(layers, (uint64_t)info->framebuffer),
		.multiview = known && known->is_multiview,
		.has_density_map = known && known->has_density_map,
	};

	pass.may_run_secondaries = contents != VK_SUBPASS_CONTENTS_INLINE || pass.subpasses != 1;
	info->pNext = begin_capture(buffer, &pass, info->pNext);
}

/* `info` is a copy, whose chain may be added to. */
static struct command before_render_pass(VkCommandBuffer handle, VkRenderPassBeginInfo *info,
					 VkSubpassContents contents)
{
	struct command command = before_edge(handle);
	struct command_buffer *buffer = command.buffer;

	if (!buffer)
		return command;

	const struct render_pass *pass =
		map_get(&buffer->recording.device->render_passes, (uint64_t)info->renderPass);

	buffer->render_pass = pass;
	buffer->subpass = 0;
	enter_pass(buffer, pass ? pass->shape : (struct pass_shape){ 0 }, 0);
	if (buffer->recording.sample || device_measures_passes(buffer->recording.device))
		sample_render_pass(buffer, info, contents);
	return command;
}

/* Where secondaries do the drawing, they count it too. */
static void after_subpass_begin(struct command_buffer *buffer, VkSubpassContents contents)
{
	if (!buffer)
		return;
	if (contents != VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS)
		begin_span(buffer, views_in(buffer->render_pass, buffer->subpass));
	buffer->subpass++;
}

void hook_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
			     VkSubpassContents contents)
{
	VkRenderPassBeginInfo edited = *info;
	struct command command = before_render_pass(handle, &edited, contents);

	command.vk->CmdBeginRenderPass(handle, &edited, contents);
	after_subpass_begin(command.buffer, contents);
}

void hook_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
			      const VkSubpassBeginInfo *subpass)
{
	VkRenderPassBeginInfo edited = *info;
	struct command command = before_render_pass(handle, &edited, subpass->contents);

	command.vk->CmdBeginRenderPass2(handle, &edited, subpass);
	after_subpass_begin(command.buffer, subpass->contents);
}

void hook_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
	struct command command = before_edge(handle);

	command.vk->CmdNextSubpass(handle, contents);
	after_subpass_begin(command.buffer, contents);
}

void hook_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
			  const VkSubpassEndInfo *end)
{
	struct command command = before_edge(handle);

	command.vk->CmdNextSubpass2(handle, begin, end);
	after_subpass_begin(command.buffer, begin->contents);
}

void hook_CmdEndRenderPass(VkCommandBuffer handle)
{
	struct command command = before_edge(handle);

	command.vk->CmdEndRenderPass(handle);
	after_pass(command.buffer);
}

void hook_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *end)
{
	struct command command = before_edge(handle);

	command.vk->CmdEndRenderPass2(handle, end);
	after_pass(command.buffer);
}

static uint8_t use_of_attachment(const VkRenderingAttachmentInfo *attachment)
{
	return attachment && attachment->imageView ? use_of(attachment->loadOp) : 0;
}

static struct pass_shape shape_of(const VkRenderingInfo *info)
{
	struct pass_shape shape = { .depth = use_of_attachment(info->pDepthAttachment),
				    .views = count_views(info->viewMask) };

	for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
		shape.color |= use_of_attachment(&info->pColorAttachments[i]);
	return shape;
}

static bool has_density_map(const VkRenderingInfo *info)
{
	const VkRenderingFragmentDensityMapAttachmentInfoEXT *map = chain_find(
		info, VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_DENSITY_MAP_ATTACHMENT_INFO_EXT);

	return map && map->imageView;
}

static void before_rendering(struct command_buffer *buffer, VkRenderingInfo *info)
{
	struct recording *recording = &buffer->recording;
	struct capture_render_pass pass = {
		.area = info->renderArea,
		.subpasses = 1,
		.layers = info->layerCount,
		.multiview = info->viewMask,
		.suspends_or_resumes =
			info->flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT),
		.may_run_secondaries =
			info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
	};

	enter_pass(buffer, shape_of(info), info->flags);
	if (pass.suspends_or_resumes && !recording->device->suspends_passes)
		recording->device->suspends_passes = true;
	if (recording->sample || (device_measures_passes(recording->device) &&
				  !(info->flags & VK_RENDERING_RESUMING_BIT))) {
		pass.has_density_map = has_density_map(info);
		info->pNext = begin_capture(buffer, &pass, info->pNext);
	}
}

void hook_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
	VkRenderingInfo edited = *info;
	struct command command = before_edge(handle);
	bool is_inline = !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) ||
			 info->flags & RENDERING_CONTENTS_INLINE_BIT;

	if (command.buffer)
		before_rendering(command.buffer, &edited);
	command.vk->CmdBeginRendering(handle, &edited);
	if (command.buffer && is_inline)
		begin_span(command.buffer, count_views(info->viewMask));
}

void hook_CmdEndRendering(VkCommandBuffer handle)
{
	struct command command = before_edge(handle);

	command.vk->CmdEndRendering(handle);
	after_pass(command.buffer);
}

void hook_CmdEndRendering2(VkCommandBuffer handle, const void *info)
{
	struct command command = before_edge(handle);

	command.vk->CmdEndRendering2(handle, info);
	after_pass(command.buffer);
}

void hook_CmdEndRendering2EXT(VkCommandBuffer handle, const void *info)
{
	struct command command = before_edge(handle);

	command.vk->CmdEndRendering2EXT(handle, info);
	after_pass(command.buffer);
}
