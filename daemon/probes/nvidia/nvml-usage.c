/* SPDX-License-Identifier: MIT */
/* Use by process, which NVIDIA's driver keeps out of fdinfo. */
#include <errno.h>

#include "daemon/probes/nvidia/nvml-library.h"
#include "daemon/probes/process.h"

#define SHORTEST_PERIOD_NS (200 * NS_PER_MS) /* a read takes 5 ms of CPU time */

/* The driver samples load one to six times a second. Over less, silence is not idleness. */
#define SHORTEST_WINDOW_NS NS_PER_S

enum {
	BUSY,
	ENCODER,
	DECODER,
	RESIDENT,
	VALUE_COUNT
};

static const struct {
	const char *name, *description;
	enum gpuc_unit unit;
} counters[VALUE_COUNT] = {
	[BUSY] = { "gpu.busy", "Share of time that the SMs ran the process's work",
		   GPUC_UNIT_PERCENTAGE },
	[ENCODER] = { "engine.enc.busy", "The process's load on the video encoders",
		      GPUC_UNIT_PERCENTAGE },
	[DECODER] = { "engine.dec.busy", "The process's load on the video decoders",
		      GPUC_UNIT_PERCENTAGE },
	[RESIDENT] = { "memory.resident", "GPU memory that the process holds", GPUC_UNIT_BYTES },
};

struct period {
	uint64_t period_ns;
	uint64_t reported_ns; /* 0 before the first report */
};

struct usage_lane {
	struct hold hold;
	struct buffer periods, earlier_periods;
	struct buffer listed, samples; /* of struct nvml_process and struct nvml_process_sample */
	struct buffer processes, values;
};

/* Appends to `listed`. Asked with too little room, NVML says how much it needs. */
static int list_processes(struct usage_lane *usage, bool graphics)
{
	struct nvml_device *device = usage->hold.device;
	unsigned count = 32;
	int r = -ENOBUFS;

	for (int tries = 0; r == -ENOBUFS && tries < 3; tries++) {
		unsigned room = count *= 2;
		struct nvml_process *items =
			must(buffer_extend(&usage->listed, room * sizeof(*items)));

		r = graphics ? NVML_CALL(nvmlDeviceGetGraphicsRunningProcesses_v3, device, &count,
					 items)
			     : NVML_CALL(nvmlDeviceGetComputeRunningProcesses_v3, device, &count,
					 items);
		usage->listed.end -= (room - (r < 0 ? 0 : count)) * sizeof(*items);
	}
	return r;
}

static int fetch_samples(struct usage_lane *usage, uint64_t window_ns)
{
	uint64_t since_us = (clock_ns(CLOCK_REALTIME) - window_ns) / NS_PER_US;
	unsigned count = 128;
	int r = -ENOBUFS;

	array_clear(&usage->samples);
	for (int tries = 0; r == -ENOBUFS && tries < 3; tries++) {
		unsigned room = count *= 2;
		struct nvml_process_sample *items =
			must(buffer_extend(&usage->samples, room * sizeof(*items)));

		r = NVML_CALL(nvmlDeviceGetProcessUtilization, usage->hold.device, items, &count,
			      since_us);
		usage->samples.end -= (room - (r < 0 ? 0 : count)) * sizeof(*items);
	}
	return r == -ENOENT ? 0 : r;
}

/* Only a process that did some work has samples. */
static struct value load_of(const struct usage_lane *usage, unsigned pid, int engine)
{
	double total = 0;
	unsigned count = 0;

	array_for_each(struct nvml_process_sample, sample, &usage->samples) {
		unsigned loads[] = { sample->sm, sample->encoder, sample->decoder };

		if (sample->pid != pid)
			continue;
		if (loads[engine] > 100)
			return value_missing(GPUC_STATUS_FAILED, GPUC_UNIT_PERCENTAGE);
		total += loads[engine];
		count++;
	}
	return value_measured(count ? total / count : 0, GPUC_UNIT_PERCENTAGE);
}

static void add_value(struct usage_lane *usage, int which, struct value value)
{
	struct usage_value *row = array_add(struct usage_value, &usage->values);

	*row = (struct usage_value){
		.process = array_count(struct usage_process, &usage->processes) - 1,
		.value = value,
	};
	strncpy(row->name, counters[which].name, sizeof(row->name) - 1);
}

static void add_process(struct usage_lane *usage, const struct nvml_process *listed,
			enum gpuc_status load_status)
{
	struct usage_process process;

	if (!process_describe(listed->pid, &process))
		return;
	*array_add(struct usage_process, &usage->processes) = process;
	for (int engine = BUSY; engine <= DECODER; engine++) {
		struct value load = load_of(usage, listed->pid, engine);

		if (load_status > GPUC_STATUS_ESTIMATED)
			load = value_missing(load_status, load.unit);
		else if (value_has_number(&load))
			load.status = load_status;
		add_value(usage, engine, load);
	}
	add_value(usage, RESIDENT,
		  listed->memory == UINT64_MAX
			  ? value_missing(GPUC_STATUS_UNSUPPORTED, GPUC_UNIT_BYTES)
			  : value_measured((double)listed->memory, GPUC_UNIT_BYTES));
}

static int compare_processes(const void *first, const void *second)
{
	const struct nvml_process *a = first, *b = second;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

static enum gpuc_status fetch_loads(struct usage_lane *usage, uint64_t duration_ns)
{
	if (!duration_ns || !buffer_size(&usage->listed))
		return GPUC_STATUS_NOT_SCHEDULED;

	int r = fetch_samples(usage, MAX(duration_ns, SHORTEST_WINDOW_NS));

	if (r < 0)
		return status_from_error(r);
	return duration_ns < SHORTEST_WINDOW_NS ? GPUC_STATUS_ESTIMATED : GPUC_STATUS_OK;
}

/* A process that does both graphics and compute is in both lists, with all its memory in each. */
static int gather(struct usage_lane *usage, uint64_t duration_ns)
{
	unsigned previous = 0;
	int r = hold_take(&usage->hold);

	array_clear(&usage->listed);
	r = r < 0 ? r : list_processes(usage, false);
	r = r < 0 ? r : list_processes(usage, true);
	if (r < 0)
		return r;

	enum gpuc_status load_status = fetch_loads(usage, duration_ns);

	array_sort(&usage->listed, sizeof(struct nvml_process), compare_processes);
	array_clear(&usage->processes);
	array_clear(&usage->values);
	array_for_each(struct nvml_process, listed, &usage->listed) {
		if (listed->pid != previous)
			add_process(usage, listed, load_status);
		previous = listed->pid;
	}
	return 0;
}

/* Without a list, the last known processes stay, with the reason in place of their numbers. */
static void report(struct usage_lane *usage, struct lane *lane, struct period *period,
		   uint64_t time_ns)
{
	uint64_t duration_ns = period->reported_ns ? time_ns - period->reported_ns : 0;
	int r = gather(usage, duration_ns);

	if (r < 0) {
		hold_drop(&usage->hold);
		array_for_each(struct usage_value, row, &usage->values)
			row->value = value_missing(status_from_error(r), row->value.unit);
	}

	struct usage message = {
		.period_ns = period->period_ns,
		.time_ns = time_ns,
		.duration_ns = duration_ns,
		.processes = buffer_data(&usage->processes),
		.process_count = array_count(struct usage_process, &usage->processes),
		.values = buffer_data(&usage->values),
		.value_count = array_count(struct usage_value, &usage->values),
	};

	lane_send(lane, (struct message){ MESSAGE_USAGE, .usage = message });
	period->reported_ns = time_ns;
}

static uint64_t step(void *data, struct lane *lane)
{
	struct usage_lane *usage = data;
	uint64_t now = now_ns(), next = NEVER;

	array_for_each(struct period, period, &usage->periods) {
		uint64_t tick = now - now % period->period_ns;

		if (!period->reported_ns)
			report(usage, lane, period, now);
		else if (tick > period->reported_ns)
			report(usage, lane, period, tick);
		next = MIN(next, tick + period->period_ns);
	}
	return next;
}

static void follow_plan(void *data, struct lane *lane, const struct plan *plan)
{
	struct usage_lane *usage = data;

	array_swap(&usage->periods, &usage->earlier_periods);
	array_clear(&usage->periods);
	for (uint32_t i = 0; i < plan->entry_count; i++) {
		struct period period = { .period_ns = plan->entries[i].period_ns };

		array_for_each(struct period, earlier, &usage->earlier_periods) {
			if (earlier->period_ns == period.period_ns)
				period = *earlier;
		}
		*array_add(struct period, &usage->periods) = period;
	}
	if (plan->entry_count == 0)
		hold_drop(&usage->hold);
}

void usage_announce(struct feed *feed, const struct hold *hold)
{
	static const struct lane_ops ops = { .plan = follow_plan, .step = step };
	struct usage_lane *usage = must(calloc(1, sizeof(*usage)));
	struct lane *lane = feed_add_lane(feed, &ops, usage);

	usage->hold.gpu = hold->gpu;
	for (int i = 0; i < VALUE_COUNT; i++) {
		struct counter_info counter = {
			.name = counters[i].name,
			.description = counters[i].description,
			.shortest_period_ns = SHORTEST_PERIOD_NS,
			.unit = counters[i].unit,
			.scope = GPUC_SCOPE_PROCESS,
			.combine = i == RESIDENT ? GPUC_COMBINE_LAST : GPUC_COMBINE_MEAN,
		};

		feed_add_counter(feed, lane, &counter, NULL);
	}
}
