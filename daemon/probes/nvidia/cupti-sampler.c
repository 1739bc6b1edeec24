/* SPDX-License-Identifier: MIT */
#include "daemon/probes/nvidia/cupti-sampler.h"

#define SPARE_SAMPLES 64
#define CAPACITY_MAX 8192

/* No chip's system clock is faster, so samples never come more often than asked. */
#define CYCLES_PER_NS 2

static bool lacks_timer(const char *chip)
{
	return has_prefix(chip, "TU") || streq(chip, "GA100");
}

static int configure(struct sampler *sampler, const char *chip, size_t hardware_size)
{
	CUPTI_PARAMS(PmSampling_SetConfig, params, .pPmSamplingObject = sampler->object,
		     .configSize = sampler->config.image_size, .pConfig = sampler->config.image,
		     .hardwareBufferSize = hardware_size, .samplingInterval = sampler->interval_ns,
		     .triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);

	if (lacks_timer(chip)) {
		params.samplingInterval *= CYCLES_PER_NS;
		params.triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL;
	}
	return CUPTI_CALL(cuptiPmSamplingSetConfig, &params);
}

/* Each run needs a new object: a second SetConfig on one succeeds, but changes nothing. */
int sampler_start(struct sampler *sampler, const struct chip *chip, const struct buffer *metrics,
		  uint64_t interval_ns, size_t hardware_size)
{
	CUPTI_PARAMS(PmSampling_Enable, enable, .deviceIndex = chip->index);
	int r = config_init(&sampler->config, chip->name, buffer_data(metrics),
			    array_count(const char *, metrics));

	r = r < 0 ? r : CUPTI_CALL(cuptiPmSamplingEnable, &enable);
	if (r < 0)
		return r;
	sampler->object = enable.pPmSamplingObject;
	sampler->interval_ns = interval_ns;
	array_for_each(const char *, name, metrics)
		*array_add(const char *, &sampler->metrics) = *name;

	CUPTI_PARAMS(PmSampling_Start, start, .pPmSamplingObject = sampler->object);

	r = configure(sampler, chip->name, hardware_size);
	sampler->decoded_ns = now_ns();
	r = r < 0 ? r : CUPTI_CALL(cuptiPmSamplingStart, &start);
	sampler->started = r == 0;
	return r;
}

void sampler_stop(struct sampler *sampler)
{
	CUPTI_PARAMS(PmSampling_Stop, stop, .pPmSamplingObject = sampler->object);
	CUPTI_PARAMS(PmSampling_Disable, disable, .pPmSamplingObject = sampler->object);

	if (sampler->started)
		CUPTI_CALL(cuptiPmSamplingStop, &stop);
	if (sampler->object)
		CUPTI_CALL(cuptiPmSamplingDisable, &disable);
	config_release(&sampler->config);
	buffer_release(&sampler->metrics);
	free(sampler->image);
	*sampler = (struct sampler){ 0 };
}

static int resize_image(struct sampler *sampler, size_t capacity)
{
	CUPTI_PARAMS(PmSampling_GetCounterDataSize, size, .pPmSamplingObject = sampler->object,
		     .pMetricNames = buffer_data(&sampler->metrics),
		     .numMetrics = array_count(const char *, &sampler->metrics),
		     .maxSamples = capacity);
	int r = CUPTI_CALL(cuptiPmSamplingGetCounterDataSize, &size);

	if (r < 0)
		return r;
	free(sampler->image);
	sampler->image = must(calloc(1, size.counterDataSize));
	sampler->image_size = size.counterDataSize;
	sampler->capacity = capacity;
	return 0;
}

/*
 * A decode discards the samples that its image has no room for, and clearing an image takes time in
 * proportion to its size. So the size follows how many samples are waiting.
 */
static int prepare_image(struct sampler *sampler)
{
	uint64_t waiting = (now_ns() - sampler->decoded_ns) / sampler->interval_ns;
	size_t needed = MIN(waiting + waiting / 4 + SPARE_SAMPLES, CAPACITY_MAX);

	if (needed > sampler->capacity || needed < sampler->capacity / 3) {
		int r = resize_image(sampler, MIN(needed + needed / 4, CAPACITY_MAX));

		if (r < 0)
			return r;
	}

	CUPTI_PARAMS(PmSampling_CounterDataImage_Initialize, clear,
		     .pPmSamplingObject = sampler->object, .counterDataSize = sampler->image_size,
		     .pCounterData = sampler->image);

	return CUPTI_CALL(cuptiPmSamplingCounterDataImageInitialize, &clear);
}

/* The best of a few tries, since the thread may be preempted between the clocks. */
static uint64_t realtime_offset(void)
{
	uint64_t offset = 0, narrowest = UINT64_MAX;

	for (int i = 0; i < 3; i++) {
		uint64_t before = now_ns(), realtime = clock_ns(CLOCK_REALTIME);
		uint64_t width = now_ns() - before;

		if (width < narrowest) {
			narrowest = width;
			offset = realtime - before - width / 2;
		}
	}
	return offset;
}

int sampler_decode(struct sampler *sampler)
{
	int r = prepare_image(sampler);

	if (r < 0)
		return r;

	CUPTI_PARAMS(PmSampling_DecodeData, decode, .pPmSamplingObject = sampler->object,
		     .pCounterDataImage = sampler->image,
		     .counterDataImageSize = sampler->image_size);
	CUPTI_PARAMS(PmSampling_GetCounterDataInfo, info, .pCounterDataImage = sampler->image,
		     .counterDataImageSize = sampler->image_size);

	sampler->decoded_ns = now_ns();
	sampler->realtime_offset_ns = realtime_offset();
	r = CUPTI_CALL(cuptiPmSamplingDecodeData, &decode);
	if (decode.overflow)
		return -ENOBUFS;
	r = r < 0 ? r : CUPTI_CALL(cuptiPmSamplingGetCounterDataInfo, &info);
	if (r < 0)
		return r;

	/* If a unit is absent, as NVLink may be, no sample is ever complete. The rest is good. */
	size_t count =
		info.numCompletedSamples ? info.numCompletedSamples : info.numPopulatedSamples;

	/* Some metrics trickle in before their sample ends. That part is lost with this image. */
	if (count > 0) {
		sampler->begins_split = sampler->ends_split;
		sampler->ends_split = count < info.numPopulatedSamples;
	}
	return count;
}

int sampler_read(struct sampler *sampler, size_t index, struct interval *ret_time,
		 double *ret_numbers)
{
	CUPTI_PARAMS(PmSampling_CounterData_GetSampleInfo, info,
		     .pPmSamplingObject = sampler->object, .pCounterDataImage = sampler->image,
		     .counterDataImageSize = sampler->image_size, .sampleIndex = index);
	CUPTI_PARAMS(Profiler_Host_EvaluateToGpuValues, values, .pHostObject = sampler->config.host,
		     .pCounterDataImage = sampler->image,
		     .counterDataImageSize = sampler->image_size, .rangeIndex = index,
		     .ppMetricNames = buffer_data(&sampler->metrics),
		     .numMetrics = array_count(const char *, &sampler->metrics),
		     .pMetricValues = ret_numbers);
	int r = CUPTI_CALL(cuptiPmSamplingCounterDataGetSampleInfo, &info);

	if (r < 0)
		return r;
	if (info.startTimestamp >= info.endTimestamp) {
		sampler->ends_split = true;
		return 0;
	}
	if (index == 0 && sampler->begins_split)
		return 0;
	*ret_time = (struct interval){ info.startTimestamp - sampler->realtime_offset_ns,
				       info.endTimestamp - sampler->realtime_offset_ns };
	r = CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, &values);
	return r < 0 ? r : 1;
}
