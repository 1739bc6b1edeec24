/* SPDX-License-Identifier: MIT */
/* What is drawn to and with: images, buffers, render passes and pipelines. */
#include "tests/programs/workload.h"

#include "tests/programs/empty.comp.inc"
#include "tests/programs/triangle.frag.inc"
#include "tests/programs/triangle.vert.inc"

static VkDeviceMemory allocate(struct gpu *gpu, VkMemoryRequirements needs)
{
	VkMemoryAllocateInfo info = { TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
				      .memoryTypeIndex =
					      (uint32_t)__builtin_ctz(needs.memoryTypeBits) };
	VkPhysicalDeviceMemoryProperties all;
	VkDeviceMemory memory;

	vkGetPhysicalDeviceMemoryProperties(gpu->physical, &all);
	for (uint32_t i = all.memoryTypeCount; i-- > 0;)
		if (needs.memoryTypeBits & 1U << i &&
		    all.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
			info.memoryTypeIndex = i;
	CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
	return memory;
}

static struct image image_new(struct gpu *gpu, VkFormat format, VkImageUsageFlags usage,
			      VkImageAspectFlags aspect)
{
	VkImageCreateInfo info = { TYPE(IMAGE_CREATE_INFO),
				   .imageType = VK_IMAGE_TYPE_2D,
				   .format = format,
				   .extent = { options.width, options.height, 1 },
				   .mipLevels = 1,
				   .arrayLayers = options.layers,
				   .samples = VK_SAMPLE_COUNT_1_BIT,
				   .usage = usage };
	VkImageViewCreateInfo view = { TYPE(IMAGE_VIEW_CREATE_INFO),
				       .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .format = format,
				       .subresourceRange = { aspect, 0, 1, 0, options.layers } };
	VkMemoryRequirements needs;
	struct image image;

	CHECK(vkCreateImage(gpu->device, &info, NULL, &image.handle));
	vkGetImageMemoryRequirements(gpu->device, image.handle, &needs);
	image.memory = allocate(gpu, needs);
	CHECK(vkBindImageMemory(gpu->device, image.handle, image.memory, 0));
	view.image = image.handle;
	CHECK(vkCreateImageView(gpu->device, &view, NULL, &image.view));
	return image;
}

static void image_destroy(struct gpu *gpu, struct image *image)
{
	vkDestroyImageView(gpu->device, image->view, NULL);
	vkDestroyImage(gpu->device, image->handle, NULL);
	vkFreeMemory(gpu->device, image->memory, NULL);
}

static void buffer_create(struct gpu *gpu, VkBuffer *buffer, VkDeviceMemory *memory)
{
	VkBufferCreateInfo info = { TYPE(BUFFER_CREATE_INFO), .size = options.copy,
				    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
					     VK_BUFFER_USAGE_TRANSFER_DST_BIT };
	VkMemoryRequirements needs;

	CHECK(vkCreateBuffer(gpu->device, &info, NULL, buffer));
	vkGetBufferMemoryRequirements(gpu->device, *buffer, &needs);
	*memory = allocate(gpu, needs);
	CHECK(vkBindBufferMemory(gpu->device, *buffer, *memory, 0));
}

static VkPipelineShaderStageCreateInfo stage_new(struct gpu *gpu, VkShaderStageFlagBits kind,
						 const uint32_t *code, size_t size)
{
	VkShaderModuleCreateInfo info = { TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size,
					  .pCode = code };
	VkPipelineShaderStageCreateInfo stage = { TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
						  .stage = kind, .pName = "main" };

	CHECK(vkCreateShaderModule(gpu->device, &info, NULL, &stage.module));
	return stage;
}

static VkAttachmentDescription attachment(VkFormat format, bool loads)
{
	return (VkAttachmentDescription){
		.format = format,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.loadOp = loads ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR,
		.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
		.initialLayout = VK_IMAGE_LAYOUT_GENERAL,
		.finalLayout = VK_IMAGE_LAYOUT_GENERAL,
	};
}

static VkSubpassDependency after_subpass(uint32_t subpass)
{
	return (VkSubpassDependency){
		.srcSubpass = subpass,
		.dstSubpass = subpass + 1,
		.srcStageMask = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
		.dstStageMask = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
	};
}

static void create_render_pass(struct gpu *gpu, struct pass *pass)
{
	VkAttachmentDescription attachments[] = { attachment(COLOR_FORMAT, pass->loads),
						  attachment(DEPTH_FORMAT, false) };
	VkAttachmentReference color = { 0, VK_IMAGE_LAYOUT_GENERAL },
			      depth = { 1, VK_IMAGE_LAYOUT_GENERAL };
	VkSubpassDescription one = { .colorAttachmentCount = 1,
				     .pColorAttachments = &color,
				     .pDepthStencilAttachment = pass->has_depth ? &depth : NULL };
	VkSubpassDependency dependencies[3];
	uint32_t mask = view_mask();
	VkRenderPassMultiviewCreateInfo multiview = {
		TYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO), .subpassCount = pass->subpasses,
		.pViewMasks = (uint32_t[]){ mask, mask, mask, mask }
	};
	VkRenderPassCreateInfo info = {
		TYPE(RENDER_PASS_CREATE_INFO),
		.pNext = mask ? &multiview : NULL,
		.attachmentCount = 1 + pass->has_depth,
		.pAttachments = attachments,
		.subpassCount = pass->subpasses,
		.pSubpasses = (VkSubpassDescription[]){ one, one, one, one }
	};
	VkFramebufferCreateInfo framebuffer = {
		TYPE(FRAMEBUFFER_CREATE_INFO),
		.attachmentCount = info.attachmentCount,
		.pAttachments = (VkImageView[]){ gpu->scene.color.view, gpu->scene.depth.view },
		.width = options.width,
		.height = options.height,
		.layers = mask ? 1 : options.layers
	};

	for (uint32_t i = 0; i + 1 < pass->subpasses; i++)
		dependencies[i] = after_subpass(i);
	info.dependencyCount = pass->subpasses - 1;
	info.pDependencies = dependencies;
	CHECK(vkCreateRenderPass(gpu->device, &info, NULL, &pass->handle));
	framebuffer.renderPass = pass->handle;
	CHECK(vkCreateFramebuffer(gpu->device, &framebuffer, NULL, &pass->framebuffer));
}

/* Blending keeps a driver from skipping the triangles that later ones cover. */
static const VkPipelineColorBlendStateCreateInfo blending = {
	TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
	.attachmentCount = 1,
	.pAttachments =
		&(const VkPipelineColorBlendAttachmentState){
			.blendEnable = true,
			.srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
			.dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
			.colorWriteMask = 0xf,
		},
};

static const VkPipelineVertexInputStateCreateInfo no_input = { TYPE(
	PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) };
static const VkPipelineInputAssemblyStateCreateInfo triangles = {
	TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
	.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
};
static const VkPipelineViewportStateCreateInfo one_viewport = {
	TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .scissorCount = 1
};
static const VkPipelineRasterizationStateCreateInfo filled = {
	TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1
};
static const VkPipelineMultisampleStateCreateInfo one_sample = {
	TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT
};
static const VkPipelineDepthStencilStateCreateInfo no_test = { TYPE(
	PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO) };
static const VkPipelineDynamicStateCreateInfo dynamic_area = {
	TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .dynamicStateCount = 2,
	.pDynamicStates =
		(const VkDynamicState[]){ VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR }
};

static void pass_create(struct gpu *gpu, struct pass *pass)
{
	VkPipelineShaderStageCreateInfo stages[] = {
		stage_new(gpu, VK_SHADER_STAGE_VERTEX_BIT, triangle_vert, sizeof(triangle_vert)),
		stage_new(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, triangle_frag, sizeof(triangle_frag)),
	};
	VkPipelineRenderingCreateInfo rendering = {
		TYPE(PIPELINE_RENDERING_CREATE_INFO), .viewMask = view_mask(),
		.colorAttachmentCount = 1, .pColorAttachmentFormats = &(VkFormat){ COLOR_FORMAT },
		.depthAttachmentFormat = pass->has_depth ? DEPTH_FORMAT : VK_FORMAT_UNDEFINED
	};
	VkGraphicsPipelineCreateInfo info = { TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
					      .pNext = options.dynamic ? &rendering : NULL,
					      .stageCount = 2,
					      .pStages = stages,
					      .pVertexInputState = &no_input,
					      .pInputAssemblyState = &triangles,
					      .pViewportState = &one_viewport,
					      .pRasterizationState = &filled,
					      .pMultisampleState = &one_sample,
					      .pDepthStencilState = &no_test,
					      .pColorBlendState = &blending,
					      .pDynamicState = &dynamic_area,
					      .layout = gpu->scene.layout };

	if (!options.dynamic)
		create_render_pass(gpu, pass);
	info.renderPass = pass->handle;
	for (info.subpass = 0; info.subpass < pass->subpasses; info.subpass++)
		CHECK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
						&pass->pipelines[info.subpass]));
	vkDestroyShaderModule(gpu->device, stages[0].module, NULL);
	vkDestroyShaderModule(gpu->device, stages[1].module, NULL);
}

static void pass_destroy(struct gpu *gpu, struct pass *pass)
{
	for (unsigned i = 0; i < pass->subpasses; i++)
		vkDestroyPipeline(gpu->device, pass->pipelines[i], NULL);
	vkDestroyFramebuffer(gpu->device, pass->framebuffer, NULL);
	vkDestroyRenderPass(gpu->device, pass->handle, NULL);
}

static void create_compute_pipeline(struct gpu *gpu)
{
	VkComputePipelineCreateInfo info = { TYPE(COMPUTE_PIPELINE_CREATE_INFO),
					     .stage = stage_new(gpu, VK_SHADER_STAGE_COMPUTE_BIT,
								empty_comp, sizeof(empty_comp)),
					     .layout = gpu->scene.layout };

	CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
				       &gpu->scene.compute));
	vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
}

void scene_create(struct gpu *gpu)
{
	struct scene *scene = &gpu->scene;
	VkPushConstantRange iterations = { VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(uint32_t) };
	VkPipelineLayoutCreateInfo layout = { TYPE(PIPELINE_LAYOUT_CREATE_INFO),
					      .pushConstantRangeCount = 1,
					      .pPushConstantRanges = &iterations };

	CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &scene->layout));
	scene->color = image_new(gpu, COLOR_FORMAT, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
				 VK_IMAGE_ASPECT_COLOR_BIT);
	if (options.depth)
		scene->depth =
			image_new(gpu, DEPTH_FORMAT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
				  VK_IMAGE_ASPECT_DEPTH_BIT);
	if (options.copy) {
		buffer_create(gpu, &scene->source, &scene->source_memory);
		buffer_create(gpu, &scene->destination, &scene->destination_memory);
	}
	scene->main = (struct pass){ .subpasses = options.subpasses, .has_depth = options.depth };
	scene->ui = (struct pass){ .subpasses = 1, .loads = true };
	if (options.passes)
		pass_create(gpu, &scene->main);
	if (options.ui)
		pass_create(gpu, &scene->ui);
	if (options.dispatches)
		create_compute_pipeline(gpu);
}

void scene_destroy(struct gpu *gpu)
{
	struct scene *scene = &gpu->scene;

	pass_destroy(gpu, &scene->main);
	pass_destroy(gpu, &scene->ui);
	vkDestroyPipeline(gpu->device, scene->compute, NULL);
	vkDestroyPipelineLayout(gpu->device, scene->layout, NULL);
	vkDestroyBuffer(gpu->device, scene->source, NULL);
	vkDestroyBuffer(gpu->device, scene->destination, NULL);
	vkFreeMemory(gpu->device, scene->source_memory, NULL);
	vkFreeMemory(gpu->device, scene->destination_memory, NULL);
	image_destroy(gpu, &scene->color);
	image_destroy(gpu, &scene->depth);
}
