/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "counters/amd/chip.h"
#include "protocol/util.h"

/* Real chips stay far below these. A block that claims more is left out. */
#define INSTANCES_MAX 1024
#define EVENT_MAX 0xffff

#define GFX12_HIGHEST_GRBM_EVENT 51
#define GFX12_HIGHEST_GL2C_EVENT 249

void amd_block_name(VkGpaPerfBlockAMD type, char name[AMD_BLOCK_NAME_SIZE])
{
	static const char *const names[] = {
		"cpf",     "ia",     "vgt",     "pa",     "sc",       "spi",   "sq",      "sx",
		"ta",      "td",     "tcp",     "tcc",    "tca",      "db",    "cb",      "gds",
		"srbm",    "grbm",   "grbm_se", "rlc",    "dma",      "mc",    "cpg",     "cpc",
		"wd",      "tcs",    "atc",     "atc_l2", "mc_vm_l2", "ea",    "rpb",     "rmi",
		"umcch",   "ge",     "gl1a",    "gl1c",   "gl1cg",    "gl2a",  "gl2c",    "cha",
		"chc",     "chcg",   "gus",     "gcr",    "ph",       "utcl1", "ge_dist", "ge_se",
		"df_mall", "sq_wgp", "pc",      "gl1xa",  "gl1xc",    "wgs",   "eacpwd",  "ease",
		"rlcuser",
	};

	if ((uint32_t)type < ARRAY_LENGTH(names))
		snprintf(name, AMD_BLOCK_NAME_SIZE, "%s", names[type]);
	else
		snprintf(name, AMD_BLOCK_NAME_SIZE, "block%u", (uint32_t)type);
}

const VkGpaPerfBlockPropertiesAMD *amd_chip_block(const struct amd_chip *chip,
						  VkGpaPerfBlockAMD type)
{
	for (uint32_t i = 0; i < chip->block_count; i++)
		if (chip->blocks[i].blockType == type)
			return &chip->blocks[i];
	return NULL;
}

bool amd_chip_needs_clock_mode(const struct amd_chip *chip)
{
	return amd_chip_block(chip, VK_GPA_PERF_BLOCK_SQ_WGP_AMD);
}

bool amd_chip_splits_samples(const struct amd_chip *chip)
{
	return chip->features.perfCounters && (chip->driver == VK_DRIVER_ID_AMD_OPEN_SOURCE ||
					       chip->driver == VK_DRIVER_ID_AMD_PROPRIETARY);
}

static bool events_end_at(const struct amd_chip *chip, VkGpaPerfBlockAMD type, uint32_t highest)
{
	const VkGpaPerfBlockPropertiesAMD *block = amd_chip_block(chip, type);

	return block && block->maxEventID == highest;
}

/* Each generation brought a block. A successor of the newest will have more events than it. */
static enum amd_generation tell_generation(const struct amd_chip *chip)
{
	if (amd_chip_block(chip, VK_GPA_PERF_BLOCK_GL1XA_AMD)) {
		bool known =
			events_end_at(chip, VK_GPA_PERF_BLOCK_GRBM_AMD, GFX12_HIGHEST_GRBM_EVENT) &&
			events_end_at(chip, VK_GPA_PERF_BLOCK_GL2C_AMD, GFX12_HIGHEST_GL2C_EVENT);

		return known ? AMD_GFX12 : AMD_UNKNOWN_GENERATION;
	}
	if (amd_chip_block(chip, VK_GPA_PERF_BLOCK_SQ_WGP_AMD))
		return AMD_GFX11;
	if (amd_chip_block(chip, VK_GPA_PERF_BLOCK_GE_SE_AMD))
		return AMD_GFX10_3;
	return AMD_UNKNOWN_GENERATION;
}

bool amd_chip_streams(const struct amd_chip *chip, VkGpaPerfBlockAMD type, uint32_t event)
{
	/* The shader core's "level" events, which the driver streams without reset or clamp. */
	static const struct level_events {
		enum amd_generation generation;
		VkGpaPerfBlockAMD block;
		uint16_t ranges[8][2];
	} levels[] = {
		{ AMD_GFX10_3,
		  VK_GPA_PERF_BLOCK_SQ_AMD,
		  { { 7, 7 }, { 97, 102 }, { 104, 104 }, { 176, 191 }, { 305, 309 } } },
		{ AMD_GFX11, VK_GPA_PERF_BLOCK_SQ_AMD, { { 23, 23 } } },
		{ AMD_GFX11,
		  VK_GPA_PERF_BLOCK_SQ_WGP_AMD,
		  { { 7, 7 }, { 86, 91 }, { 93, 93 }, { 152, 167 }, { 275, 279 } } },
		{ AMD_GFX12, VK_GPA_PERF_BLOCK_SQ_AMD, { { 44, 44 } } },
		{ AMD_GFX12,
		  VK_GPA_PERF_BLOCK_SQ_WGP_AMD,
		  { { 7, 7 },
		    { 74, 78 },
		    { 80, 80 },
		    { 146, 161 },
		    { 217, 218 },
		    { 250, 250 },
		    { 252, 252 },
		    { 307, 311 } } },
	};

	/* It lists streaming slots that the extension cannot reach: the whole trace would fail. */
	if (type == VK_GPA_PERF_BLOCK_DF_MALL_AMD)
		return false;
	if (chip->generation == AMD_UNKNOWN_GENERATION)
		return type != VK_GPA_PERF_BLOCK_SQ_AMD && type != VK_GPA_PERF_BLOCK_SQ_WGP_AMD;
	for (const struct level_events *row = levels; row < levels + ARRAY_LENGTH(levels); row++) {
		if (row->generation != chip->generation || row->block != type)
			continue;
		for (size_t i = 0; i < ARRAY_LENGTH(row->ranges) && row->ranges[i][0]; i++)
			if (event >= row->ranges[i][0] && event <= row->ranges[i][1])
				return false;
	}
	return true;
}

static void read_blocks(const struct capture_gpu *gpu, struct amd_chip *chip)
{
	VkPhysicalDeviceGpaPropertiesAMD gpa = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_PROPERTIES_AMD
	};
	VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
					    .pNext = &gpa };

	gpu->get_properties(gpu->physical, &all);
	if (gpa.perfBlockCount > AMD_BLOCKS_MAX)
		return;
	gpa.pPerfBlocks = chip->blocks;
	gpu->get_properties(gpu->physical, &all);

	for (uint32_t i = 0; i < MIN(gpa.perfBlockCount, AMD_BLOCKS_MAX); i++) {
		VkGpaPerfBlockPropertiesAMD block = chip->blocks[i];

		if (block.instanceCount && block.instanceCount <= INSTANCES_MAX &&
		    block.maxEventID <= EVENT_MAX && !amd_chip_block(chip, block.blockType))
			chip->blocks[chip->block_count++] = block;
	}
}

static void read_properties(const struct capture_gpu *gpu, struct amd_chip *chip)
{
	VkPhysicalDeviceShaderCoreProperties2AMD cores = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD
	};
	VkPhysicalDeviceProperties2 all = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2
	};

	if (vulkan_has_extension(gpu->extensions, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME))
		all.pNext = &cores;
	gpu->get_properties(gpu->physical, &all);
	chip->compute_units = cores.activeComputeUnitCount;
	chip->tick_ns = all.properties.limits.timestampPeriod;
	chip->driver = capture_gpu_driver(gpu);
}

int amd_chip_discover(const struct capture_gpu *gpu, struct amd_chip *ret)
{
	VkPhysicalDeviceFeatures2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
					  .pNext = &ret->features };

	*ret = (struct amd_chip){ .features.sType =
					  VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_FEATURES_AMD };
	gpu->get_features(gpu->physical, &all);
	read_blocks(gpu, ret);
	read_properties(gpu, ret);
	ret->generation = tell_generation(ret);

	/* The features double as those to enable, so drop what is never used. */
	ret->features.sqThreadTracing = VK_FALSE;
	if (amd_chip_needs_clock_mode(ret) && !ret->features.clockModes)
		return -ENOTSUP;
	return ret->block_count ? 0 : -ENOTSUP;
}
