/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/probes/nvidia/nvml-library.h"

struct nvml_library nvml;

bool nvml_load(void)
{
#define SYMBOL(name, ...) { #name, &nvml.name },
	static const struct symbol symbols[] = { NVML_FUNCTIONS(SYMBOL) };

	return driver_load("libnvidia-ml.so.1", symbols, ARRAY_LENGTH(symbols)) >= 0;
}

int nvml_check(int result)
{
	switch (result) {
	case NVML_SUCCESS:
		return 0;
	case NVML_ERROR_INVALID_ARGUMENT: /* a field or metric that is newer than the driver */
	case NVML_ERROR_NOT_SUPPORTED:
	case NVML_ERROR_NO_PERMISSION:
	case NVML_ERROR_FUNCTION_NOT_FOUND:
		return -EOPNOTSUPP;
	case NVML_ERROR_NOT_FOUND:
		return -ENOENT;
	case NVML_ERROR_INSUFFICIENT_SIZE:
		return -ENOBUFS;
	default:
		return -EIO;
	}
}

int hold_take(struct hold *hold)
{
	struct nvml_device *device = NULL;

	if (pci_gpu_is_asleep(&hold->gpu))
		return -EHOSTDOWN;
	if (hold->device)
		return 0;

	int r = NVML_CALL(nvmlInit_v2);

	if (r < 0)
		return r;
	r = NVML_CALL(nvmlDeviceGetHandleByPciBusId_v2, pci_gpu_address(&hold->gpu), &device);
	if (r < 0)
		NVML_CALL(nvmlShutdown);
	else
		hold->device = device;
	return r;
}

void hold_drop(struct hold *hold)
{
	if (hold->device)
		NVML_CALL(nvmlShutdown);
	hold->device = NULL;
}
