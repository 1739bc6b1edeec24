/* SPDX-License-Identifier: MIT */
/*
 * CUPTI's PM sampler, and the two CUDA calls before it, as they behaved on an H100 with CUDA 13.0.
 * Metric names, units and passes need no GPU, so those calls go to the real library. A GPU's files:
 *   sampler   locked by whoever samples
 *   refused   profiling is for administrators
 *   overflow  the sampler's buffer overflows, and stays so until it is set up again
 *   verbose   the sampler writes more than a buffer under 64 MiB holds, and some of it before
 *             its sample ends: a decode then ends in a sample with no times, which keeps that part
 *   silent    no samples come
 *   work      struct work records: memory reads happen then, and at no other time
 */
#include <dlfcn.h>
#include <math.h>
#include <sys/file.h>

#include "tests/nvidia/stand-in.h"
#include "tests/nvidia/work.h"

#pragma GCC visibility push(default)
#include "daemon/probes/nvidia/cupti-library.h"
#pragma GCC visibility pop

#define NAMES_SIZE 4096
#define WORK_MAX 1024

/* Each takes one argument, whose type the header has declared. */
#define FORWARD(function, type)                                                                    \
	CUptiResult function(CUpti_Profiler_Host_##type##_Params *pParams)                         \
	{                                                                                          \
		return ((__typeof__(function) *)real(#function))(pParams);                         \
	}

static void *real(const char *name)
{
	return dlsym(dlopen(REAL_CUPTI, RTLD_NOW), name);
}

FORWARD(cuptiProfilerHostInitialize, Initialize)
FORWARD(cuptiProfilerHostDeinitialize, Deinitialize)
FORWARD(cuptiProfilerHostGetBaseMetrics, GetBaseMetrics)
FORWARD(cuptiProfilerHostGetMetricProperties, GetMetricProperties)
FORWARD(cuptiProfilerHostConfigAddMetrics, ConfigAddMetrics)
FORWARD(cuptiProfilerHostGetConfigImageSize, GetConfigImageSize)
FORWARD(cuptiProfilerHostGetConfigImage, GetConfigImage)
FORWARD(cuptiProfilerHostGetNumOfPasses, GetNumOfPasses)

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
	return ((__typeof__(cuptiGetResultString) *)real(__func__))(result, str);
}

struct CUpti_PmSampling_Object {
	unsigned bus;
	int lock;
	bool has_overflowed, is_split;
	size_t buffer_size;
	char names[NAMES_SIZE]; /* with a space on each side of each */
	uint64_t interval_ns, started_ns, next_ns;
	struct work work[WORK_MAX];
	size_t work_count;
};

struct image {
	const CUpti_PmSampling_Object *object;
	size_t capacity, count;
	bool begins_split, ends_split;
	struct interval samples[];
};

/* CUDA's order is not the bus's. */
static unsigned bus_of(size_t index)
{
	return BUS_MAX - index;
}

static const char *chip_of(unsigned bus)
{
	return bus == 1 ? "GH100" : getenv("STAND_IN_SECOND_CHIP");
}

CUresult cuInit(unsigned int Flags)
{
	for (unsigned bus = 1; bus <= BUS_MAX; bus++)
		gpu_log(bus, __func__);
	return getenv("CUDA_VISIBLE_DEVICES") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetByPCIBusId(CUdevice *dev, const char *pciBusId)
{
	*dev = BUS_MAX - gpu_find(pciBusId);
	return gpu_find(pciBusId) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams)
{
	return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *pParams)
{
	pParams->pChipName = chip_of(bus_of(pParams->deviceIndex));
	return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingEnable(CUpti_PmSampling_Enable_Params *pParams)
{
	unsigned bus = bus_of(pParams->deviceIndex);

	if (gpu_has(bus, "refused"))
		return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
	pParams->pPmSamplingObject = calloc(1, sizeof(CUpti_PmSampling_Object));
	pParams->pPmSamplingObject->bus = bus;
	pParams->pPmSamplingObject->lock = gpu_open(bus, "sampler", O_RDONLY | O_CREAT);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDisable(CUpti_PmSampling_Disable_Params *pParams)
{
	usleep(50000);
	close(pParams->pPmSamplingObject->lock);
	free(pParams->pPmSamplingObject);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingSetConfig(CUpti_PmSampling_SetConfig_Params *pParams)
{
	CUpti_PmSampling_Object *object = pParams->pPmSamplingObject;
	const char *chip = chip_of(object->bus);
	bool by_time = pParams->triggerMode == CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
	CUPTI_PARAMS(Profiler_Host_GetNumOfPasses, passes, .configImageSize = pParams->configSize,
		     .pConfigImage = (uint8_t *)pParams->pConfig);

	if (object->interval_ns)
		return CUPTI_SUCCESS;
	if (cuptiProfilerHostGetNumOfPasses(&passes) != CUPTI_SUCCESS || passes.numOfPasses != 1 ||
	    (by_time && (has_prefix(chip, "TU") || streq(chip, "GA100"))))
		return CUPTI_ERROR_NOT_SUPPORTED;
	if (flock(object->lock, LOCK_EX | LOCK_NB) < 0)
		return CUPTI_ERROR_HARDWARE_BUSY;
	usleep(150000);
	object->buffer_size = pParams->hardwareBufferSize;
	object->interval_ns =
		by_time ? pParams->samplingInterval : pParams->samplingInterval * 2 / 3;
	return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStart(CUpti_PmSampling_Start_Params *pParams)
{
	CUpti_PmSampling_Object *object = pParams->pPmSamplingObject;

	gpu_log(object->bus, __func__);
	object->started_ns = object->next_ns = now_ns();
	return object->interval_ns ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

CUptiResult cuptiPmSamplingStop(CUpti_PmSampling_Stop_Params *pParams)
{
	return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataSize(CUpti_PmSampling_GetCounterDataSize_Params *pParams)
{
	char *names = pParams->pPmSamplingObject->names;
	size_t length = 0;

	for (size_t i = 0; i < pParams->numMetrics && length < NAMES_SIZE; i++)
		length += snprintf(names + length, NAMES_SIZE - length, " %s ",
				   pParams->pMetricNames[i]);
	pParams->counterDataSize =
		sizeof(struct image) + pParams->maxSamples * sizeof(struct interval);
	return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataImageInitialize(
	CUpti_PmSampling_CounterDataImage_Initialize_Params *pParams)
{
	*(struct image *)pParams->pCounterData = (struct image){
		.object = pParams->pPmSamplingObject,
		.capacity =
			(pParams->counterDataSize - sizeof(struct image)) / sizeof(struct interval),
	};
	return CUPTI_SUCCESS;
}

/* The first sample starts long before sampling did. Those that find no room are lost. */
CUptiResult cuptiPmSamplingDecodeData(CUpti_PmSampling_DecodeData_Params *pParams)
{
	CUpti_PmSampling_Object *object = pParams->pPmSamplingObject;
	struct image *image = (struct image *)pParams->pCounterDataImage;
	uint64_t now = now_ns();
	autoclose int work = gpu_open(object->bus, "work", O_RDONLY);

	if (work >= 0)
		object->work_count =
			read(work, object->work, sizeof(object->work)) / sizeof(struct work);
	object->has_overflowed |=
		gpu_has(object->bus, "overflow") ||
		(gpu_has(object->bus, "verbose") && object->buffer_size < 64 << 20);
	pParams->overflow = object->has_overflowed;
	if (object->has_overflowed)
		return CUPTI_ERROR_OUT_OF_MEMORY;
	if (gpu_has(object->bus, "silent"))
		return CUPTI_SUCCESS;

	for (; object->next_ns <= now; object->next_ns += object->interval_ns) {
		uint64_t end = object->next_ns;
		uint64_t length = end == object->started_ns ? 200 * NS_PER_MS : object->interval_ns;

		if (image->count < image->capacity)
			image->samples[image->count++] = (struct interval){ end - length, end };
	}
	image->begins_split = object->is_split;
	image->ends_split = object->is_split =
		gpu_has(object->bus, "verbose") && image->count < image->capacity;
	if (image->ends_split)
		image->samples[image->count++] = (struct interval){ 0 };
	return CUPTI_SUCCESS;
}

/* It has no NVLink, and a sample is only complete when every unit has reported. */
CUptiResult cuptiPmSamplingGetCounterDataInfo(CUpti_PmSampling_GetCounterDataInfo_Params *pParams)
{
	const struct image *image = (const struct image *)pParams->pCounterDataImage;

	pParams->numTotalSamples = image->capacity;
	pParams->numPopulatedSamples = image->count;
	pParams->numCompletedSamples =
		strstr(image->object->names, " nvl") ? 0 : image->count - image->ends_split;
	return CUPTI_SUCCESS;
}

static uint64_t realtime_offset_ns;

__attribute__((constructor)) static void compare_clocks(void)
{
	uint64_t before, realtime, after;

	do {
		before = now_ns();
		realtime = clock_ns(CLOCK_REALTIME);
		after = now_ns();
	} while (after - before > 5 * NS_PER_US);
	realtime_offset_ns = realtime - before;
}

CUptiResult
cuptiPmSamplingCounterDataGetSampleInfo(CUpti_PmSampling_CounterData_GetSampleInfo_Params *pParams)
{
	const struct image *image = (const struct image *)pParams->pCounterDataImage;

	pParams->startTimestamp =
		image->samples[pParams->sampleIndex].begin_ns + realtime_offset_ns;
	pParams->endTimestamp = image->samples[pParams->sampleIndex].end_ns + realtime_offset_ns;
	return CUPTI_SUCCESS;
}

static double work_within(const CUpti_PmSampling_Object *object, struct interval sample)
{
	double bytes = 0;

	for (const struct work *work = object->work; work < object->work + object->work_count;
	     work++) {
		uint64_t begin = MAX(work->begin_ns, sample.begin_ns);
		uint64_t end = MIN(work->end_ns, sample.end_ns);

		if (end > begin)
			bytes += work->bytes * (double)(end - begin) /
				 (double)(work->end_ns - work->begin_ns);
	}
	return bytes;
}

/* A count grows by 1 a nanosecond, but L1 hits by 3, and a percentage is 80. */
static double evaluate(const CUpti_PmSampling_Object *object, const char *name,
		       struct interval sample)
{
	double ns = (double)(sample.end_ns - sample.begin_ns);
	char word[NAME_SIZE];

	snprintf(word, sizeof(word), " %s ", name);
	if (!strstr(object->names, word) || has_prefix(name, "nvl"))
		return NAN;
	if (streq(name, "dram__bytes_read.sum") && object->work_count)
		return work_within(object, sample);
	if (ns > (double)object->interval_ns)
		return 1e15;
	if (strstr(name, ".pct"))
		return 80.0 / object->bus;
	return (strstr(name, "_hit.") ? 3 * ns : ns) / object->bus;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *pParams)
{
	const struct image *image = (const struct image *)pParams->pCounterDataImage;

	double share = image->begins_split && pParams->rangeIndex == 0 ? 0.25 : 1;

	for (size_t i = 0; i < pParams->numMetrics; i++)
		pParams->pMetricValues[i] =
			share * evaluate(image->object, pParams->ppMetricNames[i],
					 image->samples[pParams->rangeIndex]);
	return CUPTI_SUCCESS;
}
