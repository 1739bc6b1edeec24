/* SPDX-License-Identifier: MIT */
/*
 * Hardware counters for each frame, whatever the vendor. The layer calls this, and this calls a
 * backend (backend.h). It holds the passes, their rotation, and the samples in flight.
 *
 *   device:          open, (create the VkDevice), attach ... close
 *   daemon's link:   resolve, plan, acquire, release; from one thread at a time
 *   command buffer:  take, (begin it), begin ... end, (end it, submit it, it finishes),
 *                    collect, recycle
 *   frame:           next_frame as it ends on the CPU; report once all of it is collected
 *
 * Any thread may use a sample, one at a time. Nothing here waits for the GPU.
 */
#pragma once

#include "counters/frame-sums.h"
#include "counters/offer.h"
#include "counters/vulkan-device.h"

#define CAPTURE_SAMPLES_MAX 256 /* in flight; further command buffers go unmeasured */

/* A physical device, and the way to its driver: in a layer, through the next one. */
struct capture_gpu {
	VkInstance instance;
	VkPhysicalDevice physical;
	PFN_vkGetInstanceProcAddr get_proc;
	PFN_vkGetPhysicalDeviceProperties2 get_properties; /* core or KHR, as the instance allows */
	PFN_vkGetPhysicalDeviceFeatures2 get_features;
	const struct vulkan_extensions *extensions;
};

#define CAPTURE_PROC(gpu, name) ((PFN_##name)(gpu)->get_proc((gpu)->instance, #name))

/* 0 if the driver does not say. */
VkDriverId capture_gpu_driver(const struct capture_gpu *gpu);

/* What vkCreateDevice must be given. If any of it cannot be, close the capture. */
struct capture_needs {
	const char *extension;
	VkBaseOutStructure *features; /* one struct to chain; the caller may set its pNext */
	bool host_query_reset;
	bool buffer_device_address;
};

/* Read-only for the layer. */
struct capture {
	const char *resolves; /* for struct device_info */
	struct offer offer;   /* positions in this file are positions in it */
	struct capture_needs needs;
	uint32_t family;      /* the one queue family whose command buffers can be sampled */
	bool measures_passes; /* a sample is one render pass, of any family */
};

/* The measurement of one command buffer. */
struct capture_sample;

struct capture_render_pass {
	VkRect2D area;
	uint32_t subpasses; /* 1 for dynamic rendering */
	uint32_t layers;
	bool multiview;
	bool suspends_or_resumes;
	bool may_run_secondaries; /* it starts with such contents, or has further subpasses */
	bool has_density_map;
	bool is_reusable, is_protected; /* of its command buffer, as is the family */
	uint32_t family;
	bool serialize_regions;
};

/*
 * Picks the first backend that the device supports, or returns NULL. `program` is what the program
 * asked vkCreateDevice for, or NULL to describe the device only. A program that enables a backend's
 * extension itself is left alone.
 */
struct capture *capture_open(const struct capture_gpu *gpu, const VkDeviceCreateInfo *program);

/* Returns 0, or a negative errno: then close the capture. */
int capture_attach(struct capture *capture, VkDevice device, PFN_vkGetDeviceProcAddr get_proc);

/* Before the device is destroyed, once its work has finished. Frees all samples. Takes NULL. */
void capture_close(struct capture *capture);

/* Appends the counter to the offer and returns its position, or a negative errno and a line. */
int capture_resolve(struct capture *capture, const char *name, char why[TEXT_SIZE]);

/*
 * Takes the plan's entries that are in a pass. `first` is the position in the feed of the offer's
 * first counter; entries below it are ignored, and capture_report() adds it back.
 */
void capture_plan(struct capture *capture, const struct plan *plan, uint32_t first);

/*
 * The lease was granted. This may take milliseconds, to change the clock mode, so it is not for the
 * program's threads. If the hardware is taken it returns false, and frames say `busy`: try again
 * in a second.
 */
bool capture_acquire(struct capture *capture, uint64_t slice);

/*
 * The lease was recalled, or the daemon is gone: no more samples start. Returns true once all are
 * recycled and the hardware is let go. Until then call it again after recycling, and at least once
 * a second. As slow as above.
 */
bool capture_release(struct capture *capture);

/* Whether the GPU now runs under a clock mode that this capture holds. */
bool capture_pins_clocks(struct capture *capture);

/* Moves to the pass for the frame that is about to be recorded. */
void capture_next_frame(struct capture *capture, uint64_t frame_index);

/*
 * For a primary, one-time-submit, unprotected command buffer of `family`, before the driver's
 * vkBeginCommandBuffer. Returns NULL if nothing is to be measured, at the cost of one atomic load.
 */
struct capture_sample *capture_take(struct capture *capture);

/* The first and the last command in the buffer. Ending an abandoned sample does nothing. */
void capture_begin(struct capture_sample *sample, VkCommandBuffer commands);
void capture_end(struct capture_sample *sample);

/*
 * Before a render pass begins. Returns what to use as the pNext of its VkRenderPassBeginInfo or
 * VkRenderingInfo, which is `next` unless the backend measures passes. It may abandon the sample.
 */
const void *capture_begin_render_pass(struct capture_sample *sample,
				      const struct capture_render_pass *pass, const void *next);

/* After it has ended. */
void capture_end_render_pass(struct capture_sample *sample);

/* Before vkCmdExecuteCommands outside a render pass. It may abandon the sample. */
void capture_execute_secondaries(struct capture_sample *sample);

/*
 * The next three are for a capture that measures passes. Begin such a sample just before its pass,
 * end it just after, and decode it before collecting it.
 */

/* Why no sample should be taken of this pass, if there is a reason. */
enum gpuc_skip capture_check_pass(struct capture *capture, const struct capture_render_pass *pass);

/* Takes one layer's sizes and values. */
typedef void capture_grid_sink(void *data, const struct regions *regions);

/*
 * Works out the sample's totals, and hands its grids to `sink` unless that is NULL. One thread may
 * do so at a time. Returns why there are no grids, if there is a reason.
 */
enum gpuc_skip capture_decode(struct capture_sample *sample, capture_grid_sink *sink, void *data);

/* Whether a decoded sample has totals. It can have them without a grid. */
bool capture_has_totals(struct capture_sample *sample);

/*
 * Adds a sample whose submission has finished. `time_ns` is the best guess at its GPU time, such as
 * its share of its batch, or 0. It weighs means, and scales frames that were sampled in part.
 */
void capture_collect(struct capture_sample *sample, uint64_t time_ns, struct frame_sums *sums);

/*
 * Gives a sample back once its command buffer has finished, or was reset, freed or begun again
 * without being submitted. Collect it first, if at all.
 */
void capture_recycle(struct capture_sample *sample);

/* Appends the frame's `struct reading`s, empties the sums, and returns their slice or 0. */
uint64_t capture_report(struct capture *capture, struct frame_sums *sums, struct buffer *readings);
