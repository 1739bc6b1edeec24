/* SPDX-License-Identifier: MIT */
#include "daemon/series.h"

#define CAPACITY_MAX 65536 /* holds the whole history at 100 us */
#define JITTER 1.1         /* of a source that has its own clock */
#define SHARED_MAX 0.1     /* of a frame's time may lie in shared readings before it is estimated */

static struct timed_value *at(const struct series *series, uint32_t index)
{
	return &series->ring[(series->first + index) & (series->capacity - 1)];
}

void series_release(struct series *series)
{
	free(series->ring);
	*series = (struct series){ 0 };
}

static bool grow(struct series *series)
{
	uint32_t capacity = MAX(2 * series->capacity, 16);
	struct timed_value *ring =
		capacity <= CAPACITY_MAX ? calloc(capacity, sizeof(*ring)) : NULL;

	if (!ring)
		return false;
	for (uint32_t i = 0; i < series->count; i++)
		ring[i] = *at(series, i);
	free(series->ring);
	series->ring = ring;
	series->capacity = capacity;
	series->first = 0;
	return true;
}

/* Old readings stay until their place is needed, so that a push touches no other. */
static bool make_room(struct series *series, uint64_t now)
{
	if (series->count == 0)
		return grow(series);
	if (at(series, 0)->time.end_ns + SERIES_HISTORY_NS < now || !grow(series)) {
		series->first++;
		series->count--;
	}
	return true;
}

void series_push(struct series *series, struct interval time, const struct value *value)
{
	if (time.end_ns < series->through_ns)
		return;
	time.begin_ns = MAX(time.begin_ns, series->through_ns);
	if (series->count == series->capacity && !make_room(series, time.end_ns))
		return;

	*at(series, series->count++) = (struct timed_value){ time, *value };
	series->through_ns = time.end_ns;
	if (!series->started_ns)
		series->started_ns = time.end_ns;
}

/* Searches back from the end, where the answer nearly always is. */
static uint32_t first_ending_after(const struct series *series, uint64_t time_ns)
{
	uint32_t high = series->count, step = 1;

	for (; step <= high && at(series, high - step)->time.end_ns > time_ns; step *= 2)
		high -= step;
	while ((step /= 2) > 0)
		if (step <= high && at(series, high - step)->time.end_ns > time_ns)
			high -= step;
	return high;
}

static uint64_t length(struct interval interval)
{
	return interval.end_ns - interval.begin_ns;
}

static uint64_t overlap(struct interval a, struct interval b)
{
	uint64_t begin = MAX(a.begin_ns, b.begin_ns), end = MIN(a.end_ns, b.end_ns);

	return end > begin ? end - begin : 0;
}

uint64_t intervals_length(const struct interval *intervals, uint32_t count)
{
	uint64_t total = 0;

	for (uint32_t i = 0; i < count; i++)
		total += length(intervals[i]);
	return total;
}

static void fold_latest(const struct series *series, struct interval span, struct tally *tally)
{
	uint32_t after = first_ending_after(series, span.end_ns);

	if (after > 0 && at(series, after - 1)->time.end_ns > span.begin_ns) {
		tally_add(tally, GPUC_COMBINE_LAST, &at(series, after - 1)->value, 1, 1);
		tally->flags |= GPUC_VALUE_POINT;
	}
}

void series_fold(const struct series *series, enum gpuc_combine combine, struct interval span,
		 uint64_t resolution_ns, struct tally *tally)
{
	if (combine == GPUC_COMBINE_LAST)
		return fold_latest(series, span, tally);

	for (uint32_t i = first_ending_after(series, span.begin_ns); i < series->count; i++) {
		const struct timed_value *reading = at(series, i);
		double inside = (double)overlap(reading->time, span);
		double whole = (double)length(reading->time);

		if (reading->time.begin_ns >= span.end_ns)
			break;
		if (inside == 0)
			continue;
		tally_add(tally, combine, &reading->value, inside, inside / whole);
		if (value_has_number(&reading->value) && whole > (double)resolution_ns * JITTER)
			tally->estimated = true;
	}
}

/* `next` is the first of the frame's intervals that a later reading can touch. */
static uint64_t overlap_with_frame(struct interval time, const struct frame_times *frame,
				   uint32_t *next)
{
	uint64_t total = 0;

	for (; *next < frame->interval_count; ++*next) {
		total += overlap(time, frame->intervals[*next]);
		if (frame->intervals[*next].end_ns > time.end_ns)
			break;
	}
	return total;
}

struct value series_attribute(const struct series *series, enum gpuc_combine combine,
			      enum gpuc_unit unit, const struct frame_times *frame)
{
	if (frame->interval_count == 0)
		return value_missing(GPUC_STATUS_NOT_SCHEDULED, unit);

	struct interval before = { 0, frame->previous_end_ns };
	struct interval after = { frame->next_begin_ns, UINT64_MAX };
	double whole = (double)intervals_length(frame->intervals, frame->interval_count),
	       shared = 0;
	uint32_t i = first_ending_after(series, frame->intervals[0].begin_ns), next = 0;
	struct tally tally = { 0 };

	for (; i < series->count && next < frame->interval_count; i++) {
		const struct timed_value *reading = at(series, i);
		double ours = (double)overlap_with_frame(reading->time, frame, &next);
		double theirs =
			(double)(overlap(reading->time, before) + overlap(reading->time, after));

		if (ours > 0)
			tally_add(&tally, combine, &reading->value, ours, ours / (ours + theirs));
		if (theirs > 0)
			shared += ours;
	}
	if (next < frame->interval_count)
		tally.reason = GPUC_STATUS_FAILED;
	tally.estimated |= shared > whole * SHARED_MAX;
	return tally_result(&tally, combine, unit, whole);
}
