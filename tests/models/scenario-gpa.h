/* SPDX-License-Identifier: MIT */
/* What the scenarios of VK_AMD_gpa_interface share. */
#pragma once

#include "tests/models/scenario.h"

#define EVENT(block, instance, id)                                                                 \
	((VkGpaPerfCounterAMD){ VK_GPA_PERF_BLOCK_##block##_AMD, instance, id })
#define CYCLES EVENT(CPF, 0, 0)
#define CUMULATIVE(...)                                                                            \
	cumulative((VkGpaPerfCounterAMD[]){ __VA_ARGS__ },                                         \
		   sizeof((VkGpaPerfCounterAMD[]){ __VA_ARGS__ }) / sizeof(VkGpaPerfCounterAMD))

/* The latest of each. */
extern VkGpaSessionAMD session;
extern VkCommandBuffer commands;
extern uint32_t sample;

void open_gpa(bool with_features);
VkGpaSessionAMD create_session(VkGpaSessionAMD source);
/* Opens the device if need be, and begins a new session in a new command buffer. */
void begin_session(void);
VkResult set_clock(VkGpaDeviceClockModeAMD mode);
VkGpaSampleBeginInfoAMD cumulative(const VkGpaPerfCounterAMD *counters, uint32_t count);
VkGpaSampleBeginInfoAMD trace(const VkGpaPerfCounterAMD *counter, uint32_t interval, uint64_t ring);
VkResult begin_sample(VkGpaSampleBeginInfoAMD info);
/* Ends the sample and the session. */
void end_session(void);
/* Ends both, runs the command buffer, and returns the size of the result. */
size_t read_sample(void *data, size_t size);
