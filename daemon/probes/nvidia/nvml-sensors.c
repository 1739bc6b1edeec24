/* SPDX-License-Identifier: MIT */
/* Sensors. Calls that differ in cost are in different lanes, so none waits for a slower one. */
#include <errno.h>

#include "daemon/probes/nvidia/nvml-library.h"

#define ZERO_CELSIUS_MK 273150

/* Above any real reading. Drivers give all ones, or nearly, for a value that they lack. */
#define PERCENT_MAX 100
#define NUMBER_MAX 0x7ffffff0

enum cost {
	CACHED,   /* 10 us: the driver keeps these up to date in shared memory */
	LOCKED,   /* 50 us, behind the driver's lock, which a program may hold for 100 ms */
	FIRMWARE, /* milliseconds */
	TIMED,    /* measures for 20 ms */
	COST_COUNT,
};

typedef int getter(struct nvml_device *device, int which, uint64_t *ret);

static int widen(int r, const unsigned *number, unsigned max, uint64_t *ret)
{
	*ret = *number;
	return r == 0 && *number > max ? -ERANGE : r;
}

static int get_busy(struct nvml_device *device, int of_memory, uint64_t *ret)
{
	struct nvml_utilization use = { 0 };

	return widen(NVML_CALL(nvmlDeviceGetUtilizationRates, device, &use),
		     of_memory ? &use.memory : &use.gpu, PERCENT_MAX, ret);
}

static int get_video_busy(struct nvml_device *device, int of_encoder, uint64_t *ret)
{
	unsigned percent = 0, window_us;
	int r = of_encoder
			? NVML_CALL(nvmlDeviceGetEncoderUtilization, device, &percent, &window_us)
			: NVML_CALL(nvmlDeviceGetDecoderUtilization, device, &percent, &window_us);

	return widen(r, &percent, PERCENT_MAX, ret);
}

static int get_clock(struct nvml_device *device, int clock, uint64_t *ret)
{
	unsigned mhz = 0;

	return widen(NVML_CALL(nvmlDeviceGetClockInfo, device, clock, &mhz), &mhz, NUMBER_MAX, ret);
}

static int get_temperature(struct nvml_device *device, int sensor, uint64_t *ret)
{
	unsigned celsius = 0;

	return widen(NVML_CALL(nvmlDeviceGetTemperature, device, sensor, &celsius), &celsius,
		     NUMBER_MAX, ret);
}

static int get_field(struct nvml_device *device, int id, uint64_t *ret)
{
	struct nvml_field field = { .id = id };
	int r = NVML_CALL(nvmlDeviceGetFieldValues, device, 1, &field);

	r = r < 0 ? r : nvml_check(field.result);
	if (r == 0 && field.type != NVML_TYPE_UNSIGNED_INT)
		return -EOPNOTSUPP;
	return widen(r, &field.number, NUMBER_MAX, ret);
}

/* The older call averages over a second on most GPUs, so it only stands in. */
static int get_power(struct nvml_device *device, int unused, uint64_t *ret)
{
	unsigned milliwatts = 0;
	int r = get_field(device, NVML_FIELD_INSTANT_POWER, ret);

	if (r != -EOPNOTSUPP)
		return r;
	return widen(NVML_CALL(nvmlDeviceGetPowerUsage, device, &milliwatts), &milliwatts,
		     NUMBER_MAX, ret);
}

static int get_power_limit(struct nvml_device *device, int unused, uint64_t *ret)
{
	unsigned milliwatts = 0;

	return widen(NVML_CALL(nvmlDeviceGetEnforcedPowerLimit, device, &milliwatts), &milliwatts,
		     NUMBER_MAX, ret);
}

static int get_reasons(struct nvml_device *device, int unused, uint64_t *ret)
{
	return NVML_CALL(nvmlDeviceGetCurrentClocksThrottleReasons, device, ret);
}

static int get_throttled(struct nvml_device *device, int mask, uint64_t *ret)
{
	uint64_t reasons = 0;
	int r = get_reasons(device, 0, &reasons);

	*ret = (reasons & mask) != 0;
	return r;
}

static int get_memory(struct nvml_device *device, int total, uint64_t *ret)
{
	struct nvml_memory memory = { .version = NVML_MEMORY_VERSION };
	int r = NVML_CALL(nvmlDeviceGetMemoryInfo_v2, device, &memory);

	*ret = total ? memory.total : memory.used;
	return r == 0 && memory.used > memory.total ? -ERANGE : r;
}

static int get_fan(struct nvml_device *device, int unused, uint64_t *ret)
{
	unsigned percent = 0;

	return widen(NVML_CALL(nvmlDeviceGetFanSpeed, device, &percent), &percent, NUMBER_MAX, ret);
}

static int get_energy(struct nvml_device *device, int unused, uint64_t *ret)
{
	return NVML_CALL(nvmlDeviceGetTotalEnergyConsumption, device, ret);
}

static int get_pcie(struct nvml_device *device, int direction, uint64_t *ret)
{
	unsigned rate = 0;

	return widen(NVML_CALL(nvmlDeviceGetPcieThroughput, device, direction, &rate), &rate,
		     NUMBER_MAX, ret);
}

#define THERMAL (NVML_THROTTLE_SOFTWARE_THERMAL | NVML_THROTTLE_HARDWARE_THERMAL)
#define POWER (NVML_THROTTLE_POWER_CAP | NVML_THROTTLE_POWER_BRAKE)

static const struct sensor {
	const char *name, *description;
	getter *get;
	int which;
	enum gpuc_unit unit;
	double scale;
	enum cost cost;
	bool is_default;
} sensors[] = {
	{ "gpu.busy", "Share of the driver's last sampling period in which the GPU had work",
	  get_busy, false, GPUC_UNIT_PERCENTAGE, 1, CACHED, true },
	{ "gpu.clock", "Graphics clock", get_clock, NVML_CLOCK_GRAPHICS, GPUC_UNIT_HERTZ, 1e6,
	  CACHED, true },
	{ "gpu.power", "Board power", get_power, 0, GPUC_UNIT_WATTS, 1e-3, CACHED, true },
	{ "gpu.power_limit", "Board power that the driver holds the GPU to", get_power_limit, 0,
	  GPUC_UNIT_WATTS, 1e-3, CACHED, false },
	{ "gpu.temperature", "GPU temperature", get_temperature, NVML_TEMPERATURE_GPU,
	  GPUC_UNIT_KELVIN, 1, CACHED, true },
	{ "gpu.throttled", "1 while any limit holds the clocks down", get_throttled,
	  POWER | THERMAL | NVML_THROTTLE_HARDWARE, GPUC_UNIT_GENERIC, 1, CACHED, true },
	{ "gpu.throttled_power", "1 while a power limit holds the clocks down", get_throttled,
	  POWER, GPUC_UNIT_GENERIC, 1, CACHED, false },
	{ "gpu.throttled_thermal", "1 while heat holds the clocks down", get_throttled, THERMAL,
	  GPUC_UNIT_GENERIC, 1, CACHED, false },
	{ "nvidia.throttle_reasons", "NVML's mask of clock event reasons", get_reasons, 0,
	  GPUC_UNIT_GENERIC, 1, CACHED, false },
	{ "nvidia.encoder.busy", "Load on the video encoders", get_video_busy, true,
	  GPUC_UNIT_PERCENTAGE, 1, CACHED, false },
	{ "nvidia.decoder.busy", "Load on the video decoders", get_video_busy, false,
	  GPUC_UNIT_PERCENTAGE, 1, CACHED, false },
	{ "memory.busy", "Share of the driver's last sampling period in which memory was accessed",
	  get_busy, true, GPUC_UNIT_PERCENTAGE, 1, CACHED, false },
	{ "memory.clock", "Memory clock", get_clock, NVML_CLOCK_MEMORY, GPUC_UNIT_HERTZ, 1e6,
	  CACHED, true },
	{ "memory.temperature", "Memory temperature", get_field, NVML_FIELD_MEMORY_TEMPERATURE,
	  GPUC_UNIT_KELVIN, 1, CACHED, false },
	{ "memory.used", "GPU memory in use, without what the driver reserves", get_memory, false,
	  GPUC_UNIT_BYTES, 1, LOCKED, true },
	{ "memory.total", "GPU memory", get_memory, true, GPUC_UNIT_BYTES, 1, LOCKED, true },
	{ "gpu.energy", "Energy that the board used", get_energy, 0, GPUC_UNIT_JOULES, 1e-3,
	  FIRMWARE, false },
	{ "fan.duty", "Intended fan speed, as a share of the loudest allowed", get_fan, 0,
	  GPUC_UNIT_PERCENTAGE, 1, FIRMWARE, false },
	{ "nvidia.pcie.read_rate", "Traffic received over PCIe, during 20 ms", get_pcie,
	  NVML_PCIE_RECEIVED, GPUC_UNIT_BYTES_PER_SECOND, 1024, TIMED, false },
	{ "nvidia.pcie.write_rate", "Traffic sent over PCIe, during 20 ms", get_pcie,
	  NVML_PCIE_SENT, GPUC_UNIT_BYTES_PER_SECOND, 1024, TIMED, false },
};

static struct counter_info describe(const struct sensor *sensor)
{
	struct counter_info counter = {
		.name = sensor->name,
		.description = sensor->description,
		.shortest_period_ns = (sensor->cost <= LOCKED ? 10 : 100) * NS_PER_MS,
		.unit = sensor->unit,
		.combine = GPUC_COMBINE_LAST,
		.flags = sensor->is_default ? GPUC_COUNTER_SENSOR : 0,
	};

	/* The total moves in steps, 100 ms apart, which would swamp a shorter period. */
	if (sensor->unit == GPUC_UNIT_JOULES) {
		counter.combine = GPUC_COMBINE_SUM;
		counter.shortest_period_ns = NS_PER_S;
	}
	return counter;
}

/* By way of whole thousandths, so that 376,540 mW is the double that prints as 376.54. */
static double in_base_unit(const struct sensor *sensor, uint64_t number)
{
	double offset = sensor->unit == GPUC_UNIT_KELVIN ? ZERO_CELSIUS_MK : 0;

	return ((double)number * (sensor->scale * 1000) + offset) / 1000;
}

static int read_sensor(struct nvml_device *device, struct channel *channel)
{
	const struct sensor *sensor = channel->data;
	uint64_t number = 0;
	int r = sensor->get(device, sensor->which, &number);

	if (r < 0)
		channel_set_missing(channel, status_from_error(r));
	else if (channel->combine == GPUC_COMBINE_SUM)
		channel_set_total(channel, number, sensor->scale);
	else
		channel_set(channel, in_base_unit(sensor, number));
	return r;
}

/* One sensor that fails costs only itself. If all do, NVML is opened afresh. */
static int read_sensors(void *hold, struct channel *const *due, size_t count)
{
	size_t failures = 0;
	int r = hold_take(hold);

	for (size_t i = 0; r == 0 && i < count; i++)
		failures += read_sensor(((struct hold *)hold)->device, due[i]) == -EIO;
	return failures == count ? -EIO : r;
}

static void stop(void *hold)
{
	hold_drop(hold);
}

void sensors_announce(struct feed *feed, const struct hold *hold)
{
	static const struct lane_ops ops = { .read = read_sensors, .stop = stop };
	struct lane *lanes[COST_COUNT];

	for (size_t i = 0; i < COST_COUNT; i++) {
		struct hold *own = must(malloc(sizeof(*own)));

		*own = (struct hold){ .gpu = hold->gpu };
		lanes[i] = feed_add_lane(feed, &ops, own);
	}
	lane_carry(lanes[LOCKED], lanes[CACHED]);
	for (size_t i = 0; i < ARRAY_LENGTH(sensors); i++) {
		const struct sensor *sensor = &sensors[i];
		struct counter_info counter = describe(sensor);
		uint64_t number;

		if (!hold->device ||
		    sensor->get(hold->device, sensor->which, &number) != -EOPNOTSUPP)
			feed_add_counter(feed, lanes[sensor->cost], &counter, sensor);
	}
}
