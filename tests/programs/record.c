/* SPDX-License-Identifier: MIT */
/* Records the command buffers of one submit call. */
#include <stdio.h>

#include "tests/programs/workload.h"

struct recorder {
	struct gpu *gpu;
	struct work *work;
	VkCommandBuffer commands;
	unsigned secondaries_used;
	unsigned weight; /* more than 1 in a heavy frame */
};

static void begin_commands(VkCommandBuffer commands,
			   const VkCommandBufferInheritanceInfo *inherited)
{
	VkCommandBufferBeginInfo info = { TYPE(COMMAND_BUFFER_BEGIN_INFO),
					  .pInheritanceInfo = inherited };

	if (!options.prerecorded)
		info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
	if (options.simultaneous)
		info.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
	if (inherited)
		info.flags |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
	CHECK(vkBeginCommandBuffer(commands, &info));
}

static void write_stamp(struct gpu *gpu, VkCommandBuffer commands, uint32_t query)
{
	if (query % 2 == 0)
		vkCmdResetQueryPool(commands, gpu->stamps, query, 2);
	vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpu->stamps, query);
}

static void record_stamps(struct gpu *gpu, struct work *work)
{
	commands_allocate(gpu, gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 2, work->stamps);
	for (uint32_t i = 0; i < 2; i++) {
		CHECK(vkBeginCommandBuffer(work->stamps[i], &(VkCommandBufferBeginInfo){ TYPE(
								    COMMAND_BUFFER_BEGIN_INFO) }));
		write_stamp(gpu, work->stamps[i], work->query + i);
		CHECK(vkEndCommandBuffer(work->stamps[i]));
	}
}

void work_create(struct gpu *gpu, struct work *work, uint32_t number)
{
	uint32_t secondaries = options.passes * options.subpasses + 2;

	work->pool = pool_new(gpu);
	work->query = 4 * number;
	commands_allocate(gpu, work->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1 + options.suspend,
			  work->primaries);
	if (options.secondaries) {
		work->secondaries = calloc(secondaries, sizeof(VkCommandBuffer));
		commands_allocate(gpu, work->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, secondaries,
				  work->secondaries);
	}
	if (options.self_time == TIME_AROUND)
		record_stamps(gpu, work);
}

void work_destroy(struct gpu *gpu, struct work *work)
{
	vkDestroyCommandPool(gpu->device, work->pool, NULL);
	free(work->secondaries);
}

void discard_image(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
		   VkImageLayout layout)
{
	VkImageMemoryBarrier barrier = {
		TYPE(IMAGE_MEMORY_BARRIER),
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
		.newLayout = layout,
		.image = image,
		.subresourceRange = { aspect, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS }
	};

	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
			     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static void begin_label(struct recorder *recorder, const char *text)
{
	if (options.labels)
		recorder->gpu->begin_label(
			recorder->commands,
			&(VkDebugUtilsLabelEXT){ TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = text });
}

static void end_label(struct recorder *recorder)
{
	if (options.labels)
		recorder->gpu->end_label(recorder->commands);
}

static VkRect2D whole_target(void)
{
	return (VkRect2D){ .extent = { options.width, options.height } };
}

static void draw(struct gpu *gpu, VkCommandBuffer commands, VkPipeline pipeline, unsigned count)
{
	VkViewport viewport = { 0, 0, (float)options.width, (float)options.height, 0, 1 };
	VkRect2D scissor = whole_target();

	if (options.corner)
		scissor.extent = (VkExtent2D){ MIN(options.corner, options.width),
					       MIN(options.corner, options.height) };
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
	vkCmdSetViewport(commands, 0, 1, &viewport);
	vkCmdSetScissor(commands, 0, 1, &scissor);
	vkCmdPushConstants(commands, gpu->scene.layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0,
			   sizeof(options.iterations), &options.iterations);
	for (unsigned i = 0; i < count; i++)
		vkCmdDraw(commands, 3, 1, 0, 0);
}

static void fill_subpass(struct recorder *recorder, const struct pass *pass, uint32_t subpass,
			 unsigned draws, VkRenderingFlags flags)
{
	if (!options.secondaries)
		return draw(recorder->gpu, recorder->commands, pass->pipelines[subpass], draws);

	VkCommandBuffer secondary = recorder->work->secondaries[recorder->secondaries_used++];
	VkCommandBufferInheritanceRenderingInfo rendering = {
		TYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),
		.flags = flags,
		.viewMask = view_mask(),
		.colorAttachmentCount = 1,
		.pColorAttachmentFormats = &(VkFormat){ COLOR_FORMAT },
		.depthAttachmentFormat = pass->has_depth ? DEPTH_FORMAT : VK_FORMAT_UNDEFINED,
		.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT
	};
	VkCommandBufferInheritanceInfo inherited = { TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
						     .pNext = options.dynamic ? &rendering : NULL,
						     .renderPass = pass->handle,
						     .subpass = subpass };

	begin_commands(secondary, &inherited);
	draw(recorder->gpu, secondary, pass->pipelines[subpass], draws);
	CHECK(vkEndCommandBuffer(secondary));
	vkCmdExecuteCommands(recorder->commands, 1, &secondary);
}

static void record_render_pass(struct recorder *recorder, const struct pass *pass, unsigned draws)
{
	static const VkClearValue clears[2];
	VkSubpassContents contents = options.secondaries
					     ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
					     : VK_SUBPASS_CONTENTS_INLINE;
	VkRenderPassBeginInfo info = { TYPE(RENDER_PASS_BEGIN_INFO),
				       .renderPass = pass->handle,
				       .framebuffer = pass->framebuffer,
				       .renderArea = whole_target(),
				       .clearValueCount = 2,
				       .pClearValues = clears };

	vkCmdBeginRenderPass(recorder->commands, &info, contents);
	for (uint32_t subpass = 0; subpass < pass->subpasses; subpass++) {
		if (subpass)
			vkCmdNextSubpass(recorder->commands, contents);
		fill_subpass(recorder, pass, subpass, draws, 0);
	}
	vkCmdEndRenderPass(recorder->commands);
}

static VkRenderingAttachmentInfo attach(const struct image *image, bool loads)
{
	return (VkRenderingAttachmentInfo){
		TYPE(RENDERING_ATTACHMENT_INFO),
		.imageView = image->view,
		.imageLayout = VK_IMAGE_LAYOUT_GENERAL,
		.loadOp = loads ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR,
	};
}

static void record_rendering(struct recorder *recorder, const struct pass *pass, unsigned draws,
			     VkRenderingFlags flags)
{
	VkRenderingAttachmentInfo color = attach(&recorder->gpu->scene.color, pass->loads);
	VkRenderingAttachmentInfo depth = attach(&recorder->gpu->scene.depth, false);
	VkRenderingInfo info = {
		TYPE(RENDERING_INFO),         .flags = flags,
		.renderArea = whole_target(), .layerCount = options.layers,
		.viewMask = view_mask(),      .colorAttachmentCount = 1,
		.pColorAttachments = &color,  .pDepthAttachment = pass->has_depth ? &depth : NULL
	};

	if (options.secondaries)
		info.flags |= VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
	vkCmdBeginRendering(recorder->commands, &info);
	fill_subpass(recorder, pass, 0, draws, flags);
	vkCmdEndRendering(recorder->commands);
}

static void record_suspended(struct recorder *recorder, const struct pass *pass, unsigned draws)
{
	record_rendering(recorder, pass, draws / 2, VK_RENDERING_SUSPENDING_BIT);
	CHECK(vkEndCommandBuffer(recorder->commands));
	recorder->commands = recorder->work->primaries[1];
	begin_commands(recorder->commands, NULL);
	begin_label(recorder, "resumed");
	record_rendering(recorder, pass, draws - draws / 2, VK_RENDERING_RESUMING_BIT);
	end_label(recorder);
}

static void record_pass(struct recorder *recorder, const struct pass *pass, const char *label,
			unsigned draws, bool suspends)
{
	begin_label(recorder, label);
	if (suspends)
		record_suspended(recorder, pass, draws);
	else if (options.dynamic)
		record_rendering(recorder, pass, draws, 0);
	else
		record_render_pass(recorder, pass, draws);
	end_label(recorder);
}

static void record_passes(struct recorder *recorder, unsigned submit)
{
	struct scene *scene = &recorder->gpu->scene;
	char label[32] = "";

	discard_image(recorder->commands, scene->color.handle, VK_IMAGE_ASPECT_COLOR_BIT,
		      VK_IMAGE_LAYOUT_GENERAL);
	if (options.depth)
		discard_image(recorder->commands, scene->depth.handle, VK_IMAGE_ASPECT_DEPTH_BIT,
			      VK_IMAGE_LAYOUT_GENERAL);
	if (options.time_passes)
		write_stamp(recorder->gpu, recorder->commands, recorder->work->query + 2);
	begin_label(recorder, "Main view");
	for (unsigned i = 0; i < options.passes; i++) {
		unsigned number = submit * options.passes + i;
		unsigned weight = number == options.slow_pass ? options.heavy_factor : 1;

		if (options.labels)
			snprintf(label, sizeof(label), "step %u", number);
		record_pass(recorder, &scene->main, label,
			    options.draws * weight * recorder->weight,
			    options.suspend && i + 1 == options.passes);
	}
	end_label(recorder);
	if (options.time_passes)
		write_stamp(recorder->gpu, recorder->commands, recorder->work->query + 3);
	if (options.ui && submit + 1 == options.submits)
		record_pass(recorder, &scene->ui, "HUD", 1, false);
}

static void record_contents(struct recorder *recorder, unsigned submit)
{
	struct scene *scene = &recorder->gpu->scene;

	for (unsigned i = 0; options.copy && i < recorder->weight; i++)
		vkCmdCopyBuffer(recorder->commands, scene->source, scene->destination, 1,
				&(VkBufferCopy){ .size = options.copy });
	if (options.dispatches)
		vkCmdBindPipeline(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
				  scene->compute);
	for (unsigned i = 0; i < options.dispatches; i++)
		vkCmdDispatch(recorder->commands, 1, 1, 1);
	if (options.passes)
		record_passes(recorder, submit);
}

void work_record(struct gpu *gpu, struct work *work, unsigned frame, unsigned submit)
{
	bool is_heavy = options.heavy_every && (frame + 1) % options.heavy_every == 0;
	struct recorder recorder = { gpu, work, work->primaries[0],
				     .weight = is_heavy ? options.heavy_factor : 1 };

	if (work->is_recorded && options.prerecorded)
		return;
	work->is_recorded = true;
	CHECK(vkResetCommandPool(gpu->device, work->pool, 0));
	begin_commands(recorder.commands, NULL);
	if (options.self_time == TIME_INSIDE)
		write_stamp(gpu, recorder.commands, work->query);
	if (options.own_statistics) {
		vkCmdResetQueryPool(recorder.commands, gpu->statistics, work->query, 1);
		vkCmdBeginQuery(recorder.commands, gpu->statistics, work->query, 0);
	}
	record_contents(&recorder, submit);
	if (options.own_statistics)
		vkCmdEndQuery(recorder.commands, gpu->statistics, work->query);
	if (options.self_time == TIME_INSIDE)
		write_stamp(gpu, recorder.commands, work->query + 1);
	CHECK(vkEndCommandBuffer(recorder.commands));
}
