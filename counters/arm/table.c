/* SPDX-License-Identifier: MIT */
/*
 * Names, IDs, units and formulas are from the counter database of Arm's libGPUCounters:
 *
 * Copyright (c) 2023-2025 Arm Limited
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy of this software
 * and associated documentation files (the "Software"), to deal in the Software without
 * restriction, including without limitation the rights to use, copy, modify, merge, publish,
 * distribute, sublicense, and/or sell copies of the Software, and to permit persons to whom the
 * Software is furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice (including the next paragraph) shall be
 * included in all copies or substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING
 * BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
 * NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
 * DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
 */
#include "counters/arm/table.h"
#include "protocol/util.h"

const struct arm_known arm_known[] = {
	{ 207, "Any workload active cycles", GPUC_UNIT_CYCLES, 1 },
	{ 469, "Main phase active cycles", GPUC_UNIT_CYCLES, 1 },
	{ 212, "Fragment pre-pipe buffer active cycles", GPUC_UNIT_CYCLES, 1 },
	{ 211, "Rasterized primitives", GPUC_UNIT_GENERIC, 1 },
	{ 216, "Rasterized fine quads", GPUC_UNIT_GENERIC, 1 },
	{ 59, "Rasterized coarse quads", GPUC_UNIT_GENERIC, 1 },
	{ 217, "Partial rasterized fine quads", GPUC_UNIT_GENERIC, 1 },
	{ 225, "Occluding quads", GPUC_UNIT_GENERIC, 1 },
	{ 218, "Early ZS tested quads", GPUC_UNIT_GENERIC, 1 },
	{ 219, "Early ZS updated quads", GPUC_UNIT_GENERIC, 1 },
	{ 220, "Early ZS killed quads", GPUC_UNIT_GENERIC, 1 },
	{ 389, "Fragment prepass tested quads", GPUC_UNIT_GENERIC, 1 },
	{ 390, "Fragment prepass killed quads", GPUC_UNIT_GENERIC, 1 },
	{ 221, "Late ZS tested quads", GPUC_UNIT_GENERIC, 1 },
	{ 222, "Late ZS killed quads", GPUC_UNIT_GENERIC, 1 },
	{ 223, "Tiles", GPUC_UNIT_GENERIC, 1 },
	{ 224, "Killed unchanged tiles", GPUC_UNIT_GENERIC, 1 },
	{ 383, "Fragment main pass stall cycles", GPUC_UNIT_CYCLES, 1 },
	{ 384, "Loaded fragment primitives", GPUC_UNIT_GENERIC, 1 },
	{ 385, "Loaded fragment prepass primitives", GPUC_UNIT_GENERIC, 1 },
	{ 386, "Fragment prepass culled primitives", GPUC_UNIT_GENERIC, 1 },
	{ 387, "Fragment prepass skipped primitives", GPUC_UNIT_GENERIC, 1 },
	{ 230, "Execution core active cycles", GPUC_UNIT_CYCLES, 1 },
	{ 366, "Deferred vertex warps", GPUC_UNIT_GENERIC, 1 },
	{ 214, "Fragment warps", GPUC_UNIT_GENERIC, 1 },
	{ 381, "Fragment prepass warps", GPUC_UNIT_GENERIC, 1 },
	{ 65572, "All fragment threads", GPUC_UNIT_GENERIC, 4 },
	{ 231, "Warps using more than 32 registers", GPUC_UNIT_GENERIC, 1 },
	{ 232, "Full warps", GPUC_UNIT_GENERIC, 1 },
	{ 241, "Arithmetic FMA pipe instructions", GPUC_UNIT_GENERIC, 1 },
	{ 242, "Arithmetic CVT pipe instructions", GPUC_UNIT_GENERIC, 1 },
	{ 243, "Arithmetic SFU pipe instructions", GPUC_UNIT_GENERIC, 1 },
	{ 235, "Diverged instructions", GPUC_UNIT_GENERIC, 1 },
	{ 247, "Blend shader instructions", GPUC_UNIT_GENERIC, 1 },
	{ 302, "Narrow arithmetic instructions", GPUC_UNIT_GENERIC, 1 },
	{ 374, "Slot 1 arithmetic issue cycles", GPUC_UNIT_CYCLES, 1 },
	{ 375, "Any slot arithmetic issue cycles", GPUC_UNIT_CYCLES, 1 },
	{ 236, "Processing unit starvation cycles", GPUC_UNIT_CYCLES, 1 },
	{ 419, "Processing unit I-cache starvation cycles", GPUC_UNIT_CYCLES, 1 },
	{ 367, "Attribute unit backpressure cycles", GPUC_UNIT_CYCLES, 1 },
	{ 376, "Blend unit backpressure cycles", GPUC_UNIT_CYCLES, 1 },
	{ 377, "Load/store unit backpressure cycles", GPUC_UNIT_CYCLES, 1 },
	{ 378, "Texture unit backpressure cycles", GPUC_UNIT_CYCLES, 1 },
	{ 379, "Varying unit backpressure cycles", GPUC_UNIT_CYCLES, 1 },
	{ 380, "ZS unit backpressure cycles", GPUC_UNIT_CYCLES, 1 },
	{ 253, "Texture filtering cycles", GPUC_UNIT_CYCLES, 1 },
	{ 267, "Texture message read beats", GPUC_UNIT_GENERIC, 1 },
	{ 268, "Texture message write beats", GPUC_UNIT_GENERIC, 1 },
	{ 315, "Texture messages", GPUC_UNIT_GENERIC, 1 },
	{ 337, "Texture messages with single quad", GPUC_UNIT_GENERIC, 1 },
	{ 270, "Texture descriptor stall cycles", GPUC_UNIT_CYCLES, 1 },
	{ 271, "Texture fetch stall cycles", GPUC_UNIT_CYCLES, 1 },
	{ 272, "Texture filtering stall cycles", GPUC_UNIT_CYCLES, 1 },
	{ 344, "Texture index calculation cycles", GPUC_UNIT_CYCLES, 1 },
	{ 345, "Texture cache lookup cycles", GPUC_UNIT_CYCLES, 1 },
	{ 338, "Simple texture load cycles", GPUC_UNIT_CYCLES, 1 },
	{ 339, "Complex texture load cycles", GPUC_UNIT_CYCLES, 1 },
	{ 340, "L1 texture cache lookup cycles", GPUC_UNIT_CYCLES, 1 },
	{ 341, "L1 texture cache output cycles", GPUC_UNIT_CYCLES, 1 },
	{ 346, "Texture unit clock active cycles", GPUC_UNIT_CYCLES, 1 },
	{ 275, "Load/store unit full read issues", GPUC_UNIT_CYCLES, 1 },
	{ 276, "Load/store unit partial read issues", GPUC_UNIT_CYCLES, 1 },
	{ 277, "Load/store unit full write issues", GPUC_UNIT_CYCLES, 1 },
	{ 278, "Load/store unit partial write issues", GPUC_UNIT_CYCLES, 1 },
	{ 279, "Load/store unit atomic issues", GPUC_UNIT_CYCLES, 1 },
	{ 280, "Varying unit instructions", GPUC_UNIT_GENERIC, 1 },
	{ 323, "32-bit interpolation slots", GPUC_UNIT_GENERIC, 1 },
	{ 324, "16-bit interpolation slots", GPUC_UNIT_GENERIC, 1 },
	{ 283, "Attribute instructions", GPUC_UNIT_GENERIC, 1 },
	{ 415, "Attribute unit issue cycles", GPUC_UNIT_CYCLES, 1 },
	{ 417, "Blend unit issue cycles", GPUC_UNIT_CYCLES, 1 },
	{ 312, "Ray tracing started rays", GPUC_UNIT_GENERIC, 1 },
	{ 313, "Ray tracing box tester issue cycles", GPUC_UNIT_CYCLES, 1 },
	{ 314, "Ray tracing triangle tester issue cycles", GPUC_UNIT_CYCLES, 1 },
	{ 553, "Ray tracing unit active cycles", GPUC_UNIT_CYCLES, 1 },
	{ 285, "Fragment front-end read beats from L2 cache", GPUC_UNIT_GENERIC, 1 },
	{ 287, "Load/store unit read beats from L2 cache", GPUC_UNIT_GENERIC, 1 },
	{ 289, "Texture unit read beats from L2 cache", GPUC_UNIT_GENERIC, 1 },
	{ 292, "Load/store unit write beats to L2 memory system", GPUC_UNIT_GENERIC, 1 },
	{ 295, "Tile unit write beats to L2 memory system", GPUC_UNIT_GENERIC, 1 },
};

const size_t arm_known_count = ARRAY_LENGTH(arm_known);

/* clang-format off */
const struct arm_derived arm_derived[] = {
	{ "Execution core utilization", GPUC_UNIT_PERCENTAGE, ARM_G710,
	  "(mali.execution_core_active_cycles / mali.any_workload_active_cycles) * 100" },
	{ "Arithmetic unit utilization", GPUC_UNIT_PERCENTAGE, ARM_G725,
	  "(max(((mali.arithmetic_fma_pipe_instructions + mali.arithmetic_cvt_pipe_instructions"
	  " + mali.arithmetic_sfu_pipe_instructions) - mali.slot_1_arithmetic_issue_cycles), "
	  "mali.slot_1_arithmetic_issue_cycles, mali.arithmetic_sfu_pipe_instructions * 4) / "
	  "mali.execution_core_active_cycles) * 100" },
	{ "FMA pipe utilization", GPUC_UNIT_PERCENTAGE, ARM_G715,
	  "(mali.arithmetic_fma_pipe_instructions / (2 * mali.execution_core_active_cycles)) * "
	  "100" },
	{ "Varying unit utilization", GPUC_UNIT_PERCENTAGE, ARM_G715,
	  "(((mali.32_bit_interpolation_slots / 4) + (mali.16_bit_interpolation_slots / 4)) / "
	  "mali.execution_core_active_cycles) * 100" },
	{ "Load/store unit utilization", GPUC_UNIT_PERCENTAGE, ARM_G710,
	  "(((mali.load_store_unit_full_read_issues + mali.load_store_unit_partial_read_issues)"
	  " + (mali.load_store_unit_full_write_issues + "
	  "mali.load_store_unit_partial_write_issues) + mali.load_store_unit_atomic_issues) / "
	  "mali.execution_core_active_cycles) * 100" },
	{ "Texture unit utilization", GPUC_UNIT_PERCENTAGE, ARM_G720,
	  "(max(mali.texture_filtering_cycles, mali.texture_cache_lookup_cycles, "
	  "mali.simple_texture_load_cycles, mali.complex_texture_load_cycles, "
	  "mali.texture_message_read_beats, mali.texture_message_write_beats, "
	  "mali.l1_texture_cache_output_cycles, mali.l1_texture_cache_lookup_cycles, "
	  "mali.texture_index_calculation_cycles) / mali.execution_core_active_cycles) * 100" },
	{ "Average cycles per fragment thread", GPUC_UNIT_CYCLES, ARM_G725,
	  "mali.main_phase_active_cycles / ((mali.fragment_warps - mali.fragment_prepass_warps)"
	  " * 16)" },
	{ "Warp divergence percentage", GPUC_UNIT_PERCENTAGE, ARM_G710,
	  "(mali.diverged_instructions / (mali.arithmetic_fma_pipe_instructions + "
	  "mali.arithmetic_cvt_pipe_instructions + mali.arithmetic_sfu_pipe_instructions)) * "
	  "100" },
	{ "Narrow arithmetic percentage", GPUC_UNIT_PERCENTAGE, ARM_G715,
	  "(mali.narrow_arithmetic_instructions / (mali.arithmetic_fma_pipe_instructions + "
	  "mali.arithmetic_cvt_pipe_instructions + mali.arithmetic_sfu_pipe_instructions)) * "
	  "100" },
	{ "Partial coverage percentage", GPUC_UNIT_PERCENTAGE, ARM_G710,
	  "(mali.partial_rasterized_fine_quads / mali.rasterized_fine_quads) * 100" },
	{ "Late ZS killed quad percentage", GPUC_UNIT_PERCENTAGE, ARM_G725,
	  "(mali.late_zs_killed_quads / (4 * mali.fragment_warps)) * 100" },
	{ "Fragment prepass killed quad percentage", GPUC_UNIT_PERCENTAGE, ARM_G725,
	  "(mali.fragment_prepass_killed_quads / mali.fragment_prepass_tested_quads) * 100" },
	{ "Fragment warp occupancy", GPUC_UNIT_PERCENTAGE, ARM_G715,
	  "(mali.all_fragment_threads / (mali.fragment_warps * 16)) * 100" },
	{ "Texture unit read bytes from L2 cache", GPUC_UNIT_BYTES, ARM_G710,
	  "mali.texture_unit_read_beats_from_l2_cache * 16" },
	/* Not one of Arm's. */
	{ "Overdraw", GPUC_UNIT_GENERIC, ARM_G715,
	  "mali.all_fragment_threads / mali.pixels" },
};
/* clang-format on */

const size_t arm_derived_count = ARRAY_LENGTH(arm_derived);
