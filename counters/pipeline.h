/* SPDX-License-Identifier: MIT */
/* Vulkan's pipeline statistics as counters. */
#pragma once

#include "protocol/message.h"

#define PIPELINE_COUNTER_COUNT 11

/* Counter i is bit i of VkQueryPipelineStatisticFlags. */
extern const struct counter_info pipeline_counters[PIPELINE_COUNTER_COUNT];
