/* SPDX-License-Identifier: MIT */
/* A Vulkan program whose work is known exactly. `workload --help` describes it. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#include "protocol/util.h"

#define IN_FLIGHT_MAX 8
#define SUBMITS_MAX 64
#define THREADS_MAX 16
#define QUEUES_MAX 4
#define DEVICES_MAX 4
#define SWAPCHAINS_MAX 4
#define SWAPCHAIN_IMAGES_MAX 8

#define COLOR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D16_UNORM

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) check(call, #call)

enum delimiter {
	BY_SUBMIT,
	BY_PRESENT,
	BY_BOUNDARY
};
enum self_time {
	TIME_NOT,
	TIME_INSIDE,
	TIME_AROUND
};
enum close_files {
	CLOSE_NOT,
	REOPEN_FILES,
	REOPEN_SOCKETS
};
enum ending {
	END_DESTROY,
	END_EXIT,
	END_EXIT_EARLY,
	END_HANDLER,
	END_QUICK_EXIT,
	END_KILL,
	END_IDLE
};

struct options {
	unsigned frames, in_flight, threads, devices, queues, family;
	unsigned submits, passes, subpasses, draws, dispatches, copy;
	unsigned width, height, layers, corner, iterations, depth, multiview;
	unsigned heavy_every, heavy_factor, slow_pass, labels, ui;
	unsigned dynamic, suspend, secondaries, prerecorded, simultaneous, repeat;
	unsigned delimiter, swapchains, one_present, submit2;
	unsigned wait_ms, sleep_ms, cpu_us, gate, fork, fork_first, ending;
	unsigned hold, signal, close_files;
	unsigned self_time, unread, time_passes, own_statistics, cost, compare;
	unsigned vulkan_1_0, unknown_structures;
};

extern struct options options;

struct image {
	VkImage handle;
	VkDeviceMemory memory;
	VkImageView view;
};

struct scene {
	struct image color, depth;
	VkBuffer source, destination;
	VkDeviceMemory source_memory, destination_memory;
	VkPipelineLayout layout;
	VkPipeline compute;
	struct pass {
		VkRenderPass handle;
		VkFramebuffer framebuffer;
		VkPipeline pipelines[4]; /* one for each subpass */
		unsigned subpasses;
		bool has_depth, loads;
	} main, ui;
};

struct window {
	VkSurfaceKHR surface;
	VkSwapchainKHR swapchain;
	VkCommandBuffer transitions[SWAPCHAIN_IMAGES_MAX];
	VkSemaphore acquired[IN_FLIGHT_MAX], drawn[SWAPCHAIN_IMAGES_MAX];
	uint32_t image_count, image;
};

/* The command buffers of one submit call. */
struct work {
	VkCommandPool pool;
	VkCommandBuffer primaries[2]; /* the second resumes what the first suspends */
	VkCommandBuffer *secondaries;
	VkCommandBuffer stamps[2];
	uint32_t query;
	bool is_recorded;
};

/* What one frame in flight uses. */
struct slot {
	struct work work[SUBMITS_MAX];
	VkFence fences[QUEUES_MAX];
	unsigned frame;
	bool is_running;
};

struct gpu {
	VkInstance instance;
	VkPhysicalDevice physical;
	VkDevice device;
	VkQueue queues[QUEUES_MAX];
	VkQueueFamilyProperties family;
	float ns_per_tick;
	PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
	PFN_vkCmdEndDebugUtilsLabelEXT end_label;
	VkCommandPool pool;
	VkQueryPool stamps, statistics;
	VkSemaphore held, progress;
	uint64_t last_progress;
	struct scene scene;
	struct window windows[SWAPCHAINS_MAX];
	struct slot slots[IN_FLIGHT_MAX];
};

static inline uint32_t view_mask(void)
{
	return options.multiview ? (1U << options.layers) - 1 : 0;
}

void options_parse(int argc, char **argv);

_Noreturn void die(const char *why);
void check(VkResult result, const char *call);

VkInstance instance_new(void);
void gpu_open(struct gpu *gpu, VkInstance instance);
void gpu_close(struct gpu *gpu);
VkCommandPool pool_new(struct gpu *gpu);
VkSemaphore semaphore_new(struct gpu *gpu, VkSemaphoreType type);
void commands_allocate(struct gpu *gpu, VkCommandPool pool, VkCommandBufferLevel level,
		       uint32_t count, VkCommandBuffer *ret);

/* Puts a structure that no header knows before `next`, at the very end of readable memory. */
const void *after_unknown_structure(const void *next);

void scene_create(struct gpu *gpu);
void scene_destroy(struct gpu *gpu);

void windows_create(struct gpu *gpu);
void windows_destroy(struct gpu *gpu);
void windows_disconnect(void);

void work_create(struct gpu *gpu, struct work *work, uint32_t number);
void work_destroy(struct gpu *gpu, struct work *work);
void work_record(struct gpu *gpu, struct work *work, unsigned frame, unsigned submit);
void discard_image(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
		   VkImageLayout layout);

void frame_submit(struct gpu *gpu, struct slot *slot, struct work *work);
void frames_let_run(struct gpu *gpu, unsigned count);
void frame_wait(struct gpu *gpu, struct slot *slot);
