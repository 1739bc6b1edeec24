/* SPDX-License-Identifier: MIT */
/* What the layer keeps of render pass objects and framebuffers. */
#pragma once

#include "layer/device.h"

struct render_pass {
	struct pass_shape shape;
	bool is_multiview, has_density_map;
	uint32_t subpass_count;
	uint8_t views[]; /* of each subpass */
};

static inline uint8_t use_of(VkAttachmentLoadOp load)
{
	if (load == VK_ATTACHMENT_LOAD_OP_CLEAR)
		return ATTACHMENT_CLEARED;
	return load == VK_ATTACHMENT_LOAD_OP_DONT_CARE ? ATTACHMENT_DISCARDED : ATTACHMENT_LOADED;
}

static inline uint8_t count_views(uint32_t mask)
{
	return mask ? (uint8_t)__builtin_popcount(mask) : 1;
}

/* 0 if the render pass is not known. */
static inline uint32_t views_in(const struct render_pass *pass, uint32_t subpass)
{
	return pass && subpass < pass->subpass_count ? pass->views[subpass] : 0;
}
