/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/probes/nvidia/cupti-metrics.h"
#include "daemon/probes/nvidia/cupti-passes.h"
#include "daemon/probes/nvidia/cupti-sampler.h"
#include "daemon/probes/nvidia/cupti-stream.h"

/* A change of pass costs 200 ms of blindness and of CPU time: a tenth of this. */
#define DWELL_NS (2 * NS_PER_S)
#define RETRY_NS NS_PER_S
#define SILENCE_MAX_NS NS_PER_S
#define HARDWARE_SIZE_MAX (256U << 20)

/*
 * There are few rates, because a change of rate costs as much as a change of pass. The plan's
 * latency is not followed: a decode takes over 2 ms of CPU time, however little it returns.
 */
static const struct rate {
	uint64_t from_period_ns, interval_ns, decode_period_ns;
	size_t hardware_size; /* a sample takes up to 10 kB; more is slower to set up */
} rates[] = {
	{ 0, METRIC_SHORTEST_PERIOD_NS, 100 * NS_PER_MS, 64 << 20 },
	{ NS_PER_MS, NS_PER_MS, 400 * NS_PER_MS, 16 << 20 },
	{ 100 * NS_PER_MS, 10 * NS_PER_MS, 200 * NS_PER_MS, 16 << 20 },
};

struct planned {
	struct channel *channel;
	int column; /* among the sampler's metrics, or -1 */
};

struct stream {
	struct pci_gpu gpu;
	struct chip chip;
	struct lane *lane;
	uint32_t resolved_count;
	struct resolved_metric *spare; /* for the next name; a channel keeps it if that resolves */

	/* What the daemon wants. */
	struct buffer planned, wanted; /* of struct planned and struct wanted, side by side */
	const struct rate *rate;
	uint64_t slice;
	bool is_new_plan, is_packed;
	struct passes passes;

	struct sampler sampler;
	enum gpuc_status why_stopped;
	size_t overflowed_size; /* the largest that was too small, since the lane last idled */
	uint64_t turn, turn_end_ns, retry_ns, suspend_state;
	uint64_t reported_ns, sampled_ns; /* the ends of the last reading and the last sample */
	bool ends_in_sample;
	struct buffer numbers, readings;
};

static struct value value_of(const struct stream *stream, size_t index, const double *numbers,
			     enum gpuc_status why_not)
{
	const struct planned *planned = &array_items(struct planned, &stream->planned)[index];
	const struct wanted *wanted = &array_items(struct wanted, &stream->wanted)[index];
	const struct metric *metric = planned->channel->data;
	enum gpuc_unit unit = planned->channel->value.unit;

	if (stream->is_packed && !wanted->metric)
		return value_missing(GPUC_STATUS_UNSUPPORTED, unit);
	if (!numbers || planned->column < 0)
		return value_missing(why_not, unit);
	if (!isfinite(numbers[planned->column]))
		return value_missing(GPUC_STATUS_UNSUPPORTED, unit);

	struct value value = value_measured(numbers[planned->column], unit);

	if (metric->is_inexact)
		value.status = GPUC_STATUS_ESTIMATED;
	return value;
}

/* Reports every planned counter, from where the last report ended. */
static void report(struct stream *stream, uint64_t end_ns, const double *numbers,
		   enum gpuc_status why_not)
{
	struct planned *planned = buffer_data(&stream->planned);
	uint32_t count = array_count(struct planned, &stream->planned);

	end_ns = MAX(end_ns, stream->reported_ns);
	array_clear(&stream->readings);
	for (uint32_t i = 0; i < count; i++)
		*array_add(struct reading, &stream->readings) = (struct reading){
			.counter = planned[i].channel->counter,
			.value = value_of(stream, i, numbers, why_not),
		};

	struct readings readings = {
		.time = { stream->reported_ns ? stream->reported_ns : end_ns, end_ns },
		.slice = stream->slice,
		.readings = buffer_data(&stream->readings),
		.reading_count = count,
	};

	lane_send(stream->lane, (struct message){ MESSAGE_READINGS, .readings = readings });
	stream->reported_ns = end_ns;
	stream->ends_in_sample = numbers != NULL;
}

/*
 * CUPTI fits the GPU's clock to the CPU's anew for each decode, so neighbours can be a little
 * apart. A sample that is far out of place is dropped: the first of a run, or one after the clock
 * was set.
 */
static void report_sample(struct stream *stream, struct interval time, const double *numbers)
{
	uint64_t slack = stream->ends_in_sample ? stream->sampler.interval_ns / 2 : 0;

	if (time.begin_ns + slack < stream->reported_ns || time.end_ns <= stream->reported_ns ||
	    time.end_ns > now_ns() + NS_PER_MS)
		return;
	if (time.begin_ns > stream->reported_ns + slack)
		report(stream, time.begin_ns, NULL, GPUC_STATUS_NOT_SCHEDULED);
	report(stream, time.end_ns, numbers, GPUC_STATUS_NOT_SCHEDULED);
	stream->sampled_ns = time.end_ns;
}

static int report_samples(struct stream *stream)
{
	struct sampler *sampler = &stream->sampler;
	int count = sampler_decode(sampler);

	for (int i = 0; i < count; i++) {
		struct interval time;
		int r = sampler_read(sampler, i, &time, buffer_data(&stream->numbers));

		if (r < 0)
			return r;
		if (r > 0)
			report_sample(stream, time, buffer_data(&stream->numbers));
	}
	if (count >= 0 && sampler->decoded_ns > stream->sampled_ns + SILENCE_MAX_NS)
		return -EIO;
	return count;
}

static void stop(struct stream *stream, enum gpuc_status why)
{
	lane_flush(stream->lane);
	sampler_stop(&stream->sampler);
	stream->why_stopped = why;
}

/* Some mixes of metrics make the hardware write over 80 MB a second, whatever the interval. */
static size_t hardware_size(const struct stream *stream)
{
	return MIN(MAX(stream->rate->hardware_size, 4 * stream->overflowed_size),
		   HARDWARE_SIZE_MAX);
}

static void drain(struct stream *stream)
{
	if (!stream->sampler.started)
		return;
	if (was_suspended(&stream->suspend_state))
		return stop(stream, GPUC_STATUS_NOT_SCHEDULED);

	int r = report_samples(stream);

	if (r == -ENOBUFS)
		stream->overflowed_size = hardware_size(stream);
	if (r < 0) {
		report(stream, now_ns(), NULL, GPUC_STATUS_FAILED);
		stop(stream, GPUC_STATUS_FAILED);
	}
}

static int find_chip(struct stream *stream)
{
	return stream->chip.name ? 0 : cupti_find_chip(&stream->gpu, &stream->chip);
}

static int pack(struct stream *stream)
{
	struct planned *planned = buffer_data(&stream->planned);
	struct wanted *wanted = buffer_data(&stream->wanted);
	size_t count = array_count(struct wanted, &stream->wanted);
	int r = find_chip(stream);

	if (r < 0 || stream->is_packed)
		return r;
	for (size_t i = 0; i < count; i++)
		wanted[i].metric = metric_name_on(planned[i].channel->data, stream->chip.name);
	passes_pack(&stream->passes, stream->chip.name, wanted, count);
	stream->is_packed = true;
	return 0;
}

static void find_columns(struct stream *stream)
{
	struct wanted *wanted = buffer_data(&stream->wanted);
	struct buffer *metrics = &stream->sampler.metrics;

	array_for_each(struct planned, planned, &stream->planned) {
		planned->column = wanted->metric ? metrics_find(metrics, wanted->metric) : -1;
		wanted++;
	}
	array_clear(&stream->numbers);
	must(buffer_extend(&stream->numbers, array_count(const char *, metrics) * sizeof(double)));
}

/* Metrics that are no longer wanted stay, since dropping them would cost the others a gap. */
static bool is_sampling(const struct stream *stream, const struct buffer *metrics)
{
	if (!stream->sampler.started || stream->sampler.interval_ns != stream->rate->interval_ns)
		return false;
	array_for_each(const char *, name, metrics) {
		if (metrics_find(&stream->sampler.metrics, *name) < 0)
			return false;
	}
	return true;
}

static int start_pass(struct stream *stream, const struct buffer *metrics)
{
	enum gpuc_status why =
		stream->sampler.started ? GPUC_STATUS_NOT_SCHEDULED : stream->why_stopped;

	stop(stream, why);

	int r = sampler_start(&stream->sampler, &stream->chip, metrics, stream->rate->interval_ns,
			      hardware_size(stream));

	if (r < 0)
		return r;
	was_suspended(&stream->suspend_state);
	stream->sampled_ns = now_ns();
	report(stream, stream->sampled_ns, NULL, why);
	return 0;
}

static int take_turn(struct stream *stream)
{
	int r = pack(stream);

	if (r < 0)
		return r;

	const struct buffer *metrics = passes_pick(&stream->passes, stream->turn);

	if (!metrics)
		return -EOPNOTSUPP;
	r = is_sampling(stream, metrics) ? 0 : start_pass(stream, metrics);
	if (r == 0)
		find_columns(stream);
	return r;
}

static void keep_sampling(struct stream *stream)
{
	bool is_running = stream->sampler.started;
	bool turn_is_over = now_ns() >= stream->turn_end_ns;

	if (is_running ? !turn_is_over && stream->is_packed : now_ns() < stream->retry_ns)
		return;
	if (!is_running && pci_gpu_is_asleep(&stream->gpu))
		return stop(stream, GPUC_STATUS_ASLEEP);
	stream->turn += turn_is_over;

	int r = take_turn(stream);

	if (turn_is_over)
		stream->turn_end_ns = now_ns() + DWELL_NS;
	stream->retry_ns = now_ns() + RETRY_NS;
	if (r < 0)
		stop(stream, status_from_error(r));
}

/* Just after a multiple of the period, when the sample that lies across it has ended. */
static uint64_t next_decode(const struct stream *stream)
{
	uint64_t delay = stream->rate->interval_ns + NS_PER_MS;

	return tick_after(now_ns() - delay, stream->rate->decode_period_ns) + delay;
}

static uint64_t step(void *data, struct lane *lane)
{
	struct stream *stream = data;
	bool is_new_plan = stream->is_new_plan;

	stream->is_new_plan = false;
	if (!buffer_size(&stream->planned))
		return NEVER;
	if (!is_new_plan)
		drain(stream);
	if (stream->slice)
		keep_sampling(stream);

	/* A first reading tells clients that sampling has begun, so it awaits the lease. */
	if (!stream->sampler.started && (stream->slice || !is_new_plan))
		report(stream, now_ns(), NULL, stream->why_stopped);
	lane_flush(lane);
	return next_decode(stream);
}

static void want(struct stream *stream, const struct plan *plan, const struct plan_entry *entry)
{
	if (entry == plan->entries || entry[-1].counter != entry->counter) {
		*array_add(struct planned, &stream->planned) =
			(struct planned){ lane_channel(stream->lane, entry->counter), -1 };
		*array_add(struct wanted, &stream->wanted) = (struct wanted){ 0 };
	}

	size_t last = array_count(struct wanted, &stream->wanted) - 1;

	array_items(struct wanted, &stream->wanted)[last].weight +=
		entry->pass < plan->pass_count ? plan->weights[entry->pass] : 1;
}

static const struct rate *rate_for(uint64_t period_ns)
{
	const struct rate *rate = rates;

	while (rate + 1 < rates + ARRAY_LENGTH(rates) && period_ns >= rate[1].from_period_ns)
		rate++;
	return rate;
}

static void follow_plan(void *data, struct lane *lane, const struct plan *plan)
{
	struct stream *stream = data;

	drain(stream);
	array_clear(&stream->planned);
	array_clear(&stream->wanted);
	for (uint32_t i = 0; i < plan->entry_count; i++)
		want(stream, plan, &plan->entries[i]);
	stream->is_new_plan = true;
	stream->is_packed = false;
	stream->retry_ns = 0;
	if (plan->entry_count > 0) {
		stream->rate = rate_for(plan->entries[0].period_ns);
	} else {
		stop(stream, GPUC_STATUS_NOT_SCHEDULED);
		stream->reported_ns = stream->overflowed_size = 0;
	}
}

static void follow_lease(void *data, struct lane *lane, uint64_t slice)
{
	struct stream *stream = data;

	if (!slice) {
		drain(stream);
		stop(stream, GPUC_STATUS_NOT_SCHEDULED);
		lane_send(lane, (struct message){ MESSAGE_RELEASE, .slice = stream->slice });
	}
	stream->slice = slice;
	stream->retry_ns = 0;
}

static int resolve(void *data, const char *name, struct counter_info *ret, const void **ret_data)
{
	struct stream *stream = data;
	int r = find_chip(stream);

	if (r < 0) {
		ret->description = "CUPTI cannot use this GPU";
		return r;
	}
	if (!stream->spare)
		stream->spare = must(malloc(sizeof(*stream->spare)));
	r = metric_resolve(stream->chip.name, name, stream->resolved_count, stream->spare, ret);
	if (r < 0)
		return r;
	*ret_data = &stream->spare->metric;
	stream->resolved_count++;
	stream->spare = NULL;
	return 0;
}

struct lane *stream_add_lane(struct feed *feed, const struct pci_gpu *gpu, const struct chip *chip)
{
	static const struct lane_ops ops = {
		.plan = follow_plan, .step = step, .lease = follow_lease, .resolve = resolve
	};
	struct stream *stream = must(malloc(sizeof(*stream)));

	*stream = (struct stream){
		.gpu = *gpu,
		.chip = *chip,
		.why_stopped = GPUC_STATUS_NOT_SCHEDULED,
	};
	stream->lane = feed_add_lane(feed, &ops, stream);
	return stream->lane;
}
