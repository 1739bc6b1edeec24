/* SPDX-License-Identifier: MIT */
/* Reads a lane's counters at the multiples of their periods. */
#include "daemon/probes/harness.h"

#define RETRY_NS (100 * NS_PER_MS)

static bool is_point(const struct channel *channel)
{
	return channel->combine == GPUC_COMBINE_LAST;
}

static uint64_t next_tick(const struct channel *channel, uint64_t after_ns)
{
	uint64_t tick = NEVER;

	for (uint32_t i = 0; i < channel->entry_count; i++)
		tick = MIN(tick, tick_after(after_ns, channel->entries[i].period_ns));
	return tick;
}

static uint64_t latest_tick(const struct channel *channel, uint64_t now)
{
	uint64_t tick = 0;

	for (uint32_t i = 0; i < channel->entry_count; i++)
		tick = MAX(tick, now - now % channel->entries[i].period_ns);
	return tick;
}

/*
 * A sum or mean over less than its shortest period would be wrong, so a tick that comes too soon
 * after a baseline or another period's tick is put off: to a later tick if one is near, else for no
 * longer than it must be.
 */
static uint64_t next_due(const struct channel *channel)
{
	uint64_t tick = next_tick(channel, channel->time.end_ns);
	uint64_t earliest = channel->time.end_ns + channel->shortest_period_ns;

	if (is_point(channel) || tick >= earliest)
		return tick;
	tick = next_tick(channel, earliest - 1);
	return tick - earliest < channel->shortest_period_ns ? tick : earliest;
}

static void stop(struct grid *grid)
{
	if (grid->started && grid->ops->stop)
		grid->ops->stop(grid->data);
	grid->started = false;
}

/* A channel that is due at 0 is read at once, and its reading has no length. */
void grid_plan(struct grid *grid, struct lane *lane, const struct plan *plan)
{
	array_swap(&grid->planned, &grid->due);
	array_clear(&grid->planned);
	array_for_each(struct channel *, channel, &grid->due)
		(*channel)->entry_count = 0;

	for (uint32_t i = 0; i < plan->entry_count; i++) {
		struct channel *channel = lane_channel(lane, plan->entries[i].counter);

		if (channel->entry_count++ > 0)
			continue;
		channel->entries = &plan->entries[i];
		*array_add(struct channel *, &grid->planned) = channel;
	}

	array_for_each(struct channel *, channel, &grid->due) {
		struct channel *earlier = *channel;

		earlier->due_ns =
			earlier->entry_count && !is_point(earlier) ? next_due(earlier) : 0;
	}
	if (plan->entry_count == 0)
		stop(grid);
}

static int start(struct grid *grid, uint64_t now)
{
	if (grid->started)
		return 0;
	if (now < grid->retry_ns)
		return grid->error;
	array_for_each(struct channel *, channel, &grid->planned)
		(*channel)->total = (*channel)->previous_total = (struct total){ 0 };
	grid->error = grid->ops->start ? grid->ops->start(grid->data) : 0;
	grid->started = grid->error >= 0;
	grid->retry_ns = grid->started ? 0 : now + RETRY_NS;
	return grid->error;
}

static void read_due(struct grid *grid, uint64_t now)
{
	int r = start(grid, now);

	if (r >= 0)
		r = grid->ops->read(grid->data, buffer_data(&grid->due),
				    array_count(struct channel *, &grid->due));
	if (r >= 0)
		return;
	stop(grid);
	array_for_each(struct channel *, channel, &grid->due)
		channel_set_missing(*channel, status_from_error(r));
}

static void prepare(struct channel *channel, uint64_t now)
{
	bool at_once = channel->due_ns == 0;
	uint64_t end = at_once ? now : MAX(channel->due_ns, latest_tick(channel, now));

	channel->is_baseline = at_once && !is_point(channel);
	channel->time.begin_ns = at_once || is_point(channel) ? end : channel->time.end_ns;
	channel->time.end_ns = end;
	channel->due_ns = next_due(channel);
	channel->previous_total = at_once ? (struct total){ 0 } : channel->total;
	channel->total = (struct total){ 0 };
	channel_set_missing(channel, GPUC_STATUS_FAILED);
}

static void send_readings(struct grid *grid, struct lane *lane, struct interval time)
{
	struct readings readings = {
		.time = time,
		.readings = buffer_data(&grid->readings),
		.reading_count = array_count(struct reading, &grid->readings),
	};

	if (readings.reading_count)
		lane_send(lane, (struct message){ MESSAGE_READINGS, .readings = readings });
	array_clear(&grid->readings);
}

/* Neighbours with the same interval share a message. */
static void send_due(struct grid *grid, struct lane *lane)
{
	struct interval time = { 0 };

	array_for_each(struct channel *, due, &grid->due) {
		struct channel *channel = *due;

		if (channel->time.begin_ns != time.begin_ns || channel->time.end_ns != time.end_ns)
			send_readings(grid, lane, time);
		time = channel->time;
		if (channel->is_baseline)
			channel_set_missing(channel, GPUC_STATUS_NOT_SCHEDULED);
		*array_add(struct reading, &grid->readings) =
			(struct reading){ .counter = channel->counter, .value = channel->value };
	}
	send_readings(grid, lane, time);
}

static void read_until(struct grid *grid, struct lane *lane, uint64_t now)
{
	array_clear(&grid->due);
	array_for_each(struct channel *, channel, &grid->planned) {
		if ((*channel)->due_ns <= now) {
			prepare(*channel, now);
			*array_add(struct channel *, &grid->due) = *channel;
		}
	}
	if (buffer_size(&grid->due)) {
		read_due(grid, now);
		send_due(grid, lane);
	}
}

uint64_t grid_step(struct grid *grid, struct lane *lane, uint64_t now)
{
	uint64_t next = NEVER;

	if (was_suspended(&grid->suspend_state))
		stop(grid);

	if (grid->started && grid->ops->poll && now >= grid->poll_ns) {
		grid->ops->poll(grid->data);
		grid->poll_ns = tick_after(now, grid->ops->poll_ns);
	}
	read_until(grid, lane, now);

	if (grid->started && grid->ops->poll)
		next = grid->poll_ns;
	array_for_each(struct channel *, channel, &grid->planned)
		next = MIN(next, (*channel)->due_ns);
	return next;
}

void grid_release(struct grid *grid)
{
	buffer_release(&grid->planned);
	buffer_release(&grid->due);
	buffer_release(&grid->readings);
}
