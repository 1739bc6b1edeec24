/* SPDX-License-Identifier: MIT */
#include "layer/render-pass.h"
#include "layer/chain.h"

#define RENDERING_CONTENTS_INLINE_BIT 0x10 /* of VK_KHR_maintenance7 */

struct render_pass {
	struct pass_shape shape;
	uint32_t subpass_count;
	uint8_t views[]; /* of each subpass */
};

static uint8_t use_of(VkAttachmentLoadOp load)
{
	if (load == VK_ATTACHMENT_LOAD_OP_CLEAR)
		return ATTACHMENT_CLEARED;
	return load == VK_ATTACHMENT_LOAD_OP_DONT_CARE ? ATTACHMENT_DISCARDED : ATTACHMENT_LOADED;
}

static uint8_t count_views(uint32_t mask)
{
	return mask ? (uint8_t)__builtin_popcount(mask) : 1;
}

static struct render_pass *render_pass_new(VkResult result, uint32_t subpass_count)
{
	struct render_pass *pass =
		result == VK_SUCCESS ? calloc(1, sizeof(*pass) + subpass_count) : NULL;

	if (pass)
		pass->subpass_count = subpass_count;
	return pass;
}

static void track(struct device *device, VkRenderPass handle, struct render_pass *pass)
{
	for (uint32_t i = 0; i < pass->subpass_count; i++)
		pass->shape.views = MAX(pass->shape.views, pass->views[i]);
	if (map_add(&device->render_passes, (uint64_t)handle, pass) < 0)
		free(pass);
}

/* Macros, since the two versions of the structures differ in type but not in these names. */
#define REFERENCE_USE(info, reference)                                                             \
	((reference) && (reference)->attachment != VK_ATTACHMENT_UNUSED                            \
		 ? use_of((info)->pAttachments[(reference)->attachment].loadOp)                    \
		 : 0)

#define ADD_SUBPASS_USES(shape, info, subpass)                                                     \
	do {                                                                                       \
		for (uint32_t c = 0; c < (subpass).colorAttachmentCount; c++)                      \
			(shape).color |= REFERENCE_USE(info, (subpass).pColorAttachments + c);     \
		(shape).depth |= REFERENCE_USE(info, (subpass).pDepthStencilAttachment);           \
	} while (0)

VkResult hook_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
			       const VkAllocationCallbacks *allocator, VkRenderPass *ret)
{
	struct device *device = device_of(handle);
	VkResult result = device->vk.CreateRenderPass(handle, info, allocator, ret);
	struct render_pass *pass = render_pass_new(result, info->subpassCount);
	const VkRenderPassMultiviewCreateInfo *multiview =
		chain_find(info, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);

	if (!pass)
		return result;
	for (uint32_t i = 0; i < info->subpassCount; i++) {
		ADD_SUBPASS_USES(pass->shape, info, info->pSubpasses[i]);
		pass->views[i] = count_views(
			multiview && multiview->subpassCount ? multiview->pViewMasks[i] : 0);
	}
	track(device, *ret, pass);
	return result;
}

VkResult hook_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
				const VkAllocationCallbacks *allocator, VkRenderPass *ret)
{
	struct device *device = device_of(handle);
	VkResult result = device->vk.CreateRenderPass2(handle, info, allocator, ret);
	struct render_pass *pass = render_pass_new(result, info->subpassCount);

	if (!pass)
		return result;
	for (uint32_t i = 0; i < info->subpassCount; i++) {
		ADD_SUBPASS_USES(pass->shape, info, info->pSubpasses[i]);
		pass->views[i] = count_views(info->pSubpasses[i].viewMask);
	}
	track(device, *ret, pass);
	return result;
}

void hook_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
			    const VkAllocationCallbacks *allocator)
{
	struct device *device = device_of(handle);

	free(map_remove(&device->render_passes, (uint64_t)pass));
	device->vk.DestroyRenderPass(handle, pass, allocator);
}

/* 0 if the render pass is not known. */
static uint32_t views_in(const struct render_pass *pass, uint32_t subpass)
{
	return pass && subpass < pass->subpass_count ? pass->views[subpass] : 0;
}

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
	buffer->recording.is_in_pass = false;
	buffer->recording.is_suspended = buffer->will_suspend;
	if (!buffer->will_suspend)
		recording_add_event(&buffer->recording, (struct event){ .type = EVENT_PASS_END });
}

static struct command before_render_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info)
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
	struct command command = before_render_pass(handle, info);

	command.vk->CmdBeginRenderPass(handle, info, contents);
	after_subpass_begin(command.buffer, contents);
}

void hook_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
			      const VkSubpassBeginInfo *subpass)
{
	struct command command = before_render_pass(handle, info);

	command.vk->CmdBeginRenderPass2(handle, info, subpass);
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

void hook_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
	struct command command = before_edge(handle);
	bool is_inline = !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) ||
			 info->flags & RENDERING_CONTENTS_INLINE_BIT;

	if (command.buffer)
		enter_pass(command.buffer, shape_of(info), info->flags);
	command.vk->CmdBeginRendering(handle, info);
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
