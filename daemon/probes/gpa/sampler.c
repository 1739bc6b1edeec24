/* SPDX-License-Identifier: MIT */
/*
 * Time is cut into turns, and each turn is one sample of one pass. A single command buffer ends a
 * turn and begins the next, so other work can hardly fall between them, and no ring is held up.
 */
#include <err.h>
#include <errno.h>

#include "counters/amd/trace.h"
#include "daemon/probes/gpa/queue.h"
#include "daemon/probes/gpa/sampler.h"
#include "daemon/probes/gpa/schedule.h"

#define RETRY_NS NS_PER_S

/* A free lease follows its plan at once. Waiting for it makes the first period a measured one. */
#define LEASE_WAIT_NS (20 * NS_PER_MS)

/* Streamed values have 16 bits, so an event that clamps them needs more rows. */
#define ROW_CYCLES_MAX 16384
#define ROW_CYCLES_MIN 512
#define CYCLES_PER_NS_MAX 3.5
#define RING_SIZE_MAX (64U << 20)

/* A turn ends behind whatever the GPU is running, so its ring has room for a slow frame more. */
#define RING_SLACK_NS (40 * NS_PER_MS)

/* A stream that spans this much of its turn is taken to span all of it. */
#define WHOLE_STREAM 0.98

struct turn {
	const struct gpa_pass *pass; /* NULL if none is running */
	struct amd_session session;
	uint64_t begin_ns;
	uint32_t ring_rows; /* fewer than this have certainly not overwritten the first */
};

struct sampler {
	const struct vulkan_gpu *gpu;
	struct lane *lane;
	struct offer offer;
	struct amd_bank bank;
	char refusal[TEXT_SIZE];

	struct gpa_schedule schedule;
	uint64_t slice;
	uint64_t due_ns, retry_ns;
	uint64_t reported_ns; /* where the next readings begin; 0 before a plan's first */
	enum gpuc_status trouble;

	struct gpa_queue queue;
	bool pinned;
	struct turn turns[2];
	uint64_t turn_count, suspend_state;
	uint32_t row_cycles;
	struct buffer results, counts;
};

static struct turn *current_turn(struct sampler *sampler)
{
	return &sampler->turns[sampler->turn_count % 2];
}

static void report(struct sampler *sampler, uint64_t end_ns)
{
	const struct buffer *readings = &sampler->schedule.readings;

	end_ns = MAX(end_ns, sampler->reported_ns);
	lane_send(sampler->lane,
		  (struct message){ MESSAGE_READINGS,
				    .readings = { { sampler->reported_ns, end_ns },
						  sampler->slice,
						  buffer_data(readings),
						  array_count(struct reading, readings) } });
	sampler->reported_ns = end_ns;
}

static void report_missing(struct sampler *sampler, uint64_t end_ns, enum gpuc_status why)
{
	gpa_schedule_set_missing(&sampler->schedule, why);
	if (!sampler->reported_ns)
		sampler->reported_ns = end_ns;
	else if (end_ns <= sampler->reported_ns)
		return;
	report(sampler, end_ns);
}

static void report_counts(struct sampler *sampler, const struct turn *turn,
			  const struct buffer *counts, uint64_t end_ns)
{
	gpa_schedule_set_counts(&sampler->schedule, turn->pass, buffer_data(counts),
				sampler->queue.time_ns - turn->begin_ns,
				sampler->pinned ? GPUC_VALUE_CLOCKS_PINNED : 0);
	report(sampler, end_ns);
}

static void report_rows(struct sampler *sampler, const struct turn *turn,
			const struct amd_trace *trace, uint32_t first, uint32_t end,
			uint64_t end_ns, bool *clamped)
{
	array_clear(&sampler->counts);
	*clamped |= !amd_trace_count(
		trace, first, end,
		must(buffer_extend(&sampler->counts, trace->entry_count * sizeof(uint64_t))));
	report_counts(sampler, turn, &sampler->counts, end_ns);
}

/* Spreads the rows over the time up to `end_ns`, with a reading for each period that ends in it. */
static void report_stream(struct sampler *sampler, const struct turn *turn,
			  const struct amd_trace *trace, uint64_t end_ns)
{
	uint64_t first_ticks = amd_trace_ticks(trace, 0);
	double ticks = amd_trace_ticks(trace, trace->row_count - 1) - first_ticks;
	double lead_in = ticks / (trace->row_count - 1);
	double span_ns = (lead_in + ticks) * sampler->queue.tick_ns;
	uint64_t turn_ns = sampler->queue.time_ns - turn->begin_ns;

	/* A full ring has lost its oldest rows, and none are written while the driver copies it. */
	if (span_ns < (trace->row_count >= turn->ring_rows ? 1 : WHOLE_STREAM) * turn_ns)
		report_missing(sampler, end_ns - (uint64_t)span_ns, GPUC_STATUS_NOT_SCHEDULED);

	uint64_t begin_ns = sampler->reported_ns, period_ns = sampler->schedule.period_ns;
	double ns_per_tick = (end_ns - begin_ns) / (lead_in + ticks);
	uint64_t tick_ns = tick_after(begin_ns, period_ns);
	uint32_t first = 0;
	bool clamped = false;

	/* A reading ends with the row nearest to a tick, at that row's time: rates stay exact. */
	for (uint32_t row = 0; row + 1 < trace->row_count; row++) {
		double row_end = lead_in + (double)(amd_trace_ticks(trace, row) - first_ticks);
		uint64_t row_end_ns = begin_ns + (uint64_t)(row_end * ns_per_tick);
		uint64_t reach_ns = row_end_ns + (uint64_t)(lead_in / 2 * ns_per_tick);

		if (reach_ns < tick_ns)
			continue;
		report_rows(sampler, turn, trace, first, row + 1, row_end_ns, &clamped);
		first = row + 1;
		tick_ns = tick_after(reach_ns, period_ns);
	}
	report_rows(sampler, turn, trace, first, trace->row_count, end_ns, &clamped);
	if (clamped)
		sampler->row_cycles = MAX(sampler->row_cycles / 2, ROW_CYCLES_MIN);
}

static int read_turn(struct sampler *sampler, const struct turn *turn, uint64_t end_ns)
{
	const struct amd_driver *driver = &sampler->queue.driver;
	const struct amd_pass *events = &turn->pass->events;
	struct amd_trace trace;
	int r;

	if (was_suspended(&sampler->suspend_state))
		return -EIO;
	if (!events->streams) {
		r = amd_session_read_counts(driver, &turn->session, events, &sampler->results);
		if (r >= 0)
			report_counts(sampler, turn, &sampler->results, end_ns);
		return r;
	}
	r = amd_session_read_trace(driver, &turn->session, &sampler->results);
	if (r >= 0)
		r = amd_trace_open(&trace, buffer_data(&sampler->results),
				   buffer_size(&sampler->results), events->entries,
				   events->entry_count);
	if (r >= 0)
		report_stream(sampler, turn, &trace, end_ns);
	return r;
}

static int begin_turn(struct sampler *sampler, struct turn *turn, uint64_t length_ns)
{
	const struct gpa_pass *pass = gpa_schedule_pass(&sampler->schedule, sampler->turn_count);
	/* At worst the driver fills every second line of a row, and pads each engine's part. */
	uint64_t row_size = 5 * pass->events.entry_count + 32 * pass->events.run_count + 512;
	uint64_t rows = (length_ns + RING_SLACK_NS) * CYCLES_PER_NS_MAX / sampler->row_cycles;
	struct amd_sampling sampling = { .pass = &pass->events };

	turn->ring_rows = MIN(rows, RING_SIZE_MAX / row_size);
	if (pass->events.streams) {
		sampling.interval = sampler->row_cycles;
		sampling.ring_size = (turn->ring_rows + 1) * row_size / 32 * 32;
	}

	int r = amd_session_begin(&sampler->queue.driver, &turn->session, sampler->queue.commands,
				  &sampling);

	turn->pass = r < 0 ? NULL : pass;
	return r;
}

/* The GPU gets to a cut a moment after it is due. Small delays are not worth splitting a period. */
static uint64_t cut_time(const struct sampler *sampler, const struct turn *turn)
{
	uint64_t time_ns = sampler->queue.time_ns, late_ns = time_ns - sampler->due_ns;

	return late_ns < (time_ns - turn->begin_ns) / 32 ? sampler->due_ns : time_ns;
}

/* Ends and reports the turn that is running, if any, and begins another if `goes_on`. */
static int cut(struct sampler *sampler, bool goes_on)
{
	struct gpa_queue *queue = &sampler->queue;
	struct turn *last = current_turn(sampler);
	uint64_t now = now_ns(), due_ns = gpa_schedule_turn_end(&sampler->schedule, now);
	int begun = 0;

	if (gpa_queue_begin(queue) < 0)
		return -EIO;
	if (last->pass)
		amd_session_end(&queue->driver, &last->session, queue->commands);
	sampler->turn_count++;
	if (goes_on)
		begun = begin_turn(sampler, current_turn(sampler), due_ns - now);
	if (gpa_queue_run(queue) < 0)
		return -EIO;
	current_turn(sampler)->begin_ns = queue->time_ns;

	if (!last->pass)
		report_missing(sampler, queue->time_ns, sampler->trouble);
	else if (read_turn(sampler, last, cut_time(sampler, last)) < 0)
		report_missing(sampler, cut_time(sampler, last), GPUC_STATUS_FAILED);
	last->pass = NULL;
	amd_session_reset(&queue->driver, &last->session);
	sampler->due_ns = due_ns;
	sampler->trouble = begun >= 0          ? GPUC_STATUS_NOT_SCHEDULED
			   : begun == -ENOTSUP ? GPUC_STATUS_UNSUPPORTED
					       : GPUC_STATUS_FAILED;
	return 0;
}

static int take_hardware(struct sampler *sampler)
{
	const struct amd_chip *chip = &sampler->bank.chip;
	int r = 0;

	if (!sampler->queue.driver.device)
		r = gpa_queue_open(&sampler->queue, &sampler->gpu->access, chip);
	if (r >= 0 && sampler->schedule.streams)
		r = gpa_queue_reserve_vmid(&sampler->queue, &sampler->gpu->access);
	if (r >= 0 && !sampler->pinned) {
		r = amd_pin_clocks(&sampler->queue.driver, chip);
		sampler->pinned = r > 0;
	}
	was_suspended(&sampler->suspend_state);
	return r;
}

static void let_go(struct sampler *sampler)
{
	if (sampler->pinned)
		amd_unpin_clocks(&sampler->queue.driver);
	sampler->pinned = false;
	gpa_queue_free_vmid(&sampler->queue);
}

static void close_device(struct sampler *sampler)
{
	let_go(sampler);
	for (size_t i = 0; i < ARRAY_LENGTH(sampler->turns); i++) {
		amd_session_destroy(&sampler->queue.driver, &sampler->turns[i].session);
		sampler->turns[i].pass = NULL;
	}
	gpa_queue_close(&sampler->queue);
}

static void back_off(struct sampler *sampler, int error)
{
	enum gpuc_status why = error == -EBUSY ? GPUC_STATUS_BUSY : GPUC_STATUS_FAILED;

	if (why != sampler->trouble)
		warnx("%s: %s", sampler->gpu->identity.id,
		      error == -EBUSY ? "another profiler holds the clock mode or the trace VMID"
				      : "the Vulkan device failed or was lost");
	close_device(sampler);
	sampler->trouble = why;
	sampler->retry_ns = now_ns() + RETRY_NS;
}

static void finish_turn(struct sampler *sampler)
{
	int r = current_turn(sampler)->pass ? cut(sampler, false) : 0;

	if (r < 0)
		back_off(sampler, r);
}

static uint64_t step(void *data, struct lane *lane)
{
	struct sampler *sampler = data;
	uint64_t now = now_ns();

	if (!sampler->schedule.period_ns)
		return NEVER;
	if (now < sampler->due_ns)
		return sampler->due_ns;
	if (sampler->slice && now >= sampler->retry_ns) {
		int r = current_turn(sampler)->pass ? 0 : take_hardware(sampler);

		if (r >= 0)
			r = cut(sampler, true);
		if (r >= 0)
			return sampler->due_ns;
		back_off(sampler, r);
	}

	/* Without the bank there is one thing to say, once a period. */
	uint64_t period_ns = sampler->schedule.period_ns;

	report_missing(sampler, sampler->reported_ns ? now - now % period_ns : now,
		       sampler->trouble);
	sampler->due_ns = sampler->schedule.turns_per_period
				  ? tick_after(now, period_ns)
				  : gpa_schedule_turn_end(&sampler->schedule, now);
	if (sampler->slice)
		sampler->due_ns = MIN(sampler->due_ns, sampler->retry_ns);
	return sampler->due_ns;
}

static void follow_plan(void *data, struct lane *lane, const struct plan *plan)
{
	struct sampler *sampler = data;

	sampler->lane = lane;
	finish_turn(sampler);
	if (sampler->reported_ns)
		report_missing(sampler, now_ns(), sampler->trouble);
	gpa_schedule_make(&sampler->schedule, &sampler->bank, plan);
	sampler->reported_ns = 0;
	sampler->row_cycles = ROW_CYCLES_MAX;
	sampler->due_ns = sampler->slice ? 0 : now_ns() + LEASE_WAIT_NS;
	if (!sampler->schedule.period_ns)
		close_device(sampler);
}

static void follow_lease(void *data, struct lane *lane, uint64_t slice)
{
	struct sampler *sampler = data;

	finish_turn(sampler);
	if (!slice && sampler->slice) {
		let_go(sampler);
		lane_send(lane, (struct message){ MESSAGE_RELEASE, .slice = sampler->slice });
		sampler->trouble = GPUC_STATUS_NOT_SCHEDULED;
	}
	sampler->slice = slice;
	sampler->due_ns = sampler->retry_ns = 0;
}

static int resolve(void *data, const char *name, struct counter_info *ret, const void **ret_data)
{
	struct sampler *sampler = data;
	int position = amd_bank_resolve(&sampler->bank, name, sampler->refusal);

	if (position < 0)
		ret->description = sampler->refusal;
	else
		*ret = sampler->offer.counters[position];
	return position;
}

static void destroy(void *data)
{
	struct sampler *sampler = data;

	amd_bank_release(&sampler->bank);
	offer_release(&sampler->offer);
	buffer_release(&sampler->results);
	buffer_release(&sampler->counts);
	free(sampler);
}

void gpa_sampler_add(struct feed *feed, const struct vulkan_gpu *gpu, const struct amd_chip *chip)
{
	static const struct lane_ops ops = { .plan = follow_plan,
					     .step = step,
					     .lease = follow_lease,
					     .resolve = resolve,
					     .destroy = destroy };
	struct sampler *sampler = must(calloc(1, sizeof(*sampler)));
	struct lane *lane = feed_add_lane(feed, &ops, sampler);
	const struct offer *offer = &sampler->offer;

	sampler->gpu = gpu;
	sampler->trouble = GPUC_STATUS_NOT_SCHEDULED;
	if (amd_bank_open(&sampler->bank, chip, GPUC_SCOPE_DEVICE, &sampler->offer) < 0)
		must(NULL);
	for (uint32_t i = 0; i < offer->block_count; i++)
		feed_add_block(feed, &offer->blocks[i]);
	for (uint32_t i = 0; i < offer->counter_count; i++)
		feed_add_counter(feed, *offer->counters[i].formula ? NULL : lane,
				 &offer->counters[i], NULL);
}
