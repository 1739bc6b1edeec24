/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>

#include "daemon/probes/nvidia/cupti-library.h"
#include "daemon/probes/nvidia/cupti-metrics.h"

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"

/*
 * A percentage is a mean over time, and all else is a sum. Passes are filled in this order, so the
 * operands of the hit rate come early, where they stay together.
 */
static const struct listed_metric {
	const char *name;
	enum gpuc_unit unit;
	const char *description;
	struct metric metric;
} listed[] = {
	{ "memory.read_bytes", GPUC_UNIT_BYTES, "Bytes read from the GPU's memory",
	  .metric.names = { "dram__bytes_read.sum", "dram__bytes_op_read.sum" } },
	{ "memory.write_bytes", GPUC_UNIT_BYTES, "Bytes written to the GPU's memory",
	  .metric.names = { "dram__bytes_write.sum", "dram__bytes_op_write.sum" } },
	{ "nvidia.l1.hit_bytes", GPUC_UNIT_BYTES, "Bytes asked of the L1 caches and found there",
	  .metric.names = { "l1tex__t_bytes_lookup_hit.sum" } },
	{ "nvidia.l1.miss_bytes", GPUC_UNIT_BYTES,
	  "Bytes asked of the L1 caches and not found there",
	  .metric.names = { "l1tex__t_bytes_lookup_miss.sum" } },
	{ "nvidia.graphics.busy", GPUC_UNIT_PERCENTAGE,
	  "Share of time that the graphics and compute engine had work",
	  .metric.names = { "gr__cycles_active" OF_PEAK } },
	{ "nvidia.compute.dispatches", GPUC_UNIT_GENERIC, "Kernels and compute dispatches launched",
	  .metric.names = { "gr__dispatch_count.sum" } },
	{ "nvidia.sm.busy", GPUC_UNIT_PERCENTAGE, "Share of time that the average SM held a warp",
	  .metric.names = { "sm__cycles_active" OF_PEAK } },
	{ "nvidia.sm.active_cycles", GPUC_UNIT_CYCLES, "Cycles in which the average SM held a warp",
	  .metric.names = { "sm__cycles_active.avg" } },
	{ "nvidia.sm.occupancy", GPUC_UNIT_PERCENTAGE,
	  "Warps in flight, as a share of the most that fit",
	  .metric.names = { "sm__warps_active_realtime" OF_PEAK } },
	{ "nvidia.sm.instructions", GPUC_UNIT_GENERIC, "Warp instructions executed",
	  .metric.names = { "sm__inst_executed_realtime.sum" } },
	{ "nvidia.sm.warps", GPUC_UNIT_GENERIC, "Warps launched",
	  .metric.names = { "sm__warps_launched.sum" } },
	{ "nvidia.sm.tensor_busy", GPUC_UNIT_PERCENTAGE,
	  "Share of time that the tensor cores worked",
	  .metric.names = { "sm__pipe_tensor_cycles_active_realtime" OF_PEAK } },
	{ "nvidia.l2.bytes", GPUC_UNIT_BYTES, "Bytes asked of the L2 cache",
	  .metric.names = { "lts__t_bytes.sum" } },
	{ "nvidia.pcie.read_bytes", GPUC_UNIT_BYTES, "Bytes received over PCIe",
	  .metric.names = { "pcie__read_bytes.sum" } },
	{ "nvidia.pcie.write_bytes", GPUC_UNIT_BYTES, "Bytes sent over PCIe",
	  .metric.names = { "pcie__write_bytes.sum" } },
	{ "nvidia.nvlink.read_bytes", GPUC_UNIT_BYTES, "Bytes received over NVLink",
	  .metric.names = { "nvlrx__bytes.sum" } },
	{ "nvidia.nvlink.write_bytes", GPUC_UNIT_BYTES, "Bytes sent over NVLink",
	  .metric.names = { "nvltx__bytes.sum" } },
};

/* A ratio of sums is right over any interval, which a mean of CUPTI's own ratios is not. */
static const struct counter_info l1_hit_rate = {
	.name = "nvidia.l1.hit_rate",
	.description = "Share of the bytes asked of the L1 caches that were found there",
	.formula = "100 * nvidia.l1.hit_bytes / (nvidia.l1.hit_bytes + nvidia.l1.miss_bytes)",
	.shortest_period_ns = METRIC_SHORTEST_PERIOD_NS,
	.unit = GPUC_UNIT_PERCENTAGE,
	.combine = GPUC_COMBINE_MEAN,
	.flags = GPUC_COUNTER_RESTRICTED,
};

const char *metric_name_on(const struct metric *metric, const char *chip)
{
	for (size_t i = 0; i < ARRAY_LENGTH(metric->names); i++) {
		const char *name = metric->names[i];

		if (name && config_try(chip, &name, 1) == 0)
			return name;
	}
	return NULL;
}

/*
 * Which metrics fit together follows no rule that blocks could state. So each is an event of a
 * block with one slot, which is always safe, and the probe merges the passes that CUPTI says fit.
 */
static struct counter_info bank_counter(const char *name, uint32_t event)
{
	return (struct counter_info){
		.name = name,
		.shortest_period_ns = METRIC_SHORTEST_PERIOD_NS,
		.flags = GPUC_COUNTER_RESTRICTED,
		.block = 1,
		.event = event,
	};
}

void metrics_announce(struct feed *feed, struct lane *lane, const char *chip)
{
	unsigned l1_operands = 0;

	feed_add_block(feed, &(struct block_info){ .name = "pm_sampler",
						   .instances = 1,
						   .highest_event = UINT16_MAX,
						   .slots = 1 });
	for (uint32_t i = 0; i < ARRAY_LENGTH(listed); i++) {
		struct counter_info counter = bank_counter(listed[i].name, i);

		if (chip && !metric_name_on(&listed[i].metric, chip))
			continue;
		counter.description = listed[i].description;
		counter.unit = listed[i].unit;
		counter.combine =
			counter.unit == GPUC_UNIT_PERCENTAGE ? GPUC_COMBINE_MEAN : GPUC_COMBINE_SUM;
		feed_add_counter(feed, lane, &counter, &listed[i].metric);
		l1_operands += has_prefix(counter.name, "nvidia.l1.");
	}
	if (l1_operands == 2)
		feed_add_counter(feed, NULL, &l1_hit_rate, NULL);
}

static bool matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static enum gpuc_unit unit_of(const char *dimension)
{
#define CYCLE "@(gpc|sys|fbp|ltc|dram|pcie|nvlrx|nvltx)_cycle"
	static const struct {
		const char *pattern;
		enum gpuc_unit unit;
	} units[] = {
		{ "byte", GPUC_UNIT_BYTES },         { "byte/second", GPUC_UNIT_BYTES_PER_SECOND },
		{ "percent", GPUC_UNIT_PERCENTAGE }, { "nanosecond", GPUC_UNIT_NANOSECONDS },
		{ CYCLE, GPUC_UNIT_CYCLES },         { CYCLE "/second", GPUC_UNIT_HERTZ },
	};

	for (size_t i = 0; dimension && i < ARRAY_LENGTH(units); i++) {
		if (matches(units[i].pattern, dimension))
			return units[i].unit;
	}
	return GPUC_UNIT_GENERIC;
}

static bool is_sum(const char *name)
{
	return matches("*.@(sum|avg|min|max)?(.peak_sustained_@(active|elapsed))", name);
}

/* Whether it is linear in the counts, over nothing but elapsed time. */
static bool is_exact(const char *name, CUpti_MetricType type)
{
	return type == CUPTI_METRIC_TYPE_COUNTER &&
	       matches("*.@(sum|avg)?(.per_second|.*_elapsed|.peak_sustained*)", name);
}

/* Counter names are in lower case, and a few of CUPTI's are not. Returns the base name's length. */
static size_t restore_case(CUpti_Profiler_Host_Object *host, char *name)
{
	for (CUpti_MetricType type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
		CUPTI_PARAMS(Profiler_Host_GetBaseMetrics, bases, .pHostObject = host,
			     .metricType = type);

		if (CUPTI_CALL(cuptiProfilerHostGetBaseMetrics, &bases) < 0)
			continue;
		for (size_t i = 0; i < bases.numMetrics; i++) {
			const char *base = bases.ppMetricNames[i];
			size_t length = strlen(base);

			if (strncasecmp(name, base, length) == 0 && strchr(".", name[length])) {
				memcpy(name, base, length);
				return length;
			}
		}
	}
	return 0;
}

static int refuse(struct resolved_metric *storage, int error, const char *chip, const char *why)
{
	snprintf(storage->description, sizeof(storage->description), "%s on %s %s", storage->name,
		 chip, why);
	return error;
}

static int describe(CUpti_Profiler_Host_Object *host, const char *chip,
		    struct resolved_metric *storage, struct counter_info *ret)
{
	const char *name = storage->name;
	CUPTI_PARAMS(Profiler_Host_GetMetricProperties, properties, .pHostObject = host,
		     .pMetricName = name);

	if (!restore_case(host, storage->name))
		return refuse(storage, -ENOENT, chip, "is not a metric that CUPTI can sample");

	int r = config_try(chip, &name, 1);

	if (r == -E2BIG)
		return refuse(storage, -EOPNOTSUPP, chip,
			      "needs several passes, so it cannot be sampled");
	if (r < 0 || CUPTI_CALL(cuptiProfilerHostGetMetricProperties, &properties) < 0)
		return refuse(
			storage, -ENOENT, chip,
			"needs an ending that suits it, such as .sum, .avg.per_second or .pct");

	snprintf(storage->description, sizeof(storage->description), "%s",
		 properties.pDescription ? properties.pDescription : "");
	storage->metric = (struct metric){ { name }, !is_exact(name, properties.metricType) };
	ret->unit = unit_of(properties.pDimUnit);
	ret->combine = is_sum(name) ? GPUC_COMBINE_SUM : GPUC_COMBINE_MEAN;
	return 0;
}

int metric_resolve(const char *chip, const char *name, uint32_t ordinal,
		   struct resolved_metric *storage, struct counter_info *ret)
{
	struct config config;
	int r = config_init(&config, chip, NULL, 0);

	snprintf(storage->name, sizeof(storage->name), "%s", name + strlen(METRIC_PREFIX));
	*ret = bank_counter(name, ARRAY_LENGTH(listed) + ordinal);
	ret->flags |= GPUC_COUNTER_UNLISTED;
	ret->description = storage->description;
	r = r < 0 ? refuse(storage, r, chip, "cannot be sampled: CUPTI does not know the chip")
		  : describe(config.host, chip, storage, ret);
	config_release(&config);
	return r;
}
