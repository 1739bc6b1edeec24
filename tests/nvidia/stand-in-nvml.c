/* SPDX-License-Identifier: MIT */
/*
 * NVML as it behaved on an H100 with driver 580. A GPU's files:
 *   lost       every call fails, and the handle stays dead after the file has gone
 *   stuck      reading the energy blocks
 *   locked     so does reading the memory
 *   garbled    the load reads as all ones
 *   stale      GPM does not refresh
 *   processes  a pid on each line; each uses 10% and 1 GiB, for both graphics and compute
 */
#include <math.h>
#include <stdatomic.h>

#include "daemon/probes/nvidia/nvml-abi.h"
#include "tests/nvidia/stand-in.h"

#define DECLARE(name, ...) EXPORT int name(__VA_ARGS__);
NVML_FUNCTIONS(DECLARE)

#define GIB (UINT64_C(1) << 30)
#define REFRESH_NS (100 * NS_PER_MS)

struct nvml_device {
	unsigned bus;
	atomic_bool is_dead;
};

struct nvml_gpm_sample {
	uint64_t time_ns;
	unsigned bus;
};

static struct nvml_device devices[BUS_MAX + 1] = { { .bus = 0 }, { .bus = 1 }, { .bus = 2 } };
static atomic_int users;

static int enter(struct nvml_device *device, const char *function)
{
	gpu_log(device->bus, function);
	if (users == 0)
		return NVML_ERROR_UNINITIALIZED;
	if (gpu_has(device->bus, "lost"))
		device->is_dead = true;
	return device->is_dead ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}

static void block_while(const struct nvml_device *device, const char *file)
{
	while (gpu_has(device->bus, file)) {
		gpu_log(device->bus, file);
		usleep(20000);
	}
}

#define GIVE(ret, value) (*(ret) = (value), enter(device, __func__))

int nvmlInit_v2(void)
{
	users++;
	return NVML_SUCCESS;
}

int nvmlShutdown(void)
{
	if (--users > 0)
		return NVML_SUCCESS;
	for (unsigned bus = 1; bus <= BUS_MAX; bus++) {
		devices[bus].is_dead = false;
		gpu_log(bus, "closed");
	}
	return NVML_SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, struct nvml_device **ret)
{
	struct nvml_device *device = &devices[gpu_find(address)];

	return device->bus ? GIVE(ret, device) : NVML_ERROR_NOT_FOUND;
}

int nvmlDeviceGetName(struct nvml_device *device, char *name, unsigned size)
{
	snprintf(name, size, "Stand-in GPU %u", device->bus);
	return enter(device, __func__);
}

int nvmlDeviceGetUtilizationRates(struct nvml_device *device, struct nvml_utilization *ret)
{
	unsigned load = gpu_has(device->bus, "garbled") ? UINT_MAX : 98 / device->bus;

	return GIVE(ret, ((struct nvml_utilization){ load, 23 }));
}

int nvmlDeviceGetEncoderUtilization(struct nvml_device *device, unsigned *ret, unsigned *window_us)
{
	*window_us = 200000;
	return GIVE(ret, 3);
}

int nvmlDeviceGetDecoderUtilization(struct nvml_device *device, unsigned *ret, unsigned *window_us)
{
	*window_us = 200000;
	return GIVE(ret, 4);
}

int nvmlDeviceGetClockInfo(struct nvml_device *device, int clock, unsigned *ret)
{
	return GIVE(ret, clock == NVML_CLOCK_MEMORY ? 2619 : 1980);
}

int nvmlDeviceGetTemperature(struct nvml_device *device, int sensor, unsigned *ret)
{
	return GIVE(ret, 50);
}

int nvmlDeviceGetPowerUsage(struct nvml_device *device, unsigned *ret)
{
	return GIVE(ret, 300000);
}

int nvmlDeviceGetEnforcedPowerLimit(struct nvml_device *device, unsigned *ret)
{
	return GIVE(ret, 700000);
}

/* The second GPU's driver knows neither field. */
int nvmlDeviceGetFieldValues(struct nvml_device *device, int count, struct nvml_field *fields)
{
	for (int i = 0; i < count; i++) {
		fields[i].result = device->bus == 1 ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
		fields[i].type = NVML_TYPE_UNSIGNED_INT;
		fields[i].number = fields[i].id == NVML_FIELD_INSTANT_POWER ? 376540 : 64;
	}
	return enter(device, __func__);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(struct nvml_device *device, uint64_t *ret)
{
	const uint64_t idle = 1;

	return GIVE(ret, device->bus == 1 ? NVML_THROTTLE_POWER_CAP : idle);
}

int nvmlDeviceGetMemoryInfo_v2(struct nvml_device *device, struct nvml_memory *ret)
{
	block_while(device, "locked");
	if (ret->version != 0x02000028)
		return NVML_ERROR_INVALID_ARGUMENT;
	return GIVE(ret, ((struct nvml_memory){ ret->version, 80 * GIB, GIB, 74 * GIB, 5 * GIB }));
}

int nvmlDeviceGetFanSpeed(struct nvml_device *device, unsigned *ret)
{
	return NVML_ERROR_NOT_SUPPORTED;
}

int nvmlDeviceGetTotalEnergyConsumption(struct nvml_device *device, uint64_t *ret)
{
	block_while(device, "stuck");
	return GIVE(ret, now_ns() / REFRESH_NS * 37654);
}

int nvmlDeviceGetPcieThroughput(struct nvml_device *device, int direction, unsigned *ret)
{
	usleep(20000);
	return GIVE(ret, direction == NVML_PCIE_SENT ? 1000 : 2000);
}

static unsigned read_pids(const struct nvml_device *device, unsigned *pids, unsigned size)
{
	int fd = gpu_open(device->bus, "processes", O_RDONLY);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	unsigned count = 0;
	char line[32];

	while (file && count < size && fgets(line, sizeof(line), file))
		pids[count++] = strtoul(line, NULL, 10);
	if (file)
		fclose(file);
	return count;
}

int nvmlDeviceGetComputeRunningProcesses_v3(struct nvml_device *device, unsigned *count,
					    struct nvml_process *processes)
{
	unsigned pids[1024], room = *count;

	*count = read_pids(device, pids, ARRAY_LENGTH(pids));
	if (*count > room)
		return NVML_ERROR_INSUFFICIENT_SIZE;
	for (unsigned i = 0; i < *count; i++)
		processes[i] = (struct nvml_process){ pids[i], GIB, UINT_MAX, UINT_MAX };
	return enter(device, __func__);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(struct nvml_device *device, unsigned *count,
					     struct nvml_process *processes)
{
	return nvmlDeviceGetComputeRunningProcesses_v3(device, count, processes);
}

int nvmlDeviceGetProcessUtilization(struct nvml_device *device, struct nvml_process_sample *samples,
				    unsigned *count, uint64_t since_us)
{
	const uint64_t period_us = 200000;
	uint64_t latest_us = clock_ns(CLOCK_REALTIME) / NS_PER_US / period_us * period_us;
	unsigned pids[1024], found = read_pids(device, pids, ARRAY_LENGTH(pids)), room = *count;

	if (found == 0 || latest_us <= since_us)
		return NVML_ERROR_NOT_FOUND;
	*count = found;
	if (found > room)
		return NVML_ERROR_INSUFFICIENT_SIZE;
	for (unsigned i = 0; i < found; i++)
		samples[i] = (struct nvml_process_sample){ pids[i], latest_us, .sm = 10 };
	return enter(device, __func__);
}

int nvmlGpmQueryDeviceSupport(struct nvml_device *device, struct nvml_gpm_support *ret)
{
	return GIVE(&ret->is_supported, device->bus == 1);
}

int nvmlGpmSampleAlloc(struct nvml_gpm_sample **ret)
{
	*ret = calloc(1, sizeof(**ret));
	return NVML_SUCCESS;
}

int nvmlGpmSampleFree(struct nvml_gpm_sample *sample)
{
	free(sample);
	return NVML_SUCCESS;
}

int nvmlGpmSampleGet(struct nvml_device *device, struct nvml_gpm_sample *ret)
{
	return GIVE(ret, ((struct nvml_gpm_sample){ now_ns(), device->bus }));
}

/* Without a refresh between its samples, it succeeds with 0, or NaN for the memory. */
int nvmlGpmMetricsGet(struct nvml_gpm_metrics *query)
{
	unsigned bus = query->later->bus;
	bool too_soon = query->later->time_ns - query->earlier->time_ns < REFRESH_NS;

	if (too_soon)
		gpu_log(bus, "too soon");
	for (struct nvml_gpm_metric *metric = query->metrics;
	     metric < query->metrics + query->count; metric++) {
		metric->result = metric->id < NVML_GPM_NVLINK_RECEIVED ? NVML_SUCCESS
								       : NVML_ERROR_NOT_SUPPORTED;
		metric->number = metric->id == NVML_GPM_SM ? 94 : 23;
		if (too_soon || gpu_has(bus, "stale"))
			metric->number = metric->id == NVML_GPM_DRAM ? NAN : 0;
	}
	return NVML_SUCCESS;
}
