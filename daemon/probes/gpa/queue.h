/* SPDX-License-Identifier: MIT */
/* The probe's own VkDevice, on which it runs one small command buffer at a time. */
#pragma once

#include <amdgpu.h>

#include "counters/amd/session.h"

/* Zero is closed. */
struct gpa_queue {
	struct amd_driver driver;
	VkQueue queue;
	VkCommandPool pool;
	VkCommandBuffer commands;
	VkFence fence;
	VkQueryPool stamp;
	double tick_ns;
	uint64_t ticks, time_ns; /* when the last command buffer ran */
	amdgpu_device_handle vmid_owner;
};

/* Each returns 0 or a negative errno, after which the queue is fit only to be closed. */
int gpa_queue_open(struct gpa_queue *queue, const struct capture_gpu *gpu,
		   const struct amd_chip *chip);
int gpa_queue_begin(struct gpa_queue *queue);

/* Submits what was recorded since, waits for it, and sets `time_ns`. */
int gpa_queue_run(struct gpa_queue *queue);

/* Streams are written through one fixed VMID, which the extension itself never reserves. */
int gpa_queue_reserve_vmid(struct gpa_queue *queue, const struct capture_gpu *gpu);
void gpa_queue_free_vmid(struct gpa_queue *queue);

void gpa_queue_close(struct gpa_queue *queue);
