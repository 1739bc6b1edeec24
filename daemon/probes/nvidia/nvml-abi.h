/* SPDX-License-Identifier: MIT */
/* The part of NVML's binary interface that the probe uses, so that it builds without CUDA. */
#pragma once

#include <stdint.h>

enum {
	NVML_SUCCESS = 0,
	NVML_ERROR_UNINITIALIZED = 1,
	NVML_ERROR_INVALID_ARGUMENT = 2,
	NVML_ERROR_NOT_SUPPORTED = 3,
	NVML_ERROR_NO_PERMISSION = 4,
	NVML_ERROR_NOT_FOUND = 6,
	NVML_ERROR_INSUFFICIENT_SIZE = 7,
	NVML_ERROR_FUNCTION_NOT_FOUND = 13,
	NVML_ERROR_GPU_IS_LOST = 15,
};

enum {
	NVML_CLOCK_GRAPHICS = 0,
	NVML_CLOCK_MEMORY = 2
};
enum {
	NVML_TEMPERATURE_GPU = 0
};
enum {
	NVML_PCIE_SENT = 0,
	NVML_PCIE_RECEIVED = 1
};
enum {
	NVML_FIELD_MEMORY_TEMPERATURE = 82,
	NVML_FIELD_INSTANT_POWER = 186
};
enum {
	NVML_TYPE_UNSIGNED_INT = 1
};

enum {
	NVML_THROTTLE_POWER_CAP = 0x04,
	NVML_THROTTLE_HARDWARE = 0x08,
	NVML_THROTTLE_SOFTWARE_THERMAL = 0x20,
	NVML_THROTTLE_HARDWARE_THERMAL = 0x40,
	NVML_THROTTLE_POWER_BRAKE = 0x80,
};

enum {
	NVML_GPM_GRAPHICS = 1,
	NVML_GPM_SM = 2,
	NVML_GPM_OCCUPANCY = 3,
	NVML_GPM_INTEGER = 4,
	NVML_GPM_TENSOR = 5,
	NVML_GPM_DRAM = 10,
	NVML_GPM_FP64 = 11,
	NVML_GPM_FP32 = 12,
	NVML_GPM_FP16 = 13,
	NVML_GPM_PCIE_SENT = 20,
	NVML_GPM_PCIE_RECEIVED = 21,
	NVML_GPM_NVLINK_RECEIVED = 60,
	NVML_GPM_NVLINK_SENT = 61,
};

#define NVML_NAME_SIZE 96
#define NVML_MEMORY_VERSION (sizeof(struct nvml_memory) | 2U << 24)
#define NVML_GPM_VERSION 1

struct nvml_device;
struct nvml_gpm_sample;

struct nvml_utilization {
	unsigned gpu, memory;
};

struct nvml_memory {
	unsigned version;
	uint64_t total, reserved, free, used;
};

struct nvml_field {
	unsigned id, scope;
	int64_t time_us, latency_us;
	int type, result;
	union {
		unsigned number;
		uint64_t widest;
	};
};

struct nvml_process {
	unsigned pid;
	uint64_t memory; /* all ones if unknown */
	unsigned gpu_instance, compute_instance;
};

struct nvml_process_sample {
	unsigned pid;
	uint64_t time_us;
	unsigned sm, memory, encoder, decoder;
};

struct nvml_gpm_support {
	unsigned version, is_supported;
};

struct nvml_gpm_metrics {
	unsigned version, count;
	struct nvml_gpm_sample *earlier, *later;
	struct nvml_gpm_metric {
		unsigned id;
		int result;
		double number;
		const char *texts[3];
	} metrics[512]; /* NVML's length has grown from release to release, under one version */
};

#define NVML_FUNCTIONS(X)                                                                          \
	X(nvmlInit_v2, void)                                                                       \
	X(nvmlShutdown, void)                                                                      \
	X(nvmlDeviceGetHandleByPciBusId_v2, const char *, struct nvml_device **)                   \
	X(nvmlDeviceGetName, struct nvml_device *, char *, unsigned)                               \
	X(nvmlDeviceGetUtilizationRates, struct nvml_device *, struct nvml_utilization *)          \
	X(nvmlDeviceGetEncoderUtilization, struct nvml_device *, unsigned *, unsigned *)           \
	X(nvmlDeviceGetDecoderUtilization, struct nvml_device *, unsigned *, unsigned *)           \
	X(nvmlDeviceGetClockInfo, struct nvml_device *, int, unsigned *)                           \
	X(nvmlDeviceGetTemperature, struct nvml_device *, int, unsigned *)                         \
	X(nvmlDeviceGetPowerUsage, struct nvml_device *, unsigned *)                               \
	X(nvmlDeviceGetEnforcedPowerLimit, struct nvml_device *, unsigned *)                       \
	X(nvmlDeviceGetFieldValues, struct nvml_device *, int, struct nvml_field *)                \
	X(nvmlDeviceGetCurrentClocksThrottleReasons, struct nvml_device *, uint64_t *)             \
	X(nvmlDeviceGetMemoryInfo_v2, struct nvml_device *, struct nvml_memory *)                  \
	X(nvmlDeviceGetFanSpeed, struct nvml_device *, unsigned *)                                 \
	X(nvmlDeviceGetTotalEnergyConsumption, struct nvml_device *, uint64_t *)                   \
	X(nvmlDeviceGetPcieThroughput, struct nvml_device *, int, unsigned *)                      \
	X(nvmlDeviceGetComputeRunningProcesses_v3, struct nvml_device *, unsigned *,               \
	  struct nvml_process *)                                                                   \
	X(nvmlDeviceGetGraphicsRunningProcesses_v3, struct nvml_device *, unsigned *,              \
	  struct nvml_process *)                                                                   \
	X(nvmlDeviceGetProcessUtilization, struct nvml_device *, struct nvml_process_sample *,     \
	  unsigned *, uint64_t)                                                                    \
	X(nvmlGpmQueryDeviceSupport, struct nvml_device *, struct nvml_gpm_support *)              \
	X(nvmlGpmSampleAlloc, struct nvml_gpm_sample **)                                           \
	X(nvmlGpmSampleFree, struct nvml_gpm_sample *)                                             \
	X(nvmlGpmSampleGet, struct nvml_device *, struct nvml_gpm_sample *)                        \
	X(nvmlGpmMetricsGet, struct nvml_gpm_metrics *)
