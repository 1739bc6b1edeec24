/* SPDX-License-Identifier: MIT */
/* The lane that reads one GPU's counter bank without pause, while it holds the lease. */
#pragma once

#include "counters/amd/chip.h"
#include "daemon/probes/vulkan/gpus.h"

/* Adds the lane, its blocks and its counters. The GPU must last as long as the feed. */
void gpa_sampler_add(struct feed *feed, const struct vulkan_gpu *gpu, const struct amd_chip *chip);
