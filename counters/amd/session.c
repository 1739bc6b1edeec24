/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "counters/amd/session.h"
#include "counters/backend.h"
#include "protocol/util.h"

/* What the driver stores for a sample that it could not begin, even while it reports success. */
#define NO_SAMPLE UINT32_MAX

#define TRACE_SIZE_MAX (256U << 20)

int amd_driver_load(struct amd_driver *driver, VkDevice device, PFN_vkGetDeviceProcAddr get_proc)
{
	bool complete = CAPTURE_LOAD(driver, create, vkCreateGpaSessionAMD) &&
			CAPTURE_LOAD(driver, destroy, vkDestroyGpaSessionAMD) &&
			CAPTURE_LOAD(driver, reset, vkResetGpaSessionAMD) &&
			CAPTURE_LOAD(driver, begin_session, vkCmdBeginGpaSessionAMD) &&
			CAPTURE_LOAD(driver, end_session, vkCmdEndGpaSessionAMD) &&
			CAPTURE_LOAD(driver, begin_sample, vkCmdBeginGpaSampleAMD) &&
			CAPTURE_LOAD(driver, end_sample, vkCmdEndGpaSampleAMD) &&
			CAPTURE_LOAD(driver, get_status, vkGetGpaSessionStatusAMD) &&
			CAPTURE_LOAD(driver, get_results, vkGetGpaSessionResultsAMD) &&
			CAPTURE_LOAD(driver, set_clock_mode, vkSetGpaDeviceClockModeAMD);

	driver->device = device;
	return complete ? 0 : -ENOSYS;
}

static VkResult set_clock_mode(const struct amd_driver *driver, VkGpaDeviceClockModeAMD mode)
{
	VkGpaDeviceClockModeInfoAMD info = {
		.sType = VK_STRUCTURE_TYPE_GPA_DEVICE_CLOCK_MODE_INFO_AMD, .clockMode = mode
	};

	return driver->set_clock_mode(driver->device, &info);
}

int amd_pin_clocks(const struct amd_driver *driver, const struct amd_chip *chip)
{
	if (!amd_chip_needs_clock_mode(chip))
		return 0;
	if (set_clock_mode(driver, VK_GPA_DEVICE_CLOCK_MODE_PROFILING_AMD) == VK_SUCCESS)
		return 1;
	/* Where sysfs is hidden, AMDVLK fails after it has changed the mode. */
	amd_unpin_clocks(driver);
	return -EBUSY;
}

void amd_unpin_clocks(const struct amd_driver *driver)
{
	set_clock_mode(driver, VK_GPA_DEVICE_CLOCK_MODE_DEFAULT_AMD);
}

static uint32_t begin_sample(const struct amd_driver *driver, const struct amd_session *session,
			     VkCommandBuffer commands, const struct amd_sampling *sampling,
			     VkGpaSampleTypeAMD type)
{
	/* No cache flush, which would distort hit rates and slow every program down. */
	VkGpaSampleBeginInfoAMD info = {
		.sType = VK_STRUCTURE_TYPE_GPA_SAMPLE_BEGIN_INFO_AMD,
		.sampleType = type,
		.sampleInternalOperations = VK_TRUE,
		/* A timing sample ignores the counters, but the specification wants one. */
		.perfCounterCount =
			type == VK_GPA_SAMPLE_TYPE_TIMING_AMD ? 1 : sampling->pass->entry_count,
		.pPerfCounters = sampling->pass->entries,
		.streamingPerfTraceSampleInterval = sampling->interval,
		.perfCounterDeviceMemoryLimit = sampling->ring_size,
		.timingPreSample = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
		.timingPostSample = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
	};
	uint32_t id = NO_SAMPLE;

	if (driver->begin_sample(commands, session->handle, &info, &id) != VK_SUCCESS)
		return NO_SAMPLE;
	return id;
}

static int create(const struct amd_driver *driver, struct amd_session *session)
{
	VkGpaSessionCreateInfoAMD info = { .sType = VK_STRUCTURE_TYPE_GPA_SESSION_CREATE_INFO_AMD };
	VkGpaSessionAMD handle;

	if (driver->create(driver->device, &info, NULL, &handle) != VK_SUCCESS)
		return -ENOMEM;
	session->handle = handle;
	return 0;
}

int amd_session_begin(const struct amd_driver *driver, struct amd_session *session,
		      VkCommandBuffer commands, const struct amd_sampling *sampling)
{
	if (!sampling->pass->entry_count)
		return -ENOTSUP;
	if (!session->handle && create(driver, session) < 0)
		return -ENOMEM;
	session->used = session->unfinished = true;
	if (driver->begin_session(commands, session->handle) != VK_SUCCESS)
		return -EIO;

	session->timing = NO_SAMPLE;
	session->counting =
		begin_sample(driver, session, commands, sampling,
			     sampling->pass->streams ? VK_GPA_SAMPLE_TYPE_TRACE_AMD
						     : VK_GPA_SAMPLE_TYPE_CUMULATIVE_AMD);
	if (session->counting == NO_SAMPLE) {
		amd_session_end(driver, session, commands);
		return -EIO;
	}
	/* Inside the other, so that the time to program and read the counters is left out. */
	if (sampling->timed)
		session->timing = begin_sample(driver, session, commands, sampling,
					       VK_GPA_SAMPLE_TYPE_TIMING_AMD);
	return 0;
}

void amd_session_end(const struct amd_driver *driver, struct amd_session *session,
		     VkCommandBuffer commands)
{
	if (session->timing != NO_SAMPLE)
		driver->end_sample(commands, session->handle, session->timing);
	if (session->counting != NO_SAMPLE)
		driver->end_sample(commands, session->handle, session->counting);
	session->unfinished = driver->end_session(commands, session->handle) != VK_SUCCESS;
}

/* Asked too early, the driver gives stale results. Given too little room, it may overrun. */
static int result_size(const struct amd_driver *driver, const struct amd_session *session,
		       uint32_t id, size_t *ret)
{
	*ret = 0;
	if (id == NO_SAMPLE || session->unfinished ||
	    driver->get_status(driver->device, session->handle) != VK_SUCCESS ||
	    driver->get_results(driver->device, session->handle, id, ret, NULL) != VK_SUCCESS)
		return -EIO;
	return 0;
}

static int fetch(const struct amd_driver *driver, const struct amd_session *session, uint32_t id,
		 void *results, size_t size)
{
	size_t written = size;

	if (!results)
		return -ENOMEM;
	if (driver->get_results(driver->device, session->handle, id, &written, results) !=
	    VK_SUCCESS)
		return -EIO;
	return written == size ? 0 : -EBADMSG;
}

static int fetch_counting(const struct amd_driver *driver, const struct amd_session *session,
			  struct buffer *results, size_t size_min, size_t size_max)
{
	size_t size;
	int r = result_size(driver, session, session->counting, &size);

	if (r < 0)
		return r;
	if (size < size_min || size > size_max)
		return -EBADMSG;
	buffer_consume(results, buffer_size(results));
	return fetch(driver, session, session->counting, buffer_extend(results, size), size);
}

int amd_session_read_counts(const struct amd_driver *driver, const struct amd_session *session,
			    const struct amd_pass *pass, struct buffer *results)
{
	size_t size = pass->entry_count * sizeof(uint64_t);

	/* A shorter result means that the driver dropped entries, and shifted the rest. */
	return fetch_counting(driver, session, results, size, size);
}

int amd_session_read_trace(const struct amd_driver *driver, const struct amd_session *session,
			   struct buffer *results)
{
	return fetch_counting(driver, session, results, 1, TRACE_SIZE_MAX);
}

int amd_session_read_ticks(const struct amd_driver *driver, const struct amd_session *session,
			   uint64_t *ret)
{
	uint64_t stamps[2];
	size_t size;

	if (result_size(driver, session, session->timing, &size) < 0 || size != sizeof(stamps) ||
	    fetch(driver, session, session->timing, stamps, size) < 0 || stamps[1] < stamps[0])
		return -EIO;
	*ret = stamps[1] - stamps[0];
	return 0;
}

void amd_session_reset(const struct amd_driver *driver, struct amd_session *session)
{
	/* The driver refuses to reset a session that was never ended. */
	if (session->used &&
	    (session->unfinished || driver->reset(driver->device, session->handle) != VK_SUCCESS))
		amd_session_destroy(driver, session);
	session->used = false;
}

void amd_session_destroy(const struct amd_driver *driver, struct amd_session *session)
{
	/* AMDVLK crashes on a null handle. */
	if (session->handle)
		driver->destroy(driver->device, session->handle, NULL);
	*session = (struct amd_session){ 0 };
}
