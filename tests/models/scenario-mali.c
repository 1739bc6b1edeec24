/* SPDX-License-Identifier: MIT */
/* What the Mali model counts, each of its rules broken once, and two programs for gpucd to measure.
 */
#include "tests/models/scenario.h"

#include "tests/models/layers.vert.inc"
#include "tests/models/nothing.frag.inc"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define ADDRESSED VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
#define WARPS 214
#define TILES 223
#define WHOLE 4 /* The side of a triangle that covers the viewport. */
#define GRID_WORDS 8192

static VkCommandBuffer commands;
static VkPipelineLayout layout;
static VkPipeline pipeline;
static VkBuffer buffer;
static VkDeviceMemory memory;
static uint32_t *grids, ids[9] = { WARPS, TILES };
static VkDeviceAddress addresses[2];
static VkRenderPassPerformanceCountersByRegionBeginInfoARM capture = {
	TYPE(RENDER_PASS_PERFORMANCE_COUNTERS_BY_REGION_BEGIN_INFO_ARM),
	.counterAddressCount = 1,
	.pCounterAddresses = addresses,
	.counterIndexCount = 1,
	.pCounterIndices = ids,
};
static VkRenderingInfo rendering = { TYPE(RENDERING_INFO), .pNext = &capture,
				     .renderArea.extent = { 192, 128 }, .layerCount = 1 };

static void create_pipeline(void)
{
	VkPushConstantRange range = { VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(float) };
	VkPipelineLayoutCreateInfo constants = { TYPE(PIPELINE_LAYOUT_CREATE_INFO),
						 .pushConstantRangeCount = 1,
						 .pPushConstantRanges = &range };
	VkPipelineShaderStageCreateInfo stages[] = {
		create_stage(VK_SHADER_STAGE_VERTEX_BIT, layers_vert, sizeof(layers_vert)),
		create_stage(VK_SHADER_STAGE_FRAGMENT_BIT, nothing_frag, sizeof(nothing_frag)),
	};
	VkRect2D area = rendering.renderArea;
	VkViewport viewport = { 0, 0, area.extent.width, area.extent.height, 0, 1 };
	VkPipelineRenderingCreateInfo targets = { TYPE(PIPELINE_RENDERING_CREATE_INFO) };
	VkPipelineVertexInputStateCreateInfo input = { TYPE(
		PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) };
	VkPipelineInputAssemblyStateCreateInfo assembly = {
		TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
		.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
	};
	VkPipelineViewportStateCreateInfo view = { TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
						   .viewportCount = 1, .pViewports = &viewport,
						   .scissorCount = 1, .pScissors = &area };
	VkPipelineRasterizationStateCreateInfo raster = {
		TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1
	};
	VkPipelineMultisampleStateCreateInfo samples = {
		TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
		.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT
	};
	VkGraphicsPipelineCreateInfo info = { TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
					      .pNext = &targets,
					      .stageCount = 2,
					      .pStages = stages,
					      .pVertexInputState = &input,
					      .pInputAssemblyState = &assembly,
					      .pViewportState = &view,
					      .pRasterizationState = &raster,
					      .pMultisampleState = &samples };

	OK(vkCreatePipelineLayout(device, &constants, NULL, &layout));
	info.layout = layout;
	OK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
}

static void open_mali(bool has_extension, bool has_feature, bool has_addresses)
{
	VkPhysicalDevicePerformanceCountersByRegionFeaturesARM regions = {
		TYPE(PHYSICAL_DEVICE_PERFORMANCE_COUNTERS_BY_REGION_FEATURES_ARM),
		.performanceCountersByRegion = has_feature
	};
	VkPhysicalDeviceVulkan13Features newer = { TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
						   .pNext = has_feature ? &regions : NULL,
						   .dynamicRendering = VK_TRUE };
	VkPhysicalDeviceVulkan12Features core = { TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
						  .pNext = &newer,
						  .bufferDeviceAddress = has_addresses,
						  .shaderOutputLayer = VK_TRUE };

	open_device(has_extension ? VK_ARM_PERFORMANCE_COUNTERS_BY_REGION_EXTENSION_NAME : NULL,
		    &core);
}

static VkDeviceAddress address_of(VkBuffer handle)
{
	return vkGetBufferDeviceAddress(
		device,
		&(VkBufferDeviceAddressInfo){ TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = handle });
}

static void prepare(void)
{
	const size_t size = 2 * sizeof(*grids) * GRID_WORDS;

	if (!device)
		open_mali(true, true, true);
	buffer =
		create_buffer(size + 64, ADDRESSED, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, &memory);
	OK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&grids));
	addresses[0] = (address_of(buffer) + 63) / 64 * 64;
	addresses[1] = addresses[0] + size / 2;
	grids += (addresses[0] - address_of(buffer)) / sizeof(*grids);
	memset(grids, 0, size);
	commands = PRIMARY();
}

static void begin_pass(void)
{
	create_pipeline();
	vkCmdBeginRendering(commands, &rendering);
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

static void draw(float side, uint32_t layer, uint32_t times)
{
	vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(side), &side);
	while (times--)
		vkCmdDraw(commands, 3, 1, 0, layer);
}

/* As in the conformance test, layer n gets n + 1 triangles that cover it. */
static void record_pass(void)
{
	begin_pass();
	for (uint32_t layer = 0; layer < rendering.layerCount; layer++)
		draw(WHOLE, layer, layer + 1);
	vkCmdEndRendering(commands);
}

static void run_pass(void)
{
	if (!commands)
		prepare();
	record_pass();
	finish(commands);
}

static void counts_warps_by_layer(void)
{
	capture.counterAddressCount = rendering.layerCount = 2;
	run_pass();
	for (uint32_t i = 0; i < 32; i++) {
		CHECK(grids[i] == (i % 16 < 3 ? 256 : 0));
		CHECK(grids[GRID_WORDS + i] == 2 * grids[i]);
	}
}

static void strides_by_the_most(void)
{
	capture.counterIndexCount = 2;
	run_pass();
	CHECK(grids[0] == 256 && grids[1] == 1 && grids[2] == 0 && grids[8] == 256 &&
	      grids[32 + 17] == 1);
}

static void draw_in_a_corner(void)
{
	prepare();
	begin_pass();
	draw(0.5F, 0, 1);
	vkCmdEndRendering(commands);
	finish(commands);
}

/* The triangle is 48 by 32 pixels. */
static void follows_the_geometry(void)
{
	draw_in_a_corner();
	CHECK(grids[0] == 48 && grids[1] == 0 && grids[16] == 0);
}

static void turns_the_grid(void)
{
	draw_in_a_corner();
	CHECK(grids[0] == 0 && grids[16 + 2] == 48);
}

static void writes_only_zeros(void)
{
	draw_in_a_corner();
	CHECK(grids[0] == 0);
}

static void accumulates(void)
{
	run_pass();
	commands = PRIMARY();
	run_pass();
	CHECK(grids[0] == 512);
}

static void submit_pass(void)
{
	prepare();
	record_pass();
	OK(vkEndCommandBuffer(commands));
	submit(commands, NULL);
}

/* Defines a scenario that makes one change to a good pass. */
#define SPOIL(name, change)                                                                        \
	static void name(void)                                                                     \
	{                                                                                          \
		prepare();                                                                         \
		(change);                                                                          \
		vkCmdBeginRendering(commands, &rendering);                                         \
	}

SPOIL(gives_too_few_addresses, rendering.layerCount = 2)
SPOIL(gives_a_wild_address, addresses[0] = 4096)
SPOIL(gives_a_null_address, addresses[0] = 0)
SPOIL(runs_past_the_buffer, rendering.renderArea.extent = ((VkExtent2D){ 16384, 8192 }))
SPOIL(misaligns_an_address, addresses[0] += 4)
SPOIL(overlaps_layers,
      (capture.counterAddressCount = rendering.layerCount = 2, addresses[1] = addresses[0] + 64))
SPOIL(asks_for_too_many, capture.counterIndexCount = 9)
SPOIL(asks_for_none, capture.counterIndexCount = 0)
SPOIL(passes_a_position, ids[0] = 0)
SPOIL(repeats_a_counter, (capture.counterIndexCount = 2, ids[1] = WARPS))
SPOIL(serializes_twice_over, capture.serializeRegions = 2)
SPOIL(offsets_the_area, rendering.renderArea.offset.x = 32)
SPOIL(suspends_the_pass, rendering.flags = VK_RENDERING_SUSPENDING_BIT)
SPOIL(uses_multiview, rendering.viewMask = 1)

static void chains_twice(void)
{
	VkRenderPassPerformanceCountersByRegionBeginInfoARM second = capture;

	capture.pNext = &second;
	run_pass();
	capture.pNext = NULL;
}

static void chains_to_a_secondary(void)
{
	VkCommandBufferInheritanceInfo inherited = { TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
						     .pNext = &capture };
	VkCommandBufferBeginInfo info = { TYPE(COMMAND_BUFFER_BEGIN_INFO),
					  .pInheritanceInfo = &inherited };

	prepare();
	commands = begin_buffer(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
	OK(vkEndCommandBuffer(commands));
	OK(vkBeginCommandBuffer(commands, &info));
}

static void lacks_the_extension(void)
{
	open_mali(false, true, true);
	run_pass();
}

static void lacks_the_feature(void)
{
	open_mali(true, false, true);
	run_pass();
}

static void allocates_without_addresses(void)
{
	open_mali(true, true, false);
	create_buffer(64, ADDRESSED, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, &memory);
}

static void asks_without_addresses(void)
{
	VkBufferCreateInfo info = { TYPE(BUFFER_CREATE_INFO), .size = 64, .usage = ADDRESSED };

	open_mali(true, true, false);
	OK(vkCreateBuffer(device, &info, NULL, &buffer));
	address_of(buffer);
}

static void forgets_the_usage(void)
{
	prepare();
	address_of(create_buffer(64, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, 0, &memory));
}

static void forgets_the_allocation_flag(void)
{
	prepare();
	create_buffer(64, ADDRESSED, 0, &memory);
}

static void overlaps_a_pending_pass(void)
{
	submit_pass();
	commands = PRIMARY();
	record_pass();
	OK(vkEndCommandBuffer(commands));
	submit(commands, NULL);
}

static void destroys_a_pending_buffer(void)
{
	submit_pass();
	vkDestroyBuffer(device, buffer, NULL);
}

static void frees_pending_memory(void)
{
	submit_pass();
	vkFreeMemory(device, memory, NULL);
}

static void clears_a_pending_grid(void)
{
	submit_pass();
	CHECK(grids[0] != 0 && grids[0] != 256);
	grids[0] = 0;
	OK(vkDeviceWaitIdle(device));
}

static void lists_with_the_wrong_type(void)
{
	VkPerformanceCounterARM counter = { TYPE(PERFORMANCE_COUNTER_KHR) };

	CHECK(CALL_INSTANCE(EnumeratePhysicalDeviceQueueFamilyPerformanceCountersByRegionARM)(
		      physical, 0, &(uint32_t){ 1 }, &counter, NULL) == VK_INCOMPLETE);
}

/* The rest know nothing of the extension. */
static void start_plain_program(void)
{
	open_mali(false, false, false);
	rendering.pNext = NULL;
	buffer_usage = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
}

static void draws_the_conformance_case(void)
{
	start_plain_program();
	rendering.renderArea.extent = (VkExtent2D){ 4096, 4096 };
	rendering.layerCount = 2;
	commands = PRIMARY();
	run_pass();
	vkDestroyDevice(device, NULL);
}

/* A whole pass in a secondary command buffer, and then one that does not start at the origin. */
static void draws_odd_passes(void)
{
	start_plain_program();

	VkCommandBuffer secondary = commands = begin_buffer(VK_COMMAND_BUFFER_LEVEL_SECONDARY);

	record_pass();
	OK(vkEndCommandBuffer(secondary));
	commands = PRIMARY();
	vkCmdExecuteCommands(commands, 1, &secondary);
	rendering.renderArea.offset.x = 32;
	run_pass();
	vkDestroyDevice(device, NULL);
}

const struct scenario mali_scenarios[] = {
	KEEPS("mali", counts_warps_by_layer),
	KEEPS("mali:wide-stride", strides_by_the_most),
	KEEPS("mali", follows_the_geometry),
	KEEPS("mali:rotated", turns_the_grid),
	KEEPS("mali:zeros", writes_only_zeros),
	KEEPS("mali", accumulates),
	KEEPS("navi21", draws_the_conformance_case), /* On mali, tests/regions runs it. */
	KEEPS("mali", draws_odd_passes),
	BREAKS("11815", "mali", gives_too_few_addresses),
	BREAKS("11816", "mali", gives_a_wild_address),
	BREAKS("11817", "mali", runs_past_the_buffer),
	BREAKS("11818", "mali", asks_for_too_many),
	BREAKS("null-address", "mali", gives_a_null_address),
	BREAKS("misaligned", "mali", misaligns_an_address),
	BREAKS("grids-overlap", "mali", overlaps_layers),
	BREAKS("no-counters", "mali", asks_for_none),
	BREAKS("no-such-counter", "mali", passes_a_position),
	BREAKS("counter-twice", "mali", repeats_a_counter),
	BREAKS("not-boolean", "mali", serializes_twice_over),
	BREAKS("area-offset", "mali", offsets_the_area),
	BREAKS("suspended", "mali", suspends_the_pass),
	BREAKS("multiview", "mali", uses_multiview),
	BREAKS("chained-twice", "mali", chains_twice),
	BREAKS("misplaced", "mali", chains_to_a_secondary),
	BREAKS("extension-off", "mali", lacks_the_extension),
	BREAKS("feature-off", "mali", lacks_the_feature),
	BREAKS("03331", "mali", allocates_without_addresses),
	BREAKS("03324", "mali", asks_without_addresses),
	BREAKS("02601", "mali", forgets_the_usage),
	BREAKS("03339", "mali", forgets_the_allocation_flag),
	BREAKS("grids-overlap", "mali", overlaps_a_pending_pass),
	BREAKS("buffer-freed", "mali", destroys_a_pending_buffer),
	BREAKS("buffer-freed", "mali", frees_pending_memory),
	BREAKS("host-access", "mali", clears_a_pending_grid),
	BREAKS("sType", "mali", lists_with_the_wrong_type),
	{ 0 },
};
