/* SPDX-License-Identifier: MIT */
#include "cli/recordings/stutters.h"

#include <math.h>

#include "cli/base/memory.h"
#include "protocol/util.h"

/* One missed refresh doubles a frame's time, so the limit must lie well below 2. */
#define STUTTER_RATIO 1.5
#define STUTTER_EXCESS_MS 2.0
#define BLAME_SHARE (1.0 / 3)
#define NOISE_SHARE 0.15
#define ONE_REFRESH_RATIO 2.2

void stutters_release(struct stutters *stutters)
{
	free(stutters->worst);
}

const char *cause_name(enum cause cause)
{
	return cause == CAUSE_GPU ? "gpu" : cause == CAUSE_CPU ? "cpu" : "unknown";
}

static double window_median(const struct window *window)
{
	return window->count < WINDOW_LEAST ? NAN
					    : window->sorted[MIN(window->count, WINDOW_SIZE) / 2];
}

static void window_add(struct window *window, double number)
{
	size_t size = MIN(window->count, WINDOW_SIZE), hole = 0;
	float *slot = &window->arrived[window->count % WINDOW_SIZE], *sorted = window->sorted;
	float ms = (float)number;

	if (isnan(ms))
		return;
	while (hole < size && (size < WINDOW_SIZE || sorted[hole] != *slot))
		hole++;
	for (; hole > 0 && sorted[hole - 1] > ms; hole--)
		sorted[hole] = sorted[hole - 1];
	for (; hole + 1 < size && sorted[hole + 1] < ms; hole++)
		sorted[hole] = sorted[hole + 1];
	*slot = sorted[hole] = ms;
	window->count++;
}

/* The CPU runs ahead of the GPU, so a slow frame on the GPU holds up one of the next few. */
static void blame(struct stutters *stutters, struct stutter *stutter)
{
	struct recent_frame *worst = NULL;

	for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++)
		if (stutters->recent[i].excess_ms > (worst ? worst->excess_ms : -INFINITY))
			worst = &stutters->recent[i];
	if (!worst)
		return;

	/* Under vsync, a little more GPU time misses the refresh and costs a whole one more. */
	bool explains = worst->excess_ms >= (stutter->ms - stutter->usual_ms) * BLAME_SHARE;
	bool missed_refresh = worst->gpu_ms > stutter->usual_ms &&
			      stutter->ms < ONE_REFRESH_RATIO * stutter->usual_ms &&
			      worst->excess_ms > worst->gpu_ms * NOISE_SHARE;

	stutter->cause = explains || missed_refresh ? CAUSE_GPU : CAUSE_CPU;
	if (stutter->cause != CAUSE_GPU)
		return;
	if (worst->suspect.excess_ms >= worst->excess_ms * BLAME_SHARE)
		stutter->suspect = worst->suspect;
	worst->excess_ms -= stutter->ms - stutter->usual_ms;
}

static void keep(struct stutters *stutters, const struct stutter *stutter)
{
	size_t place = stutters->kept;

	stutters->count++;
	stutters->by_cause[stutter->cause]++;
	if (stutter->suspect.pass)
		stutter->suspect.pass->stutters++;
	if (!stutters->worst)
		stutters->worst = must(calloc(STUTTERS_KEPT + 1, sizeof(*stutter)));
	for (; place > 0 && stutters->worst[place - 1].ms < stutter->ms; place--)
		stutters->worst[place] = stutters->worst[place - 1];
	stutters->worst[place] = *stutter;
	stutters->kept = MIN(stutters->kept + 1, STUTTERS_KEPT);
}

static bool near_a_capture(const struct stutters *stutters)
{
	for (size_t i = 0; i < FRAMES_IN_FLIGHT; i++)
		if (stutters->recent[i].exclusive)
			return true;
	return false;
}

bool stutters_add_frame(struct stutters *stutters, uint64_t position, const struct frame *frame,
			struct suspect suspect)
{
	struct window *window = &stutters->intervals;
	struct stutter stutter = { position, frame->index, frame->interval_ms,
				   window_median(window), .cause = CAUSE_UNKNOWN };

	stutters->recent[position % FRAMES_IN_FLIGHT] = (struct recent_frame){
		frame->time_ms,
		frame->time_ms - window_median(&stutters->gpu_times),
		suspect,
		frame->flags & GPUC_FRAME_EXCLUSIVE,
	};
	if (frame->flags & GPUC_FRAME_EXCLUSIVE)
		return false;
	window_add(window, frame->interval_ms);
	window_add(&stutters->gpu_times, frame->time_ms);
	if (!(stutter.ms > stutter.usual_ms * STUTTER_RATIO) ||
	    stutter.ms < stutter.usual_ms + STUTTER_EXCESS_MS || near_a_capture(stutters))
		return false;
	blame(stutters, &stutter);
	keep(stutters, &stutter);
	return true;
}
