/* SPDX-License-Identifier: MIT */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "daemon/probes/nvidia/cupti-library.h"

struct cupti_library cupti;

bool cupti_load(void)
{
#define SYMBOL(name) { #name, &cupti.name },
	static const struct symbol cuda_symbols[] = { CUDA_FUNCTIONS(SYMBOL) };
	static const struct symbol cupti_symbols[] = { CUPTI_HOST_FUNCTIONS(SYMBOL)
							       CUPTI_TARGET_FUNCTIONS(SYMBOL) };
	char library[32];

	snprintf(library, sizeof(library), "libcupti.so.%d", CUDA_VERSION / 1000);
	if (driver_load("libcuda.so.1", cuda_symbols, ARRAY_LENGTH(cuda_symbols)) != 0)
		return false;

	/* CUPTI opens these by bare name, and our run path does not apply to its calls. */
	dlopen("libnvperf_host.so", RTLD_LAZY | RTLD_DEEPBIND);
	dlopen("libnvperf_target.so", RTLD_LAZY | RTLD_DEEPBIND);
	return driver_load(library, cupti_symbols, ARRAY_LENGTH(cupti_symbols)) == 0;
}

/* A failed start is tried again every second, so a repeat is not logged. */
static void complain(const char *function, CUptiResult result)
{
	static _Atomic CUptiResult last;
	const char *text = "an unknown error";

	if (atomic_exchange(&last, result) == result)
		return;
	cupti.cuptiGetResultString(result, &text);
	warnx("%s: %s%s", function, text,
	      result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
		      ? ": the driver keeps its counters for administrators, so run gpucd as a system service"
		      : "");
}

int cupti_check(const char *function, CUptiResult result)
{
	if (result == CUPTI_SUCCESS)
		return 0;
	if (result == CUPTI_ERROR_HARDWARE_BUSY)
		return -EBUSY;
	complain(function, result);

	switch (result) {
	case CUPTI_ERROR_OUT_OF_MEMORY:
		return -ENOBUFS;
	case CUPTI_ERROR_NOT_SUPPORTED:
	case CUPTI_ERROR_INVALID_CHIP_NAME:
	case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
	case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
	case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
	case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
	case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
	case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
	case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
		return -EOPNOTSUPP;
	default:
		return -EIO;
	}
}

static int initialise(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static int result = -EIO;
	CUPTI_PARAMS(Profiler_Initialize, params);

	pthread_mutex_lock(&lock);
	if (result < 0 && cupti.cuInit(0) == CUDA_SUCCESS)
		result = CUPTI_CALL(cuptiProfilerInitialize, &params);

	int r = result;

	pthread_mutex_unlock(&lock);
	return r;
}

int cupti_find_chip(const struct pci_gpu *gpu, struct chip *ret)
{
	CUdevice device;
	int r = initialise();

	if (r < 0)
		return r;
	if (cupti.cuDeviceGetByPCIBusId(&device, pci_gpu_address(gpu)) != CUDA_SUCCESS)
		return -EOPNOTSUPP;

	CUPTI_PARAMS(Device_GetChipName, params, .deviceIndex = device);

	r = CUPTI_CALL(cuptiDeviceGetChipName, &params);
	if (r == 0)
		*ret = (struct chip){ device, params.pChipName };
	return r;
}

static int make_image(struct config *config)
{
	CUPTI_PARAMS(Profiler_Host_GetConfigImageSize, size, .pHostObject = config->host);
	int r = CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, &size);

	if (r < 0)
		return r;
	config->image_size = size.configImageSize;
	config->image = must(malloc(config->image_size));

	CUPTI_PARAMS(Profiler_Host_GetConfigImage, image, .pHostObject = config->host,
		     .configImageSize = config->image_size, .pConfigImage = config->image);

	return CUPTI_CALL(cuptiProfilerHostGetConfigImage, &image);
}

static int check_passes(const struct config *config)
{
	CUPTI_PARAMS(Profiler_Host_GetNumOfPasses, passes, .configImageSize = config->image_size,
		     .pConfigImage = config->image);
	int r = CUPTI_CALL(cuptiProfilerHostGetNumOfPasses, &passes);

	return r == 0 && passes.numOfPasses > 1 ? -E2BIG : r;
}

int config_init(struct config *config, const char *chip, const char **metrics, size_t count)
{
	CUPTI_PARAMS(Profiler_Host_Initialize, host, .pChipName = chip,
		     .profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING);

	*config = (struct config){ 0 };
	if (cupti.cuptiProfilerHostInitialize(&host) != CUPTI_SUCCESS)
		return -EOPNOTSUPP;
	config->host = host.pHostObject;
	if (count == 0)
		return 0;

	CUPTI_PARAMS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = config->host,
		     .ppMetricNames = metrics, .numMetrics = count);

	/* An unknown name gives INVALID_PARAMETER, not the documented INVALID_METRIC_NAME. */
	if (cupti.cuptiProfilerHostConfigAddMetrics(&add) != CUPTI_SUCCESS)
		return -ENOENT;

	int r = make_image(config);

	return r < 0 ? r : check_passes(config);
}

void config_release(struct config *config)
{
	CUPTI_PARAMS(Profiler_Host_Deinitialize, params, .pHostObject = config->host);

	if (config->host)
		CUPTI_CALL(cuptiProfilerHostDeinitialize, &params);
	free(config->image);
	*config = (struct config){ 0 };
}

int config_try(const char *chip, const char **metrics, size_t count)
{
	struct config config;
	int r = config_init(&config, chip, metrics, count);

	config_release(&config);
	return r;
}
