/* SPDX-License-Identifier: MIT */
/* Turns what a source has read into a value. */
#include <errno.h>

#include "daemon/probes/probe.h"

/* Well above the error in comparing two clocks, and below any real suspend. */
#define SHORTEST_SUSPEND_NS (10 * NS_PER_MS)

void channel_set(struct channel *channel, double number)
{
	if (!isfinite(number))
		return channel_set_missing(channel, GPUC_STATUS_FAILED);
	channel->value = value_measured(number, channel->value.unit);
	if (channel->combine == GPUC_COMBINE_LAST)
		channel->value.flags = GPUC_VALUE_POINT;
}

void channel_set_missing(struct channel *channel, enum gpuc_status why)
{
	channel->value = value_missing(why, channel->value.unit);
}

enum gpuc_status status_from_error(int error)
{
	switch (error) {
	case -EBUSY:
		return GPUC_STATUS_BUSY;
	case -EOPNOTSUPP:
		return GPUC_STATUS_UNSUPPORTED;
	case -EHOSTDOWN:
		return GPUC_STATUS_ASLEEP;
	default:
		return GPUC_STATUS_FAILED;
	}
}

double channel_seconds(const struct channel *channel)
{
	return (double)(channel->total.read_ns - channel->previous_total.read_ns) / NS_PER_S;
}

void channel_set_total(struct channel *channel, uint64_t count, double scale)
{
	struct total before = channel->previous_total;

	channel->total = (struct total){ count, now_ns() };
	if (!before.read_ns)
		return channel_set_missing(channel, GPUC_STATUS_NOT_SCHEDULED);
	if (count < before.count)
		return channel_set_missing(channel, GPUC_STATUS_FAILED);

	double gain = (double)(count - before.count) * scale;

	channel_set(channel,
		    channel->combine == GPUC_COMBINE_SUM ? gain : gain / channel_seconds(channel));
}

/* CLOCK_BOOTTIME counts through suspend, and CLOCK_MONOTONIC does not. */
bool was_suspended(uint64_t *state)
{
	uint64_t before = now_ns(), boot = clock_ns(CLOCK_BOOTTIME), after = now_ns();
	uint64_t most = boot - before; /* a delay between the reads can only widen these bounds */
	bool suspended = *state && (int64_t)(boot - after - *state) > (int64_t)SHORTEST_SUSPEND_NS;

	if (!*state || suspended || (int64_t)(most - *state) < 0)
		*state = most | 1;
	return suspended;
}
