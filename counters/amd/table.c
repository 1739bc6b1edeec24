/* SPDX-License-Identifier: MIT */
/*
 * Event numbers, and most formulas, are those of AMD's GPUPerfAPI and PAL (MIT licence, copyright
 * Advanced Micro Devices, Inc.). The ALU percentages follow Mesa's RADV (MIT licence, copyright
 * Valve Corporation).
 */
#include "counters/amd/table.h"

#define NONE AMD_NO_EVENT
#define BUSIEST 0

#define NAMED(name, block, gfx10_3, gfx11, gfx12, unit, scale, description)                        \
	{                                                                                          \
		name, VK_GPA_PERF_BLOCK_##block##_AMD, { gfx10_3, gfx11, gfx12 },                  \
			GPUC_UNIT_##unit, scale, description                                       \
	}

const struct amd_named amd_named_counters[] = {
	NAMED("gpu_cycles", CPF, 0, 0, 0, CYCLES, BUSIEST, "Shader clock cycles"),
	NAMED("busy_cycles", CPF, 24, 24, 24, CYCLES, BUSIEST,
	      "Cycles in which the command processor had work"),
	NAMED("gui_active_cycles", GRBM, 2, 2, 2, CYCLES, BUSIEST,
	      "Cycles in which the graphics engine was active"),
	NAMED("prims_in", PA, 8, 8, 8, GENERIC, 1, "Primitives that reached clipping"),
	NAMED("prims_out", PA, 61, 61, 61, GENERIC, 1, "Primitives that reached the rasteriser"),
	NAMED("gs_busy_cycles", SPI, 18, 2, 2, CYCLES, BUSIEST,
	      "Cycles with vertex or geometry waves in flight"),
	NAMED("ps_busy_cycles", SPI, 60, 57, 57, CYCLES, BUSIEST,
	      "Cycles with pixel waves in flight"),
	NAMED("cs_gfx_busy_cycles", SPI, 45, 38, 38, CYCLES, BUSIEST,
	      "Cycles with compute waves of the graphics queue in flight"),
	NAMED("cs_async_busy_cycles", SPI, 51, 46, 46, CYCLES, BUSIEST,
	      "Cycles with waves of a compute queue in flight"),
	NAMED("waves", SQ, 4, 20, 19, GENERIC, 1, "Waves launched"),
	NAMED("threads", SQ, 8, 24, 22, GENERIC, 1, "Shader threads launched"),
	NAMED("valu_insts", SQ_WGP, 64, 62, 50, GENERIC, 1, "Vector ALU instructions"),
	NAMED("valu_cycles", SQ_WGP, 117, 103, 99, CYCLES, 1,
	      "Cycles spent on vector ALU instructions, over all SIMDs"),
	NAMED("salu_insts", SQ_WGP, 60, 58, 46, GENERIC, 1, "Scalar ALU instructions"),
	NAMED("smem_insts", SQ_WGP, 61, 59, 47, GENERIC, 1, "Scalar memory instructions"),
	NAMED("lds_insts", SQ_WGP, 59, 57, 45, GENERIC, 1, "Local data share instructions"),
	NAMED("vmem_loads", SQ_WGP, 69, 66, 54, GENERIC, 1, "Vector memory load instructions"),
	NAMED("vmem_stores", SQ_WGP, 70, 67, 55, GENERIC, 1, "Vector memory store instructions"),
	NAMED("lds_conflict_cycles", SQ_WGP, 285, 256, 288, CYCLES, 1,
	      "Cycles lost to bank conflicts in the local data share"),
	NAMED("tex_busy_cycles", TA, 15, 15, 15, CYCLES, BUSIEST,
	      "Cycles in which the busiest texture unit worked"),
	NAMED("l0_requests", TCP, 9, 9, 9, GENERIC, 1, "Requests to the L0 vector caches"),
	NAMED("l0_misses", TCP, 18, 17, 17, GENERIC, 1, "Misses in the L0 vector caches"),
	NAMED("l0_stall_cycles", TCP, 36, 39, 39, CYCLES, BUSIEST,
	      "Cycles in which the worst L0 cache stalled its texture unit"),
	NAMED("l1_requests", GL1C, 14, 14, NONE, GENERIC, 1, "Requests to the L1 caches"),
	NAMED("l1_misses", GL1C, 18, 18, NONE, GENERIC, 1, "Misses in the L1 caches"),
	NAMED("l2_requests", GL2C, 3, 3, 3, GENERIC, 1, "Requests to the L2 cache"),
	NAMED("l2_misses", GL2C, 43, 43, 42, GENERIC, 1, "Misses in the L2 cache"),
	NAMED("read32_bytes", GL2C, 99, 99, 146, BYTES, 32,
	      "Bytes that L2 read in 32-byte requests"),
	NAMED("read64_bytes", GL2C, 100, 100, 147, BYTES, 64,
	      "Bytes that L2 read in 64-byte requests"),
	NAMED("read96_bytes", GL2C, 101, 101, NONE, BYTES, 96,
	      "Bytes that L2 read in 96-byte requests"),
	NAMED("read128_bytes", GL2C, 102, 102, 148, BYTES, 128,
	      "Bytes that L2 read in 128-byte requests"),
	NAMED("read256_bytes", GL2C, NONE, NONE, 149, BYTES, 256,
	      "Bytes that L2 read in 256-byte requests"),
	NAMED("read128c_bytes", GL2C, NONE, NONE, 150, BYTES, 128,
	      "Bytes that L2 read in compressed 128-byte requests"),
	NAMED("read256c_bytes", GL2C, NONE, NONE, 151, BYTES, 256,
	      "Bytes that L2 read in compressed 256-byte requests"),
	NAMED("write32_bytes", GL2C, NONE, NONE, 113, BYTES, 32,
	      "Bytes that L2 wrote in 32-byte requests"),
	NAMED("write64_bytes", GL2C, NONE, NONE, 114, BYTES, 64,
	      "Bytes that L2 wrote in 64-byte requests"),
	NAMED("write128_bytes", GL2C, NONE, NONE, 115, BYTES, 128,
	      "Bytes that L2 wrote in 128-byte requests"),
	NAMED("write256_bytes", GL2C, NONE, NONE, 116, BYTES, 256,
	      "Bytes that L2 wrote in 256-byte requests"),
	NAMED("write128c_bytes", GL2C, NONE, NONE, 117, BYTES, 128,
	      "Bytes that L2 wrote in compressed 128-byte requests"),
	NAMED("write256c_bytes", GL2C, NONE, NONE, 118, BYTES, 256,
	      "Bytes that L2 wrote in compressed 256-byte requests"),
	NAMED("write_requests", GL2C, 83, 83, NONE, GENERIC, 1,
	      "Writes of any size from L2 to memory"),
	NAMED("write64_requests", GL2C, 85, 85, NONE, GENERIC, 1,
	      "64-byte writes from L2 to memory"),
	NAMED("dram_bytes", EA, 55, 55, NONE, BYTES, 32, "Bytes moved to and from video memory"),
	NAMED("pcie_bytes", EA, 57, 57, NONE, BYTES, 32, "Bytes moved over PCI Express"),
	NAMED("depth_busy_cycles", DB, 144, 144, 144, CYCLES, BUSIEST,
	      "Cycles in which the busiest depth unit worked"),
	NAMED("early_z_passed", DB, 177, 177, 177, GENERIC, 1,
	      "Samples that passed the early depth test"),
	NAMED("early_z_failed", DB, 178, 178, 178, GENERIC, 1,
	      "Samples that failed the early depth test"),
	{ 0 },
};

#define TOTAL(name, unit, formula, description)                                                    \
	{                                                                                          \
		name, GPUC_UNIT_##unit, GPUC_COMBINE_SUM, formula, description                     \
	}
#define RATIO(name, unit, formula, description)                                                    \
	{                                                                                          \
		name, GPUC_UNIT_##unit, GPUC_COMBINE_MEAN, formula, description                    \
	}
#define PERCENT(name, formula, description)                                                        \
	RATIO("amd." name, PERCENTAGE, "100 * " formula, description)
#define HIT_RATE(level, description)                                                               \
	PERCENT(level "_hit_rate", "(" level "_requests - " level "_misses) / " level "_requests", \
		description)

#define READ_BYTES "Bytes that the L2 cache read from memory, Infinity Cache included"
#define WRITE_BYTES "Bytes that the L2 cache wrote to memory, Infinity Cache included"

const struct amd_derived amd_derived_counters[] = {
	TOTAL("memory.read_bytes", BYTES,
	      "read32_bytes + read64_bytes + read96_bytes + read128_bytes", READ_BYTES),
	TOTAL("memory.read_bytes", BYTES,
	      "read32_bytes + read64_bytes + read128_bytes + read256_bytes + "
	      "read128c_bytes + read256c_bytes",
	      READ_BYTES),
	TOTAL("memory.write_bytes", BYTES, "32 * (write_requests + write64_requests)", WRITE_BYTES),
	TOTAL("memory.write_bytes", BYTES,
	      "write32_bytes + write64_bytes + write128_bytes + write256_bytes + "
	      "write128c_bytes + write256c_bytes",
	      WRITE_BYTES),
	PERCENT("gpu_busy", "busy_cycles / gpu_cycles",
		"Share of the time in which the GPU had work"),
	PERCENT("valu_busy", "valu_cycles / (2 * cus * busy_cycles)",
		"Use of the vector ALUs while the GPU was busy"),
	PERCENT("salu_busy", "salu_insts / (cus * busy_cycles)",
		"Use of the scalar ALUs while the GPU was busy"),
	PERCENT("geometry_busy", "gs_busy_cycles / busy_cycles",
		"Share of busy time with vertex or geometry waves in flight"),
	PERCENT("pixel_busy", "ps_busy_cycles / busy_cycles",
		"Share of busy time with pixel waves in flight"),
	PERCENT("compute_busy", "max(cs_gfx_busy_cycles, cs_async_busy_cycles) / busy_cycles",
		"Share of busy time with compute waves in flight"),
	PERCENT("tex_busy", "tex_busy_cycles / busy_cycles",
		"Share of busy time in which the busiest texture unit worked"),
	PERCENT("mem_unit_stalled", "l0_stall_cycles / busy_cycles",
		"Share of busy time in which the worst L0 cache stalled"),
	PERCENT("depth_busy", "depth_busy_cycles / busy_cycles",
		"Share of busy time in which the busiest depth unit worked"),
	PERCENT("lds_conflict", "lds_conflict_cycles / (2 * cus * busy_cycles)",
		"Share of busy time lost to bank conflicts in the local data share"),
	PERCENT("early_z_reject_rate", "early_z_failed / (early_z_passed + early_z_failed)",
		"Share of samples that the early depth test rejected"),
	HIT_RATE("l0", "Share of requests that hit the L0 vector caches"),
	HIT_RATE("l1", "Share of requests that hit the L1 caches"),
	HIT_RATE("l2", "Share of requests that hit the L2 cache"),
	RATIO("amd.dram_bandwidth", BYTES_PER_SECOND, "dram_bytes / seconds",
	      "Traffic to and from video memory"),
	RATIO("amd.waves_per_second", GENERIC, "waves / seconds", "Waves launched each second"),
	RATIO("amd.prims_per_second", GENERIC, "prims_in / seconds",
	      "Primitives that reached clipping each second"),
	RATIO("amd.valu_insts_per_wave", GENERIC, "valu_insts / waves",
	      "Vector ALU instructions in the average wave"),
	{ 0 },
};
