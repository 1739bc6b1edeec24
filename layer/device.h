/* SPDX-License-Identifier: MIT */
#pragma once

#include "counters/capture.h"
#include "layer/collector.h"
#include "layer/features.h"
#include "layer/frames.h"
#include "layer/gpu-clock.h"
#include "layer/lease.h"
#include "layer/link.h"
#include "layer/map.h"
#include "layer/queries.h"
#include "layer/regions.h"

struct queue;

struct device {
	/* Fixed at creation. */
	VkDevice handle;
	struct device_functions vk;
	PFN_vkSetDeviceLoaderData set_loader_data;
	struct vulkan_identity identity;
	struct features features;
	struct capture *capture;   /* its hardware counters, or NULL */
	bool hides_frame_boundary; /* the driver does not know it */
	bool exports_fences;
	bool reads_on_host;      /* else the GPU copies each batch's timestamps to memory */
	uint32_t timestamp_bits; /* the fewest that any of its queues has */
	VkPhysicalDeviceMemoryProperties memory;
	VkQueueFamilyProperties *families;
	struct queue *queues;
	uint32_t queue_count;

	/* For any thread. */
	struct map command_pools, command_buffers, render_passes;
	struct map framebuffer_layers; /* only with a capture */
	struct query_store queries;
	atomic_uint plan_flags;
	atomic_uint wanted_statistics;
	atomic_bool program_counts_statistics; /* only one such query may be active at a time */
	atomic_uint running;                   /* brackets that the GPU has not finished */
	_Atomic uint64_t last_bracket;         /* the serial of the last to start */
	atomic_bool suspends_passes; /* so a command buffer may have to start by resuming one */
	struct feed feed;
	struct lease lease;
	struct region_schedule regions;
	struct collector collector;

	/* Guards the rest, and the queues' brackets. Never held while the driver may block. */
	pthread_mutex_t lock;
	struct frames frames;
	struct gpu_clock clock;
	uint64_t latency_ns;
	uint64_t last_submit_ns;
	uint64_t last_group; /* numbers the bracketed groups of command buffers */
	bool is_lost;
	struct buffer query_results, readings; /* scratch */
};

extern struct map devices;

static inline void device_set_plan(struct device *device, uint32_t flags, uint32_t statistics)
{
	device->frames.plan_flags = flags;
	device->plan_flags = flags;
	device->wanted_statistics = statistics;
}

/* If not, a submission need not look into its command buffers. */
static inline bool device_may_be_instrumented(const struct device *device)
{
	return device->queries.in_use || device->capture;
}

static inline bool device_measures_passes(const struct device *device)
{
	return device->capture && device->capture->measures_passes;
}

/* From a VkDevice, a VkQueue or a VkCommandBuffer. */
static inline struct device *device_of(const void *handle)
{
	return map_get(&devices, dispatch_key(handle));
}
