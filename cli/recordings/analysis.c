/* SPDX-License-Identifier: MIT */
#include "cli/recordings/analysis.h"

#include <math.h>
#include <search.h>

#include "cli/base/memory.h"
#include "protocol/util.h"

#define COUNTER_TRACKS_MAX 2048
/* Thousands of short processes would otherwise take more memory than one that ran for days. */
#define DETAILED_RUNS_MAX 64
#define COARSE_POINTS 128
#define GPU_BOUND_SHARE 0.85

static struct run *get_run(struct analysis *analysis, const struct subject *subject)
{
	array_reach(analysis->runs, &analysis->run_capacity, subject->index);

	struct run **run = &analysis->runs[subject->index];

	if (!*run) {
		*run = must(calloc(1, sizeof(**run)));
		(*run)->subject = subject;
		(*run)->first_time = (*run)->last_time = NAN;
		(*run)->point_limit = analysis->detail_room ? TRACK_POINTS_MAX : COARSE_POINTS;
		analysis->detail_room -= analysis->detail_room > 0;
	}
	return *run;
}

static struct place next_place(const struct run *run)
{
	return (struct place){ run->length, run->point_limit };
}

static int compare_counters(const void *a, const void *b)
{
	size_t left = (*(const struct counter *const *)a)->index;
	size_t right = (*(const struct counter *const *)b)->index;

	return (left > right) - (left < right);
}

static struct counter_history *get_history(struct run *run, const struct counter *counter)
{
	struct counter_history **found = tfind(&counter, &run->counter_tree, compare_counters);

	if (found)
		return *found;

	struct counter_history *history = must(calloc(1, sizeof(*history)));

	history->counter = counter;
	must(tsearch(history, &run->counter_tree, compare_counters));
	array_reach(run->counters, &run->counter_capacity, run->counter_count);
	return run->counters[run->counter_count++] = history;
}

/* A line that leaves a counter out did not measure it. */
static void catch_up(struct counter_summary *summary, uint64_t length)
{
	summary->count = MAX(summary->count, length);
}

static void add_readings(struct analysis *analysis, struct run *run, const struct reading *readings,
			 size_t count, double duration)
{
	for (size_t i = 0; i < count; i++) {
		const struct reading *reading = &readings[i];
		struct counter_history *history = get_history(run, reading->counter);

		/* A first sample covers no time, so it has no amount to add. */
		if (duration == 0 && isnan(reading->number))
			continue;
		counter_summary_add(&history->summary, reading->number, reading->status,
				    reading->coverage, duration);
		if (isnan(reading->number) || (!history->track.points && analysis->track_room == 0))
			continue;
		analysis->track_room -= !history->track.points;
		track_add(&history->track, next_place(run), reading->number);
	}
}

static void advance(struct run *run, double time_ms)
{
	if (isnan(run->first_time))
		run->first_time = time_ms;
	run->last_time = fmax(run->last_time, time_ms);
	track_add(&run->times, next_place(run), (time_ms - run->first_time) / 1000);
	run->length++;
}

static struct suspect add_times(struct analysis *analysis, struct run *run,
				const struct frame *frame)
{
	track_add(&run->gpu, next_place(run), frame->time_ms);
	track_add(&run->cpu, next_place(run), frame->interval_ms);
	run->estimated += frame->time_status == GPUC_STATUS_ESTIMATED;
	if (!isnan(frame->time_ms + frame->interval_ms)) {
		/* Start-up says nothing of what limits the program, once there is more to go by. */
		if (run->busy_frames++ == WINDOW_LEAST)
			run->gpu_sum = run->cpu_sum = 0;
		run->gpu_sum += frame->time_ms;
		run->cpu_sum += frame->interval_ms;
	}
	return passes_add_frame(&run->passes, next_place(run), frame, &analysis->pass_room);
}

static void add_frame(void *data, const struct subject *subject, const struct frame *frame,
		      const struct reading *readings, size_t count)
{
	struct run *run = get_run(data, subject);
	struct suspect suspect = { 0 };

	frame_statistics_add(&run->statistics, frame->time_ms, frame->interval_ms, frame->flags);
	if (!(frame->flags & GPUC_FRAME_EXCLUSIVE))
		suspect = add_times(data, run, frame);
	if (stutters_add_frame(&run->stutters, run->length, frame, suspect))
		track_add(&run->stutter_marks, next_place(run), frame->interval_ms);
	run->flags |= frame->flags;
	track_add(&run->indexes, next_place(run), frame->index);
	add_readings(data, run, readings, count, frame->interval_ms > 0 ? frame->interval_ms : NAN);
	advance(run, frame->begin_time);
}

static void add_sample(void *data, const struct subject *subject, const struct sample *sample,
		       const struct reading *readings, size_t count)
{
	struct run *run = get_run(data, subject);

	add_readings(data, run, readings, count, sample->duration_ns);
	advance(run, sample->time_ns / 1e6);
}

static void add_grid(void *data, const struct grid *grid)
{
	gallery_offer(&((struct analysis *)data)->gallery, grid);
}

static int compare_runs(const void *a, const void *b)
{
	const struct run *left = *(struct run *const *)a, *right = *(struct run *const *)b;

	if (left->subject->has_frames != right->subject->has_frames)
		return left->subject->has_frames ? -1 : 1;
	if (left->subject->has_frames && left->length != right->length)
		return left->length > right->length ? -1 : 1;
	return left->subject->index < right->subject->index ? -1 : 1;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp((*(struct counter_history *const *)a)->counter->name,
			  (*(struct counter_history *const *)b)->counter->name);
}

static void finish_run(struct run *run)
{
	if (run->counter_count)
		qsort(run->counters, run->counter_count, sizeof(*run->counters), compare_names);
	passes_finish(&run->passes);
	for (size_t i = 0; i < run->counter_count && run->subject->has_frames; i++)
		catch_up(&run->counters[i]->summary, run->length);
}

int analysis_read(struct analysis *analysis, const char *path, const struct filter *filter)
{
	static const struct visitor visitor = { add_frame, add_sample, add_grid };

	*analysis = (struct analysis){ .pass_room = PASSES_MAX,
				       .track_room = COUNTER_TRACKS_MAX,
				       .detail_room = DETAILED_RUNS_MAX };

	int r = recording_read(&analysis->recording, path, filter, &visitor, analysis);

	for (size_t i = 0; i < analysis->run_capacity; i++)
		if (analysis->runs[i])
			finish_run(analysis->runs[analysis->run_count++] = analysis->runs[i]);
	if (analysis->run_count)
		qsort(analysis->runs, analysis->run_count, sizeof(*analysis->runs), compare_runs);
	return r;
}

static void free_run(struct run *run)
{
	struct track *tracks[] = { &run->times, &run->indexes, &run->gpu, &run->cpu,
				   &run->stutter_marks };

	for (size_t i = 0; i < ARRAY_LENGTH(tracks); i++)
		track_release(tracks[i]);
	for (size_t i = 0; i < run->counter_count; i++)
		track_release(&run->counters[i]->track);
	tdestroy(run->counter_tree, free);
	free(run->counters);
	frame_statistics_release(&run->statistics);
	passes_release(&run->passes);
	stutters_release(&run->stutters);
	free(run);
}

void analysis_release(struct analysis *analysis)
{
	for (size_t i = 0; i < analysis->run_count; i++)
		free_run(analysis->runs[i]);
	free(analysis->runs);
	gallery_release(&analysis->gallery);
	recording_release(&analysis->recording);
}

double run_seconds(const struct run *run)
{
	return (run->last_time - run->first_time) / 1000;
}

double run_gpu_busy(const struct run *run)
{
	return run->cpu_sum > 0 ? fmin(run->gpu_sum / run->cpu_sum, 1) : NAN;
}

enum cause run_bound(const struct run *run)
{
	double busy = run_gpu_busy(run);

	return isnan(busy) ? CAUSE_UNKNOWN : busy >= GPU_BOUND_SHARE ? CAUSE_GPU : CAUSE_CPU;
}

double run_low_fps(struct run *run, double percent)
{
	struct distribution *cpu = &run->statistics.cpu;

	/* The first frame has no interval, so 100 frames must do for the 1% low. */
	if ((double)(cpu->count + 1) < 100 / percent)
		return NAN;
	return 1000 / distribution_percentile(cpu, 100 - percent);
}
