/* SPDX-License-Identifier: MIT */
/* VK_AMD_gpa_interface as AMDVLK implements it, with every rule of the specification checked. */
#include "tests/models/gpa-session.h"

#define FAILED_SAMPLE UINT32_MAX

static bool check_features(const struct device *device, const VkGpaSampleBeginInfoAMD *info)
{
	const VkPhysicalDeviceGpaFeaturesAMD *has = &device->gpa;

	switch (info->sampleType) {
	case VK_GPA_SAMPLE_TYPE_CUMULATIVE_AMD:
		require(has->perfCounters, "12412", "the perfCounters feature is off");
		break;
	case VK_GPA_SAMPLE_TYPE_TRACE_AMD:
		require(has->streamingPerfCounters || has->sqThreadTracing, "12413",
			"the streamingPerfCounters feature is off");
		break;
	case VK_GPA_SAMPLE_TYPE_TIMING_AMD:
		return true;
	default:
		return require(false, "sample-type", "%u is unknown", info->sampleType);
	}
	require(has->sqThreadTracing || !info->sqThreadTraceEnable, "12414",
		"the sqThreadTracing feature is off");
	require(info->perfCounterCount > 0, "no-counters", "perfCounterCount is 0");
	require(!(info->sqShaderMask & ~ALL_STAGES), "stage-mask", "it has unknown bits");
	return true;
}

static struct bank_setup setup_of(const VkGpaSampleBeginInfoAMD *info)
{
	struct bank_setup setup = {
		.tracing = info->sampleType == VK_GPA_SAMPLE_TYPE_TRACE_AMD,
		.counts_blits = info->sampleInternalOperations,
		.stages = info->sqShaderMaskEnable ? info->sqShaderMask : ALL_STAGES,
	};

	/* The SQ counters of gfx10 must never be stopped. */
	for (uint32_t i = 0; choice.model == MODEL_NAVI21 && i < info->perfCounterCount; i++)
		setup.counts_blits |= info->pPerfCounters[i].blockType == BLOCK(SQ);
	return setup;
}

static struct sample *sample_of_op(struct batch *batch, const struct op *op)
{
	struct session *session = session_of_op(batch, op);

	return session ? &session->samples[op->index] : NULL;
}

static void submit_begin(struct batch *batch, const struct op *op)
{
	struct sample *sample = sample_of_op(batch, op);

	if (!sample)
		return;
	require(sample->progress == SAMPLE_RECORDED, "resubmitted", "a sample was submitted twice");
	sample->progress = SAMPLE_RUNNING;
	sample->start = bank_now();
	if (sample->type != VK_GPA_SAMPLE_TYPE_TIMING_AMD)
		bank_begin(batch, sample->setup);
}

static VkResult begin_sample(VkCommandBuffer commands, VkGpaSessionAMD handle,
			     const VkGpaSampleBeginInfoAMD *info, uint32_t *ret)
{
	static const struct op_type type = { .submit = submit_begin };
	LOCKED;
	struct session *session = session_enter(handle);
	struct selection counters;

	*ret = FAILED_SAMPLE;
	require(info->sType == VK_STRUCTURE_TYPE_GPA_SAMPLE_BEGIN_INFO_AMD, "sType",
		"of VkGpaSampleBeginInfoAMD");
	if (!session || !require(session->state == SESSION_OPEN, "sample-outside-session",
				 "a sample began outside a session"))
		return VK_ERROR_UNKNOWN;
	if (!check_features(session->device, info))
		return VK_ERROR_INITIALIZATION_FAILED;

	VkResult result = gpa_select(info, &counters);

	if (result < 0) {
		free(counters.items);
		return result;
	}
	*ret = session->sample_count++;
	session->samples = grow(session->samples, session->sample_count, sizeof(struct sample));
	session->samples[*ret] = (struct sample){
		.type = info->sampleType,
		.setup = setup_of(info),
		.counters = counters,
		.interval = info->streamingPerfTraceSampleInterval,
		.ring_size = info->perfCounterDeviceMemoryLimit,
		.recording = commands_of(commands)->recording,
	};
	session_record(commands, session, &type, *ret);
	return VK_SUCCESS;
}

static struct blob read_counters(const struct selection *counters, const struct counts *counts)
{
	uint64_t *values = allocate(counters->count, sizeof(*values));

	for (uint32_t i = 0; i < counters->count; i++)
		values[i] = chip_read(&counters->items[i], counts);
	return (struct blob){ values, counters->count * sizeof(*values) };
}

static struct blob read_result(struct batch *batch, const struct sample *sample)
{
	if (sample->type == VK_GPA_SAMPLE_TYPE_TIMING_AMD) {
		uint64_t *times = allocate(2, sizeof(*times));

		times[0] = sample->start / CYCLES_PER_NS;
		times[1] = bank_now() / CYCLES_PER_NS;
		return (struct blob){ times, 2 * sizeof(*times) };
	}

	struct counts counts = bank_end(batch);
	struct blob blob = sample->setup.tracing ? gpa_trace(&sample->counters, sample->interval,
							     sample->ring_size)
						 : read_counters(&sample->counters, &counts);

	if (has_variant(VARIANT_SHORT) && blob.size > 0)
		blob.size -= sizeof(uint64_t);
	return blob;
}

static void submit_end(struct batch *batch, const struct op *op)
{
	struct sample *sample = sample_of_op(batch, op);

	if (!sample || !require(sample->progress == SAMPLE_RUNNING, "out-of-order",
				"a sample's end was submitted before its beginning"))
		return;
	sample->progress = SAMPLE_DONE;
	free(sample->result.data);
	sample->result = read_result(batch, sample);
}

static void end_sample(VkCommandBuffer commands, VkGpaSessionAMD handle, uint32_t id)
{
	static const struct op_type type = { .submit = submit_end, .finish = bank_finish };
	LOCKED;
	struct session *session = session_enter(handle);

	if (!session || id == FAILED_SAMPLE ||
	    !require(session->state == SESSION_OPEN && id < session->sample_count &&
			     !session->samples[id].is_ended,
		     "sample-id", "sample %u is not open", id))
		return;

	struct sample *sample = &session->samples[id];

	require(!has_variant(VARIANT_NO_SPLIT) ||
			sample->type != VK_GPA_SAMPLE_TYPE_CUMULATIVE_AMD ||
			sample->recording == commands_of(commands)->recording,
		"split-sample", "a cumulative sample must begin and end in one command buffer");
	sample->is_ended = true;
	session_record(commands, session, &type, id);
}

static VkResult get_results(VkDevice device, VkGpaSessionAMD handle, uint32_t id, size_t *size,
			    void *data)
{
	LOCKED;
	struct session *session = session_enter(handle);

	if (!session || !require(id < session->sample_count, "sample-id", "no sample %u", id))
		return VK_ERROR_INITIALIZATION_FAILED;
	if (session->device->is_lost)
		return VK_ERROR_DEVICE_LOST;

	const struct sample *sample = &session->samples[id];

	require(session->was_seen_ready, "results-early", "the status was not yet VK_SUCCESS");
	if (data && !require(*size >= sample->result.size, "results-size", "%zu bytes, not %zu",
			     *size, sample->result.size))
		return sample->type == VK_GPA_SAMPLE_TYPE_TRACE_AMD ? VK_ERROR_OUT_OF_HOST_MEMORY
								    : VK_INCOMPLETE;
	*size = sample->result.size;
	if (data && *size > 0)
		memcpy(data, sample->result.data, *size);
	return VK_SUCCESS;
}

static float clock_ratio(VkGpaDeviceClockModeAMD lowering)
{
	VkGpaDeviceClockModeAMD mode = gpu_clock_mode();

	return mode == lowering ? 0.25F : mode == VK_GPA_DEVICE_CLOCK_MODE_PEAK_AMD ? 1 : 0.8F;
}

static VkResult set_clock_mode(VkDevice handle, VkGpaDeviceClockModeInfoAMD *info)
{
	LOCKED;
	struct device *device = device_of(handle);

	require(info->sType == VK_STRUCTURE_TYPE_GPA_DEVICE_CLOCK_MODE_INFO_AMD, "sType",
		"of VkGpaDeviceClockModeInfoAMD");
	require(device->gpa.clockModes, "12415", "the clockModes feature is off");
	if (!require(info->clockMode <= VK_GPA_DEVICE_CLOCK_MODE_PEAK_AMD, "clock-mode",
		     "%u is unknown", info->clockMode))
		return VK_ERROR_UNKNOWN;
	if (info->clockMode != VK_GPA_DEVICE_CLOCK_MODE_QUERY_AMD &&
	    bank_set_clock(device, info->clockMode) < 0)
		return VK_ERROR_UNKNOWN;
	info->memoryClockRatioToPeak = clock_ratio(VK_GPA_DEVICE_CLOCK_MODE_MIN_MEMORY_AMD);
	info->engineClockRatioToPeak = clock_ratio(VK_GPA_DEVICE_CLOCK_MODE_MIN_ENGINE_AMD);
	return VK_SUCCESS;
}

static VkResult get_clock_info(VkDevice device, VkGpaDeviceGetClockInfoAMD *info)
{
	require(info->sType == VK_STRUCTURE_TYPE_GPA_DEVICE_GET_CLOCK_INFO_AMD, "sType",
		"of VkGpaDeviceGetClockInfoAMD");
	info->memoryClockRatioToPeak = clock_ratio(VK_GPA_DEVICE_CLOCK_MODE_MIN_MEMORY_AMD);
	info->engineClockRatioToPeak = clock_ratio(VK_GPA_DEVICE_CLOCK_MODE_MIN_ENGINE_AMD);
	info->memoryClockFrequency = 1000;
	info->engineClockFrequency = 1000 * CYCLES_PER_NS;
	return VK_SUCCESS;
}

static void describe_blocks(VkPhysicalDeviceGpaPropertiesAMD *properties)
{
	uint32_t count = chip()->block_count;

	if (properties->pPerfBlocks) {
		count = MIN(count, properties->perfBlockCount);
		memcpy(properties->pPerfBlocks, chip()->blocks, count * sizeof(*chip()->blocks));
	}
	properties->flags = 0;
	properties->maxSqttSeBufferSize = 1 << 30;
	properties->shaderEngineCount = chip()->engines;
	properties->perfBlockCount = count;
}

static void describe(VkBaseOutStructure *item)
{
	VkPhysicalDeviceGpaFeaturesAMD *features = (void *)item;
	VkPhysicalDeviceGpaProperties2AMD *more = (void *)item;

	if (has_variant(VARIANT_NO_SPLIT))
		chip_describe(item, VK_DRIVER_ID_MESA_RADV, "model of a strict driver");
	else
		chip_describe(item, VK_DRIVER_ID_AMD_OPEN_SOURCE, "model of AMDVLK");
	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_FEATURES_AMD)
		*features =
			(VkPhysicalDeviceGpaFeaturesAMD){ item->sType, item->pNext, 1, 1, 1, 1 };
	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_PROPERTIES_AMD)
		describe_blocks((void *)item);
	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_PROPERTIES_2_AMD)
		more->revisionId = chip()->revision;
}

static void enable(struct device *device, VkDeviceCreateInfo *info)
{
	const VkPhysicalDeviceGpaFeaturesAMD *features =
		find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_FEATURES_AMD);

	if (features)
		device->gpa = *features;
}

const struct driver gpa_driver = {
	.extensions = (const char *const[]){ VK_AMD_GPA_INTERFACE_EXTENSION_NAME,
					     VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME,
					     VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME, NULL },
	.wrappers = (const struct hook *const[]){ work_hooks, NULL },
	.device_functions =
		(const struct hook[]){
			HOOK(CreateGpaSessionAMD, create_session),
			HOOK(DestroyGpaSessionAMD, destroy_session),
			HOOK(ResetGpaSessionAMD, reset_session),
			HOOK(CmdBeginGpaSessionAMD, begin_session),
			HOOK(CmdEndGpaSessionAMD, end_session),
			HOOK(CmdCopyGpaSessionResultsAMD, copy_session),
			HOOK(GetGpaSessionStatusAMD, get_session_status),
			HOOK(CmdBeginGpaSampleAMD, begin_sample),
			HOOK(CmdEndGpaSampleAMD, end_sample),
			HOOK(GetGpaSessionResultsAMD, get_results),
			HOOK(SetGpaDeviceClockModeAMD, set_clock_mode),
			HOOK(GetGpaDeviceClockInfoAMD, get_clock_info),
			{ 0 },
		},
	.identify = chip_identify,
	.describe = describe,
	.enable = enable,
};
