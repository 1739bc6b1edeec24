/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/access.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/readings.h"
#include "daemon/session.h"
#include "daemon/tap.h"

const struct reading *readings_vet(struct feed *feed, const struct reading *readings,
				   uint32_t count, uint64_t slice, uint64_t begin_ns)
{
	struct buffer *scratch = &feed->core->scratch;
	bool vouched = slice && lease_vouches(feed, slice, begin_ns);

	buffer_consume(scratch, buffer_size(scratch));

	struct reading *vetted =
		count <= FEED_COUNTERS_MAX ? buffer_extend(scratch, count * sizeof(*vetted)) : NULL;

	for (uint32_t i = 0; vetted && i < count; i++) {
		const struct counter *counter = feed_counter_at(feed, readings[i].counter);
		struct value *value = &vetted[i].value;

		if (!counter)
			return NULL;
		vetted[i] = readings[i];
		value->unit = counter->info->unit;
		if (!counter_needs_lease(counter))
			continue;

		bool withheld =
			value->status == GPUC_STATUS_NOT_SCHEDULED && feed->device->lease.withheld;

		if (withheld || (value_has_number(value) && !vouched))
			*value = value_missing(GPUC_STATUS_BUSY, value->unit);
	}
	return vetted;
}

static void store(struct counter *counter, struct interval time, struct value value)
{
	struct feed *feed = counter->feed;
	uint64_t public = access_public_period(feed->core);

	if (value_has_number(&value) && lease_pinned_clocks(&feed->device->lease, time))
		value.flags |= GPUC_VALUE_CLOCKS_PINNED;
	series_push(&counter->series, time, &value);

	/* However often sessions come and go, a public period yields one reading. */
	if (time.end_ns / public > counter->public_reading.time.end_ns / public)
		counter->public_reading = (struct timed_value){ time, value };
	if (counter->info->block && value.status != GPUC_STATUS_NOT_SCHEDULED &&
	    time.end_ns >= feed->planned_ns)
		feed->bank_answered = true;
}

int readings_receive(struct feed *feed, const struct readings *readings)
{
	const struct reading *vetted =
		readings_vet(feed, readings->readings, readings->reading_count, readings->slice,
			     readings->time.begin_ns);

	if (!vetted)
		return -EPROTO;
	for (uint32_t i = 0; i < readings->reading_count; i++) {
		struct counter *counter = feed_counter_at(feed, vetted[i].counter);

		if (counter->planned_ns)
			store(counter, readings->time, vetted[i].value);
	}
	feed->has_news = true;
	return 0;
}

void readings_announce(struct feed *feed)
{
	struct core *core = feed->core;

	feed->has_news = false;
	if (!list_is_empty(&core->opening))
		core_changed(core);

	/* By session, not by tap: advancing one may free its taps. */
	list_for_each(struct session, session, &core->sessions, link)
		if (!*session->device || streq(session->device, feed->device->id))
			session_advance(session);
}
