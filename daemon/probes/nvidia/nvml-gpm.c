/* SPDX-License-Identifier: MIT */
/* GPM: coarse hardware metrics, from Hopper on, which need no privilege and no lease. */

#include "daemon/probes/nvidia/nvml-library.h"

/*
 * Two samples closer than the driver's refresh give 0 or NaN, and no error. The shortest period is
 * a little longer, so that a late read can catch up with its ticks.
 */
#define REFRESH_NS (101 * NS_PER_MS)
#define SHORTEST_PERIOD_NS (125 * NS_PER_MS)

#define MIB (1 << 20)

static const struct metric {
	const char *name;
	unsigned id;
	const char *description;
} metrics[] = {
	{ "nvidia.gpm.graphics_busy", NVML_GPM_GRAPHICS,
	  "Share of time that graphics or compute work ran" },
	{ "nvidia.gpm.sm_busy", NVML_GPM_SM, "Share of the SMs that were busy" },
	{ "nvidia.gpm.sm_occupancy", NVML_GPM_OCCUPANCY,
	  "Warps in flight, as a share of the most that fit" },
	{ "nvidia.gpm.tensor_busy", NVML_GPM_TENSOR, "Share of time spent on tensor operations" },
	{ "nvidia.gpm.integer_busy", NVML_GPM_INTEGER,
	  "Share of time spent on integer operations" },
	{ "nvidia.gpm.fp16_busy", NVML_GPM_FP16, "Share of time spent on non-tensor FP16" },
	{ "nvidia.gpm.fp32_busy", NVML_GPM_FP32, "Share of time spent on non-tensor FP32" },
	{ "nvidia.gpm.fp64_busy", NVML_GPM_FP64, "Share of time spent on non-tensor FP64" },
	{ "nvidia.gpm.memory_busy", NVML_GPM_DRAM, "Share of the memory's bandwidth in use" },
	{ "nvidia.gpm.pcie_read_rate", NVML_GPM_PCIE_RECEIVED, "Traffic received over PCIe" },
	{ "nvidia.gpm.pcie_write_rate", NVML_GPM_PCIE_SENT, "Traffic sent over PCIe" },
	{ "nvidia.gpm.nvlink_read_rate", NVML_GPM_NVLINK_RECEIVED, "Traffic received over NVLink" },
	{ "nvidia.gpm.nvlink_write_rate", NVML_GPM_NVLINK_SENT, "Traffic sent over NVLink" },
};

/* Counters may be read at different periods, so each has its own. */
struct baseline {
	struct nvml_gpm_sample *sample;
	uint64_t time_ns; /* 0 if there is none */
};

struct gpm {
	struct hold hold;
	struct baseline baselines[ARRAY_LENGTH(metrics)], latest;
	struct nvml_gpm_metrics query;
};

/* NVML gives these in MiB/s, and the others in percent. */
static bool is_rate(const struct metric *metric)
{
	return metric->id >= NVML_GPM_PCIE_SENT;
}

static int take_sample(struct gpm *gpm, const struct baseline *earlier)
{
	struct baseline *latest = &gpm->latest;
	int r = latest->sample ? 0 : NVML_CALL(nvmlGpmSampleAlloc, &latest->sample);

	if (r < 0)
		return r;
	sleep_until(earlier->time_ns + REFRESH_NS);
	r = NVML_CALL(nvmlGpmSampleGet, gpm->hold.device, latest->sample);
	latest->time_ns = now_ns();
	return r;
}

/* When the driver did not refresh after all, most metrics read 0, but the memory's reads NaN. */
static int compare(struct gpm *gpm, const struct baseline *earlier, struct channel *channel)
{
	const struct metric *metric = channel->data;
	struct nvml_gpm_metrics *query = &gpm->query;
	struct nvml_gpm_metric *wanted = &query->metrics[0], *witness = &query->metrics[1];

	query->version = NVML_GPM_VERSION;
	query->count = 2;
	query->earlier = earlier->sample;
	query->later = gpm->latest.sample;
	*wanted = (struct nvml_gpm_metric){ .id = metric->id };
	*witness = (struct nvml_gpm_metric){ .id = NVML_GPM_DRAM };

	int r = NVML_CALL(nvmlGpmMetricsGet, query);

	r = r < 0 ? r : nvml_check(wanted->result);
	if (r == 0 && (witness->result == NVML_ERROR_NOT_SUPPORTED || !isnan(witness->number)))
		channel_set(channel, is_rate(metric) ? wanted->number * MIB : wanted->number);
	return r;
}

static int read_metric(struct gpm *gpm, struct channel *channel)
{
	struct baseline *baseline = &gpm->baselines[(const struct metric *)channel->data - metrics];

	if (channel->is_baseline)
		baseline->time_ns = 0;

	struct baseline earlier = *baseline;
	int r = take_sample(gpm, &earlier);

	if (r < 0)
		return r;
	channel_set_missing(channel, GPUC_STATUS_NOT_SCHEDULED);
	if (earlier.time_ns)
		r = compare(gpm, &earlier, channel);
	*baseline = gpm->latest;
	gpm->latest = earlier;
	return r;
}

static void forget(struct baseline *baseline)
{
	if (baseline->sample)
		NVML_CALL(nvmlGpmSampleFree, baseline->sample);
	*baseline = (struct baseline){ 0 };
}

static void stop(void *data)
{
	struct gpm *gpm = data;

	for (size_t i = 0; i < ARRAY_LENGTH(metrics); i++)
		forget(&gpm->baselines[i]);
	forget(&gpm->latest);
	hold_drop(&gpm->hold);
}

static int read_metrics(void *data, struct channel *const *due, size_t count)
{
	struct gpm *gpm = data;
	int r = hold_take(&gpm->hold);

	for (size_t i = 0; r == 0 && i < count; i++) {
		r = read_metric(gpm, due[i]);
		if (r == -EOPNOTSUPP) {
			channel_set_missing(due[i], GPUC_STATUS_UNSUPPORTED);
			r = 0;
		}
	}
	return r;
}

static bool has_gpm(struct nvml_device *device)
{
	struct nvml_gpm_support support = { .version = NVML_GPM_VERSION };

	return NVML_CALL(nvmlGpmQueryDeviceSupport, device, &support) == 0 && support.is_supported;
}

void gpm_announce(struct feed *feed, const struct hold *hold)
{
	static const struct lane_ops ops = { .read = read_metrics, .stop = stop };

	if (hold->device && !has_gpm(hold->device))
		return;

	struct gpm *gpm = must(calloc(1, sizeof(*gpm)));
	struct lane *lane = feed_add_lane(feed, &ops, gpm);

	gpm->hold.gpu = hold->gpu;
	for (const struct metric *metric = metrics; metric < metrics + ARRAY_LENGTH(metrics);
	     metric++) {
		struct counter_info counter = {
			.name = metric->name,
			.description = metric->description,
			.shortest_period_ns = SHORTEST_PERIOD_NS,
			.unit = is_rate(metric) ? GPUC_UNIT_BYTES_PER_SECOND : GPUC_UNIT_PERCENTAGE,
			.combine = GPUC_COMBINE_MEAN,
		};

		feed_add_counter(feed, lane, &counter, metric);
	}
}
