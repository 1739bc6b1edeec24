/* SPDX-License-Identifier: MIT */
/* Render pass objects and dynamic rendering, as far as a capture depends on them. */
#include "tests/models/mali.h"

struct render_pass {
	struct object object;
	uint32_t subpasses;
	bool is_multiview;
};

struct framebuffer {
	struct object object;
	uint32_t layers;
};

static VkResult note_render_pass(VkResult result, const VkRenderPass *handle, uint32_t subpasses,
				 bool is_multiview)
{
	if (result == VK_SUCCESS) {
		struct render_pass *pass =
			object_new(KIND_RENDER_PASS, HANDLE(*handle), sizeof(*pass));

		pass->subpasses = subpasses;
		pass->is_multiview = is_multiview;
	}
	return result;
}

static VkResult create_render_pass(VkDevice device, const VkRenderPassCreateInfo *info,
				   const VkAllocationCallbacks *allocator, VkRenderPass *ret)
{
	const VkRenderPassMultiviewCreateInfo *views =
		find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);

	return note_render_pass(
		device_of(device)->next.CreateRenderPass(device, info, allocator, ret), ret,
		info->subpassCount, views && views->subpassCount && views->pViewMasks[0]);
}

static VkResult create_render_pass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
				    const VkAllocationCallbacks *allocator, VkRenderPass *ret)
{
	return note_render_pass(
		device_of(device)->next.CreateRenderPass2(device, info, allocator, ret), ret,
		info->subpassCount, info->pSubpasses[0].viewMask);
}

static void destroy_render_pass(VkDevice device, VkRenderPass pass,
				const VkAllocationCallbacks *allocator)
{
	object_free(object_find(KIND_RENDER_PASS, HANDLE(pass)));
	device_of(device)->next.DestroyRenderPass(device, pass, allocator);
}

static VkResult create_framebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
				   const VkAllocationCallbacks *allocator, VkFramebuffer *ret)
{
	VkResult result = device_of(device)->next.CreateFramebuffer(device, info, allocator, ret);

	if (result == VK_SUCCESS) {
		struct framebuffer *made =
			object_new(KIND_FRAMEBUFFER, HANDLE(*ret), sizeof(*made));

		made->layers = info->layers;
	}
	return result;
}

static void destroy_framebuffer(VkDevice device, VkFramebuffer framebuffer,
				const VkAllocationCallbacks *allocator)
{
	object_free(object_find(KIND_FRAMEBUFFER, HANDLE(framebuffer)));
	device_of(device)->next.DestroyFramebuffer(device, framebuffer, allocator);
}

static void start(VkCommandBuffer handle, const VkRenderPassBeginInfo *info)
{
	const struct render_pass *pass = object_find(KIND_RENDER_PASS, HANDLE(info->renderPass));
	const struct framebuffer *framebuffer =
		object_find(KIND_FRAMEBUFFER, HANDLE(info->framebuffer));

	capture_start(handle, info->pNext,
		      (struct pass_facts){ info->renderArea, pass->subpasses, framebuffer->layers,
					   pass->is_multiview, false });
}

static void begin_render_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
			      VkSubpassContents contents)
{
	start(handle, info);
	device_of(handle)->next.CmdBeginRenderPass(handle, info, contents);
}

static void begin_render_pass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
			       const VkSubpassBeginInfo *subpass)
{
	start(handle, info);
	device_of(handle)->next.CmdBeginRenderPass2(handle, info, subpass);
}

static void next_subpass(VkCommandBuffer handle, VkSubpassContents contents)
{
	capture_end_subpass(handle);
	device_of(handle)->next.CmdNextSubpass(handle, contents);
}

static void next_subpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
			  const VkSubpassEndInfo *end)
{
	capture_end_subpass(handle);
	device_of(handle)->next.CmdNextSubpass2(handle, begin, end);
}

static void end_render_pass(VkCommandBuffer handle)
{
	device_of(handle)->next.CmdEndRenderPass(handle);
	capture_end_subpass(handle);
}

static void end_render_pass2(VkCommandBuffer handle, const VkSubpassEndInfo *end)
{
	device_of(handle)->next.CmdEndRenderPass2(handle, end);
	capture_end_subpass(handle);
}

static void begin_rendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
	bool is_split = info->flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT);

	capture_start(handle, info->pNext,
		      (struct pass_facts){ info->renderArea, 1, info->layerCount, info->viewMask,
					   is_split });
	device_of(handle)->next.CmdBeginRendering(handle, info);
}

static void end_rendering(VkCommandBuffer handle)
{
	device_of(handle)->next.CmdEndRendering(handle);
	capture_end_subpass(handle);
}

static VkResult begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
	const VkStructureType type =
		VK_STRUCTURE_TYPE_RENDER_PASS_PERFORMANCE_COUNTERS_BY_REGION_BEGIN_INFO_ARM;

	require(!commands_of(handle)->is_secondary || !find_in_chain(info->pInheritanceInfo, type),
		"misplaced", "the counter structure is for the call that begins the pass");
	return begin_commands(handle, info);
}

const struct hook mali_pass_hooks[] = {
	HOOK(CreateRenderPass, create_render_pass),
	HOOK(CreateRenderPass2, create_render_pass2),
	HOOK(DestroyRenderPass, destroy_render_pass),
	HOOK(CreateFramebuffer, create_framebuffer),
	HOOK(DestroyFramebuffer, destroy_framebuffer),
	HOOK(CmdBeginRenderPass, begin_render_pass),
	HOOK(CmdBeginRenderPass2, begin_render_pass2),
	HOOK(CmdNextSubpass, next_subpass),
	HOOK(CmdNextSubpass2, next_subpass2),
	HOOK(CmdEndRenderPass, end_render_pass),
	HOOK(CmdEndRenderPass2, end_render_pass2),
	HOOK(CmdBeginRendering, begin_rendering),
	HOOK(CmdEndRendering, end_rendering),
	HOOK(BeginCommandBuffer, begin),
	{ 0 },
};
