/* SPDX-License-Identifier: MIT */
/* What the layer adds to a device. It can only be done at creation, before anybody listens. */
#pragma once

#include "counters/capture.h"
#include "layer/instance.h"

/* Zero is a device that the layer only passes through. */
struct features {
	bool timeline;   /* how the layer learns that work has finished: nothing is timed without */
	bool host_reset; /* of queries */
	bool calibration;
	VkQueryPipelineStatisticFlags statistics;
};

/* What the driver offers and the program's own choices allow. */
struct features features_available(struct instance *instance, VkPhysicalDevice physical,
				   const struct vulkan_extensions *extensions,
				   const VkDeviceCreateInfo *info);

/* These edit a copy of the program's info. They return false if they cannot. */
bool features_enable(const struct features *features, VkDeviceCreateInfo *info,
		     struct arena *arena);
bool features_hide_frame_boundary(VkDeviceCreateInfo *info, struct arena *arena);
bool features_enable_capture(const struct capture_needs *needs, VkDeviceCreateInfo *info,
			     struct arena *arena);

bool device_info_has(const VkDeviceCreateInfo *info, const char *extension);
