/* SPDX-License-Identifier: MIT */
#include <sched.h>

#include "tests/models/gpa-session.h"

struct session *session_enter(VkGpaSessionAMD handle)
{
	struct session *session = object_find(KIND_SESSION, HANDLE(handle));

	if (!require(session, "no-such-session", "AMDVLK crashes on a null or destroyed session"))
		return NULL;

	/*
	 * The mutex would hide a second thread, so give one the chance to show itself. Only now and
	 * then: on a loaded machine each yield costs milliseconds.
	 */
	static unsigned calls;
	bool yields = ++calls % 1009 == 0;

	require(!session->is_entered, "one-thread", "two threads used one session at once");
	session->is_entered = true;
	model_unlock(NULL);
	if (yields)
		sched_yield();
	model_lock();
	session = object_find(KIND_SESSION, HANDLE(handle));
	if (session)
		session->is_entered = false;
	return session;
}

struct session *session_of_op(struct batch *batch, const struct op *op)
{
	struct session *session = object_find(KIND_SESSION, op->handle);
	bool is_stale = !session || session->use != op->count;

	require(!is_stale, "stale-session",
		"a command buffer was submitted after its session was reset or destroyed");
	if (is_stale)
		return NULL;
	session->last_batch = batch->serial;
	return session;
}

void session_record(VkCommandBuffer commands, struct session *session, const struct op_type *type,
		    uint32_t sample)
{
	session->recording = commands_of(commands)->recording;
	record(commands, (struct op){ type, session->object.handle, sample, session->use });
}

static void clear(struct session *session)
{
	for (uint32_t i = 0; i < session->sample_count; i++) {
		free(session->samples[i].counters.items);
		free(session->samples[i].result.data);
	}
	free(session->samples);
	session->samples = NULL;
	session->sample_count = 0;
	session->end_batch = 0;
	session->was_seen_ready = false;
}

VkResult create_session(VkDevice device, const VkGpaSessionCreateInfoAMD *info,
			const VkAllocationCallbacks *allocator, VkGpaSessionAMD *ret)
{
	LOCKED;
	struct session *source = object_find(KIND_SESSION, HANDLE(info->secondaryCopySource));
	struct session *session = object_new(KIND_SESSION, unique_number(), sizeof(*session));

	require(info->sType == VK_STRUCTURE_TYPE_GPA_SESSION_CREATE_INFO_AMD, "sType",
		"of VkGpaSessionCreateInfoAMD");
	require(source || !info->secondaryCopySource, "no-such-session", "the source of a copy");
	session->device = device_of(device);
	session->source = source ? source->object.handle : 0;
	session->source_use = source ? source->use : 0;
	gpu->sessions++;
	*ret = (VkGpaSessionAMD)session->object.handle;
	return VK_SUCCESS;
}

void destroy_session(VkDevice device, VkGpaSessionAMD handle,
		     const VkAllocationCallbacks *allocator)
{
	LOCKED;
	struct session *session = session_enter(handle);

	if (!session)
		return;
	require(!is_pending(session->device, session->last_batch), "12408",
		"a session was destroyed before its submissions were seen to finish");
	clear(session);
	object_free(session);
	gpu->sessions--;
}

VkResult reset_session(VkDevice device, VkGpaSessionAMD handle)
{
	LOCKED;
	struct session *session = session_enter(handle);

	if (!session)
		return VK_ERROR_UNKNOWN;
	if (!require(session->state != SESSION_OPEN, "reset-open", "end a session before a reset"))
		return VK_NOT_READY;
	if (!require(!session->source, "reset-copy", "a copy cannot be reset"))
		return VK_ERROR_FORMAT_NOT_SUPPORTED;
	require(!is_pending(session->device, session->last_batch), "reset-pending",
		"a session was reset before its submissions were seen to finish");
	clear(session);
	session->state = SESSION_RESET;
	session->use++;
	return VK_SUCCESS;
}

static void check_not_open_in(void *object, void *commands)
{
	const struct session *session = object;

	require(session->state != SESSION_OPEN ||
			session->recording != ((struct commands *)commands)->recording,
		"12410", "a command buffer has two open sessions");
}

/* This records no command: it changes the session at once. */
VkResult begin_session(VkCommandBuffer commands, VkGpaSessionAMD handle)
{
	LOCKED;
	struct session *session = session_enter(handle);

	if (!session ||
	    !require(session->state == SESSION_RESET, "12409", "reset a session before reusing it"))
		return VK_ERROR_UNKNOWN;
	objects_visit(KIND_SESSION, check_not_open_in, commands_of(commands));
	session->state = SESSION_OPEN;
	session->recording = commands_of(commands)->recording;
	return VK_SUCCESS;
}

static void submit_end(struct batch *batch, const struct op *op)
{
	struct session *session = session_of_op(batch, op);

	if (!session)
		return;
	require(!session->end_batch, "resubmitted", "a session's end was submitted twice");
	for (uint32_t i = 0; i < session->sample_count; i++)
		require(session->samples[i].progress == SAMPLE_DONE ||
				!session->samples[i].is_ended,
			"out-of-order", "a session's end was submitted before its samples");
	session->end_batch = batch->serial;
}

VkResult end_session(VkCommandBuffer commands, VkGpaSessionAMD handle)
{
	static const struct op_type type = { .submit = submit_end };
	LOCKED;
	struct session *session = session_enter(handle);

	if (!session ||
	    !require(session->state == SESSION_OPEN, "12411", "only an open session can end"))
		return VK_ERROR_UNKNOWN;
	for (uint32_t i = 0; i < session->sample_count; i++)
		require(session->samples[i].is_ended, "sample-not-ended", "sample %u", i);
	session->state = SESSION_ENDED;
	session_record(commands, session, &type, 0);
	return VK_SUCCESS;
}

static struct session *source_of(const struct session *copy)
{
	struct session *source = object_find(KIND_SESSION, copy->source);
	bool is_whole = source && source->state == SESSION_ENDED && source->use == copy->source_use;

	require(is_whole, "12461",
		"the source of a copy must have ended, and not been reset since");
	return is_whole ? source : NULL;
}

static void submit_copy(struct batch *batch, const struct op *op)
{
	struct session *copy = session_of_op(batch, op);
	struct session *source = copy ? source_of(copy) : NULL;

	if (!source)
		return;
	clear(copy);
	copy->samples = allocate(source->sample_count, sizeof(*copy->samples));
	for (; copy->sample_count < source->sample_count; copy->sample_count++) {
		struct sample *from = &source->samples[copy->sample_count];
		struct sample *to = &copy->samples[copy->sample_count];

		to->type = from->type;
		to->result = (struct blob){ allocate(1, from->result.size + 1), from->result.size };
		if (from->result.size > 0)
			memcpy(to->result.data, from->result.data, from->result.size);
		/* Its results are safe now, so the secondary command buffer may run again. */
		from->progress = SAMPLE_RECORDED;
	}
	source->end_batch = 0;
	source->last_batch = copy->end_batch = batch->serial;
}

void copy_session(VkCommandBuffer commands, VkGpaSessionAMD handle)
{
	static const struct op_type type = { .submit = submit_copy };
	LOCKED;
	struct session *copy = session_enter(handle);

	if (!copy || !source_of(copy))
		return;
	copy->state = SESSION_ENDED;
	session_record(commands, copy, &type, 0);
}

VkResult get_session_status(VkDevice device, VkGpaSessionAMD handle)
{
	LOCKED;
	struct session *session = session_enter(handle);

	if (!session)
		return VK_ERROR_UNKNOWN;
	if (!require(session->state == SESSION_ENDED, "status-early", "the session has not ended"))
		return VK_SUCCESS;
	if (queue_observed(session->device, VK_SUCCESS) < 0)
		return VK_ERROR_DEVICE_LOST;
	session->was_seen_ready =
		session->end_batch && !is_pending(session->device, session->end_batch);
	return session->was_seen_ready ? VK_SUCCESS : VK_NOT_READY;
}
