/* SPDX-License-Identifier: MIT */
/* Three uncut chips. The limits and event numbers are those of AMD's PAL and GPUPerfAPI. */
#include <stdio.h>

#include "tests/models/amd.h"

#define NONE UINT32_MAX

/* Block, flags, instances, highest event, and global-only, global-shared and streaming slots. */
static const VkGpaPerfBlockPropertiesAMD navi21_blocks[] = {
	{ BLOCK(CPF), 0, 1, 39, 1, 2, 4 },      { BLOCK(PA), 0, 4, 275, 0, 4, 16 },
	{ BLOCK(SC), 0, 16, 577, 7, 8, 4 },     { BLOCK(SPI), 0, 4, 331, 2, 6, 16 },
	{ BLOCK(SQ), 0, 4, 511, 0, 16, 16 },    { BLOCK(SX), 0, 8, 224, 2, 4, 8 },
	{ BLOCK(TA), 0, 80, 235, 1, 2, 4 },     { BLOCK(TD), 0, 80, 191, 1, 2, 4 },
	{ BLOCK(TCP), 0, 80, 60, 2, 4, 8 },     { BLOCK(DB), 0, 16, 390, 2, 4, 8 },
	{ BLOCK(CB), 0, 16, 452, 3, 4, 4 },     { BLOCK(GDS), 0, 1, 120, 0, 4, 16 },
	{ BLOCK(GRBM), 0, 1, 46, 2, 2, 0 },     { BLOCK(GRBM_SE), 0, 4, 18, 1, 1, 0 },
	{ BLOCK(RLC), 0, 1, 6, 2, 2, 0 },       { BLOCK(DMA), 0, 2, 127, 0, 2, 8 },
	{ BLOCK(CPG), 0, 1, 81, 1, 2, 4 },      { BLOCK(CPC), 0, 1, 46, 1, 2, 4 },
	{ BLOCK(ATC), 0, 1, 23, 4, 4, 0 },      { BLOCK(MC_VM_L2), 0, 1, 90, 8, 8, 8 },
	{ BLOCK(EA), 0, 16, 89, 2, 3, 4 },      { BLOCK(RPB), 0, 1, 63, 4, 4, 0 },
	{ BLOCK(RMI), 0, 32, 257, 1, 2, 4 },    { BLOCK(UMCCH), 0, 16, 83, 5, 5, 0 },
	{ BLOCK(GE), 0, 1, 39, 0, 4, 16 },      { BLOCK(GL1A), 0, 8, 23, 3, 4, 4 },
	{ BLOCK(GL1C), 0, 32, 82, 3, 4, 4 },    { BLOCK(GL2A), 0, 4, 90, 2, 4, 8 },
	{ BLOCK(GL2C), 0, 16, 253, 2, 4, 8 },   { BLOCK(CHA), 0, 1, 39, 3, 4, 4 },
	{ BLOCK(CHC), 0, 4, 39, 3, 4, 4 },      { BLOCK(CHCG), 0, 1, 39, 3, 4, 4 },
	{ BLOCK(GUS), 0, 1, 175, 2, 3, 4 },     { BLOCK(GCR), 0, 1, 141, 1, 2, 4 },
	{ BLOCK(PH), 0, 1, 991, 4, 8, 16 },     { BLOCK(UTCL1), 0, 8, 20, 2, 2, 0 },
	{ BLOCK(GE_DIST), 0, 1, 62, 0, 4, 16 }, { BLOCK(GE_SE), 0, 4, 138, 0, 4, 16 },
	{ BLOCK(DF_MALL), 0, 16, 55, 8, 8, 8 },
};

static const VkGpaPerfBlockPropertiesAMD navi31_blocks[] = {
	{ BLOCK(CPF), 0, 1, 43, 1, 2, 4 },       { BLOCK(PA), 0, 6, 310, 0, 4, 16 },
	{ BLOCK(SC), 0, 24, 664, 7, 8, 4 },      { BLOCK(SPI), 0, 6, 283, 2, 6, 16 },
	{ BLOCK(SQ), 0, 6, 36, 0, 8, 8 },        { BLOCK(SX), 0, 12, 81, 2, 4, 8 },
	{ BLOCK(TA), 0, 96, 235, 1, 2, 4 },      { BLOCK(TD), 0, 96, 196, 1, 2, 4 },
	{ BLOCK(TCP), 0, 96, 77, 2, 4, 8 },      { BLOCK(DB), 0, 24, 387, 2, 4, 8 },
	{ BLOCK(CB), 0, 24, 313, 3, 4, 4 },      { BLOCK(GDS), 0, 1, 147, 0, 4, 16 },
	{ BLOCK(GRBM), 0, 1, 49, 2, 2, 0 },      { BLOCK(GRBM_SE), 0, 6, 20, 1, 1, 0 },
	{ BLOCK(RLC), 0, 1, 6, 2, 2, 0 },        { BLOCK(DMA), 0, 2, 100, 0, 2, 8 },
	{ BLOCK(CPG), 0, 1, 91, 1, 2, 4 },       { BLOCK(CPC), 0, 1, 55, 1, 2, 4 },
	{ BLOCK(MC_VM_L2), 0, 1, 90, 8, 10, 8 }, { BLOCK(EA), 0, 24, 86, 2, 3, 4 },
	{ BLOCK(RPB), 0, 1, 63, 4, 4, 0 },       { BLOCK(RMI), 0, 48, 138, 1, 2, 4 },
	{ BLOCK(GE), 0, 1, 39, 0, 4, 16 },       { BLOCK(GL1A), 0, 12, 23, 3, 4, 4 },
	{ BLOCK(GL1C), 0, 48, 83, 3, 4, 4 },     { BLOCK(GL2A), 0, 4, 107, 2, 4, 8 },
	{ BLOCK(GL2C), 0, 24, 258, 2, 4, 8 },    { BLOCK(CHA), 0, 1, 39, 3, 4, 4 },
	{ BLOCK(CHC), 0, 4, 43, 3, 4, 4 },       { BLOCK(CHCG), 0, 1, 43, 3, 4, 4 },
	{ BLOCK(GUS), 0, 1, 175, 2, 3, 4 },      { BLOCK(GCR), 0, 1, 154, 1, 2, 4 },
	{ BLOCK(PH), 0, 1, 1023, 4, 8, 16 },     { BLOCK(UTCL1), 0, 12, 65, 2, 2, 0 },
	{ BLOCK(GE_DIST), 0, 1, 100, 0, 4, 16 }, { BLOCK(GE_SE), 0, 6, 87, 0, 4, 16 },
	{ BLOCK(SQ_WGP), 0, 48, 511, 0, 8, 16 }, { BLOCK(PC), 0, 6, 44, 0, 4, 16 },
};

static const VkGpaPerfBlockPropertiesAMD navi48_blocks[] = {
	{ BLOCK(CPF), 0, 1, 43, 1, 2, 4 },       { BLOCK(PA), 0, 4, 828, 0, 4, 16 },
	{ BLOCK(SC), 0, 16, 821, 7, 8, 4 },      { BLOCK(SPI), 0, 4, 318, 0, 6, 24 },
	{ BLOCK(SQ), 0, 4, 45, 0, 8, 8 },        { BLOCK(SX), 0, 8, 81, 0, 4, 16 },
	{ BLOCK(TA), 0, 64, 254, 1, 2, 4 },      { BLOCK(TD), 0, 64, 271, 1, 2, 4 },
	{ BLOCK(TCP), 0, 64, 99, 2, 4, 8 },      { BLOCK(DB), 0, 16, 441, 0, 4, 16 },
	{ BLOCK(CB), 0, 16, 315, 3, 4, 4 },      { BLOCK(GRBM), 0, 1, 51, 2, 2, 0 },
	{ BLOCK(GRBM_SE), 0, 4, 25, 2, 2, 0 },   { BLOCK(RLC), 0, 1, 6, 2, 2, 0 },
	{ BLOCK(DMA), 0, 2, 125, 0, 2, 8 },      { BLOCK(CPG), 0, 1, 95, 1, 2, 4 },
	{ BLOCK(CPC), 0, 1, 55, 1, 2, 4 },       { BLOCK(MC_VM_L2), 0, 1, 90, 8, 10, 8 },
	{ BLOCK(RPB), 0, 1, 63, 4, 4, 0 },       { BLOCK(GE), 0, 1, 54, 0, 4, 16 },
	{ BLOCK(GL1A), 0, 8, 21, 0, 4, 16 },     { BLOCK(GL1C), 0, 32, 121, 0, 4, 16 },
	{ BLOCK(GL2A), 0, 4, 114, 0, 4, 16 },    { BLOCK(GL2C), 0, 32, 249, 0, 4, 16 },
	{ BLOCK(CHA), 0, 1, 25, 0, 4, 16 },      { BLOCK(CHC), 0, 4, 94, 0, 4, 16 },
	{ BLOCK(GCR), 0, 1, 151, 0, 2, 8 },      { BLOCK(UTCL1), 0, 8, 71, 4, 4, 0 },
	{ BLOCK(GE_DIST), 0, 1, 188, 0, 4, 16 }, { BLOCK(GE_SE), 0, 4, 103, 0, 4, 16 },
	{ BLOCK(SQ_WGP), 0, 32, 511, 0, 8, 16 }, { BLOCK(PC), 0, 4, 164, 0, 4, 16 },
	{ BLOCK(GL1XA), 0, 4, 21, 0, 4, 16 },    { BLOCK(GL1XC), 0, 16, 109, 0, 4, 16 },
	{ BLOCK(WGS), 0, 4, 55, 1, 2, 4 },       { BLOCK(EACPWD), 0, 1, 32, 1, 2, 4 },
	{ BLOCK(EASE), 0, 32, 32, 1, 2, 4 },     { BLOCK(RLCUSER), 0, 4, 0, 0, 0, 1 },
};

static const struct chip chips[] = {
	[MODEL_NAVI21] = { "Navi 21", 0x73bf, 0xc0, 4, 80, navi21_blocks,
			   ARRAY_LENGTH(navi21_blocks) },
	[MODEL_NAVI31] = { "Navi 31", 0x744c, 0xc8, 6, 96, navi31_blocks,
			   ARRAY_LENGTH(navi31_blocks) },
	[MODEL_NAVI48] = { "Navi 48", 0x7550, 0xc0, 4, 64, navi48_blocks,
			   ARRAY_LENGTH(navi48_blocks) },
};

/* Where each quantity is counted on Navi 21, 31 and 48. */
static const struct {
	enum quantity quantity;
	VkGpaPerfBlockAMD block;
	uint32_t event[ARRAY_LENGTH(chips)];
} events[] = {
	{ Q_CYCLES, BLOCK(CPF), { 0, 0, 0 } },
	{ Q_BUSY, BLOCK(CPF), { 24, 24, 24 } },
	{ Q_DEPTH_BUSY, BLOCK(DB), { 144, 144, 144 } },
	{ Q_Z_PASSED, BLOCK(DB), { 177, 177, 177 } },
	{ Q_Z_FAILED, BLOCK(DB), { 178, 178, 178 } },
	{ Q_DRAM_UNITS, BLOCK(EA), { 55, 55, NONE } },
	{ Q_L0_MISSES, BLOCK(GL1C), { 14, 14, NONE } },
	{ Q_L1_MISSES, BLOCK(GL1C), { 18, 18, NONE } },
	{ Q_L2_REQUESTS, BLOCK(GL2C), { 3, 3, 3 } },
	{ Q_L2_MISSES, BLOCK(GL2C), { 43, 43, 42 } },
	{ Q_READ_32, BLOCK(GL2C), { 99, 99, 146 } },
	{ Q_READ_64, BLOCK(GL2C), { 100, 100, 147 } },
	{ Q_READ_96, BLOCK(GL2C), { 101, 101, NONE } },
	{ Q_READ_128, BLOCK(GL2C), { 102, 102, 148 } },
	{ Q_WRITES, BLOCK(GL2C), { 83, 83, NONE } },
	{ Q_WRITE_64, BLOCK(GL2C), { 85, 85, 114 } },
	{ Q_READ_256, BLOCK(GL2C), { NONE, NONE, 149 } },
	{ Q_READ_128_PACKED, BLOCK(GL2C), { NONE, NONE, 150 } },
	{ Q_READ_256_PACKED, BLOCK(GL2C), { NONE, NONE, 151 } },
	{ Q_WRITE_32, BLOCK(GL2C), { NONE, NONE, 113 } },
	{ Q_WRITE_128, BLOCK(GL2C), { NONE, NONE, 115 } },
	{ Q_WRITE_256, BLOCK(GL2C), { NONE, NONE, 116 } },
	{ Q_WRITE_128_PACKED, BLOCK(GL2C), { NONE, NONE, 117 } },
	{ Q_WRITE_256_PACKED, BLOCK(GL2C), { NONE, NONE, 118 } },
	{ Q_BUSY, BLOCK(GRBM), { 2, 2, 2 } },
	{ Q_PRIMITIVES_IN, BLOCK(PA), { 8, 8, 8 } },
	{ Q_PRIMITIVES_OUT, BLOCK(PA), { 61, 61, 61 } },
	{ Q_GEOMETRY_BUSY, BLOCK(SPI), { 18, 2, 2 } },
	{ Q_PIXEL_BUSY, BLOCK(SPI), { 60, 57, 57 } },
	{ Q_COMPUTE_BUSY, BLOCK(SPI), { 45, 38, 38 } },
	{ Q_WAVES, BLOCK(SQ), { 4, 20, 19 } },
	{ Q_THREADS, BLOCK(SQ), { 8, 24, 22 } },
	{ Q_VALU, BLOCK(SQ), { 64, NONE, NONE } },
	{ Q_VALU_CYCLES, BLOCK(SQ), { 117, NONE, NONE } },
	{ Q_SALU, BLOCK(SQ), { 60, NONE, NONE } },
	{ Q_SMEM, BLOCK(SQ), { 61, NONE, NONE } },
	{ Q_LDS, BLOCK(SQ), { 59, NONE, NONE } },
	{ Q_LOADS, BLOCK(SQ), { 69, NONE, NONE } },
	{ Q_STORES, BLOCK(SQ), { 70, NONE, NONE } },
	{ Q_LDS_CONFLICTS, BLOCK(SQ), { 285, NONE, NONE } },
	{ Q_VALU, BLOCK(SQ_WGP), { NONE, 62, 50 } },
	{ Q_VALU_CYCLES, BLOCK(SQ_WGP), { NONE, 103, 99 } },
	{ Q_SALU, BLOCK(SQ_WGP), { NONE, 58, 46 } },
	{ Q_SMEM, BLOCK(SQ_WGP), { NONE, 59, 47 } },
	{ Q_LDS, BLOCK(SQ_WGP), { NONE, 57, 45 } },
	{ Q_LOADS, BLOCK(SQ_WGP), { NONE, 66, 54 } },
	{ Q_STORES, BLOCK(SQ_WGP), { NONE, 67, 55 } },
	{ Q_LDS_CONFLICTS, BLOCK(SQ_WGP), { NONE, 256, 288 } },
	{ Q_TEXTURE_BUSY, BLOCK(TA), { 15, 15, 15 } },
	{ Q_L0_REQUESTS, BLOCK(TCP), { 9, 9, 9 } },
	{ Q_L0_MISSES, BLOCK(TCP), { 18, 17, 17 } },
	{ Q_L0_STALLED, BLOCK(TCP), { 36, 39, 39 } },
};

static enum model generation(void)
{
	return choice.model == MODEL_RADV ? MODEL_NAVI31 : choice.model;
}

const struct chip *chip(void)
{
	return &chips[generation()];
}

const VkGpaPerfBlockPropertiesAMD *chip_block(VkGpaPerfBlockAMD type)
{
	for (uint32_t i = 0; i < chip()->block_count; i++)
		if (chip()->blocks[i].blockType == type)
			return &chip()->blocks[i];
	return NULL;
}

enum quantity chip_event(VkGpaPerfBlockAMD block, uint32_t event)
{
	for (size_t i = 0; i < ARRAY_LENGTH(events); i++)
		if (events[i].block == block && events[i].event[generation()] == event)
			return events[i].quantity;
	return Q_COUNT;
}

/* Instances are busy side by side, the last one longest; other events are dealt out among them. */
uint64_t chip_share(const VkGpaPerfCounterAMD *counter, enum quantity quantity, uint64_t total)
{
	uint64_t instances = chip_block(counter->blockType)->instanceCount;

	if (quantity <= Q_DEPTH_BUSY)
		return total * (instances + counter->blockInstance + 1) / (2 * instances);
	return total / instances + (counter->blockInstance < total % instances);
}

uint64_t chip_read(const VkGpaPerfCounterAMD *counter, const struct counts *counts)
{
	enum quantity quantity = chip_event(counter->blockType, counter->eventID);
	uint64_t value =
		quantity == Q_COUNT ? 0 : chip_share(counter, quantity, counts->of[quantity]);

	return counter->blockType == BLOCK(SQ_WGP) ? value & UINT32_MAX : value;
}

void chip_identify(VkPhysicalDeviceProperties *properties)
{
	properties->vendorID = 0x1002;
	properties->deviceID = chip()->device_id;
	snprintf(properties->deviceName, sizeof(properties->deviceName), "Model of AMD %s",
		 chip()->name);
}

static void describe_cores(VkPhysicalDeviceShaderCorePropertiesAMD *cores)
{
	*cores = (VkPhysicalDeviceShaderCorePropertiesAMD){
		.sType = cores->sType,
		.pNext = cores->pNext,
		.shaderEngineCount = chip()->engines,
		.shaderArraysPerEngineCount = 2,
		.computeUnitsPerShaderArray = chip()->compute_units / chip()->engines / 2,
		.simdPerComputeUnit = 2,
		.wavefrontsPerSimd = 16,
		.wavefrontSize = 64,
	};
}

void chip_describe(VkBaseOutStructure *item, VkDriverId driver, const char *driver_name)
{
	VkPhysicalDeviceShaderCoreProperties2AMD *cores = (void *)item;
	VkPhysicalDevicePCIBusInfoPropertiesEXT *pci = (void *)item;

	describe_driver(item, driver, driver_name);
	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD)
		describe_cores((void *)item);
	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD)
		cores->activeComputeUnitCount = chip()->compute_units;
	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT)
		*pci =
			(VkPhysicalDevicePCIBusInfoPropertiesEXT){ pci->sType, pci->pNext, 0,
								   3,          0,          0 };
}
