/* SPDX-License-Identifier: MIT */
#include "layer/render-pass.h"
#include "layer/chain.h"

static struct render_pass *render_pass_new(VkResult result, uint32_t subpass_count)
{
	struct render_pass *pass =
		result == VK_SUCCESS ? calloc(1, sizeof(*pass) + subpass_count) : NULL;

	if (pass)
		pass->subpass_count = subpass_count;
	return pass;
}

static void set_view_mask(struct render_pass *pass, uint32_t subpass, uint32_t mask)
{
	pass->views[subpass] = count_views(mask);
	pass->shape.views = MAX(pass->shape.views, pass->views[subpass]);
	pass->is_multiview = mask;
}

static void track(struct device *device, VkRenderPass handle, const void *info,
		  struct render_pass *pass)
{
	const VkRenderPassFragmentDensityMapCreateInfoEXT *map = chain_find(
		info, VK_STRUCTURE_TYPE_RENDER_PASS_FRAGMENT_DENSITY_MAP_CREATE_INFO_EXT);

	pass->has_density_map =
		map && map->fragmentDensityMapAttachment.attachment != VK_ATTACHMENT_UNUSED;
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
		set_view_mask(pass, i,
			      multiview && multiview->subpassCount ? multiview->pViewMasks[i] : 0);
	}
	track(device, *ret, info, pass);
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
		set_view_mask(pass, i, info->pSubpasses[i].viewMask);
	}
	track(device, *ret, info, pass);
	return result;
}

void hook_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
			    const VkAllocationCallbacks *allocator)
{
	struct device *device = device_of(handle);

	free(map_remove(&device->render_passes, (uint64_t)pass));
	device->vk.DestroyRenderPass(handle, pass, allocator);
}

VkResult hook_CreateFramebuffer(VkDevice handle, const VkFramebufferCreateInfo *info,
				const VkAllocationCallbacks *allocator, VkFramebuffer *ret)
{
	struct device *device = device_of(handle);
	VkResult result = device->vk.CreateFramebuffer(handle, info, allocator, ret);

	if (result == VK_SUCCESS && device->capture)
		map_add(&device->framebuffer_layers, (uint64_t)*ret,
			(void *)(uintptr_t)info->layers);
	return result;
}

void hook_DestroyFramebuffer(VkDevice handle, VkFramebuffer framebuffer,
			     const VkAllocationCallbacks *allocator)
{
	struct device *device = device_of(handle);

	if (device->capture)
		map_remove(&device->framebuffer_layers, (uint64_t)framebuffer);
	device->vk.DestroyFramebuffer(handle, framebuffer, allocator);
}
