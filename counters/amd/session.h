/* SPDX-License-Identifier: MIT */
/* The calls of VK_AMD_gpa_interface, made in the order and with the checks that drivers need. */
#pragma once

#include "counters/amd/pass.h"

struct amd_driver {
	VkDevice device;
	PFN_vkCreateGpaSessionAMD create;
	PFN_vkDestroyGpaSessionAMD destroy;
	PFN_vkResetGpaSessionAMD reset;
	PFN_vkCmdBeginGpaSessionAMD begin_session;
	PFN_vkCmdEndGpaSessionAMD end_session;
	PFN_vkCmdBeginGpaSampleAMD begin_sample;
	PFN_vkCmdEndGpaSampleAMD end_sample;
	PFN_vkGetGpaSessionStatusAMD get_status;
	PFN_vkGetGpaSessionResultsAMD get_results;
	PFN_vkSetGpaDeviceClockModeAMD set_clock_mode;
};

/* Zero is unused. */
struct amd_session {
	VkGpaSessionAMD handle;
	uint32_t counting, timing; /* the driver's sample ids */
	bool used, unfinished;
};

struct amd_sampling {
	const struct amd_pass *pass;
	bool timed;         /* also take two timestamps */
	uint32_t interval;  /* for a pass that streams: cycles for each row */
	uint64_t ring_size; /* likewise: bytes, a multiple of 32 */
};

/* Returns 0, or -ENOSYS if a function is missing. */
int amd_driver_load(struct amd_driver *driver, VkDevice device, PFN_vkGetDeviceProcAddr get_proc);

/*
 * Takes the profiling clock mode if the chip needs it. Returns 1 if so, 0 if not, or -EBUSY. The
 * kernel ends the mode with the process, however that dies.
 */
int amd_pin_clocks(const struct amd_driver *driver, const struct amd_chip *chip);
void amd_unpin_clocks(const struct amd_driver *driver);

/* On a negative errno the session is over, but the command buffer may still refer to it. */
int amd_session_begin(const struct amd_driver *driver, struct amd_session *session,
		      VkCommandBuffer commands, const struct amd_sampling *sampling);
void amd_session_end(const struct amd_driver *driver, struct amd_session *session,
		     VkCommandBuffer commands);

/*
 * Once the GPU has finished with it. Each returns 0 or a negative errno, and the first two replace
 * what `results` held: with a count for each entry of the pass, or with the trace.
 */
int amd_session_read_counts(const struct amd_driver *driver, const struct amd_session *session,
			    const struct amd_pass *pass, struct buffer *results);
int amd_session_read_trace(const struct amd_driver *driver, const struct amd_session *session,
			   struct buffer *results);
int amd_session_read_ticks(const struct amd_driver *driver, const struct amd_session *session,
			   uint64_t *ret);

/* Either needs the GPU to have finished with it, or never to have got it. */
void amd_session_reset(const struct amd_driver *driver, struct amd_session *session);
void amd_session_destroy(const struct amd_driver *driver, struct amd_session *session);
