/* SPDX-License-Identifier: MIT */
/* The machine's Vulkan devices. A GPU that two drivers serve is listed twice, with one id. */
#pragma once

#include "counters/capture.h"
#include "daemon/probes/probe.h"

#define VULKAN_GPUS_MAX 64

struct vulkan_gpu {
	struct capture_gpu access;
	struct vulkan_extensions extensions;
	struct vulkan_identity identity;
};

struct vulkan_gpus {
	VkInstance instance;
	uint32_t count;
	struct vulkan_gpu items[VULKAN_GPUS_MAX]; /* in the loader's order */
};

/* NULL if there is no Vulkan driver. */
struct vulkan_gpus *vulkan_gpus_open(void);
void vulkan_gpus_close(struct vulkan_gpus *gpus);
