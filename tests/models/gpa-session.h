/* SPDX-License-Identifier: MIT */
/* Sessions and samples of VK_AMD_gpa_interface. */
#pragma once

#include "tests/models/amd.h"

struct sample {
	VkGpaSampleTypeAMD type;
	struct bank_setup setup;
	struct selection counters;
	uint32_t interval;
	uint64_t ring_size;
	uint64_t recording; /* Of the command buffer that began it. */
	bool is_ended;
	enum {
		SAMPLE_RECORDED,
		SAMPLE_RUNNING,
		SAMPLE_DONE
	} progress;
	uint64_t start;
	struct blob result;
};

struct session {
	struct object object;
	struct device *device;
	enum {
		SESSION_RESET,
		SESSION_OPEN,
		SESSION_ENDED
	} state;
	uint64_t use;                /* Differs after each reset. */
	uint64_t recording;          /* Of the command buffer that last added to it. */
	uint64_t source, source_use; /* Of a copy. */
	uint64_t last_batch, end_batch;
	bool is_entered, was_seen_ready;
	struct sample *samples;
	uint32_t sample_count;
};

/* NULL, with a broken rule, if it is not a session. The mutex must be held exactly once. */
struct session *session_enter(VkGpaSessionAMD handle);
/* The session of an op that is being submitted, unless it was reset or destroyed since. */
struct session *session_of_op(struct batch *batch, const struct op *op);
void session_record(VkCommandBuffer commands, struct session *session, const struct op_type *type,
		    uint32_t sample);

VkResult create_session(VkDevice device, const VkGpaSessionCreateInfoAMD *info,
			const VkAllocationCallbacks *allocator, VkGpaSessionAMD *ret);
void destroy_session(VkDevice device, VkGpaSessionAMD handle,
		     const VkAllocationCallbacks *allocator);
VkResult reset_session(VkDevice device, VkGpaSessionAMD handle);
VkResult begin_session(VkCommandBuffer commands, VkGpaSessionAMD handle);
VkResult end_session(VkCommandBuffer commands, VkGpaSessionAMD handle);
void copy_session(VkCommandBuffer commands, VkGpaSessionAMD handle);
VkResult get_session_status(VkDevice device, VkGpaSessionAMD handle);
