/* SPDX-License-Identifier: MIT */
#include "cli/recordings/passes.h"

#include <math.h>
#include <search.h>
#include <strings.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "protocol/util.h"

#define NESTING_MAX 64
#define PATH_LENGTH_MAX 80
#define USUAL_FRAMES 16.0
#define START_UP_RATIO 3

#define OUTSIDE "(outside any pass)"
#define OVERFLOW "(other passes)"

struct open_range {
	const struct range *range;
	struct pass *pass;
};

void passes_release(struct passes *passes)
{
	for (size_t i = 0; i < passes->count; i++) {
		track_release(&passes->all[i]->track);
		free(passes->all[i]->name);
	}
	tdestroy(passes->tree, free);
	track_release(&passes->gpu);
	free(passes->all);
	free(passes->touched);
}

static int compare_places(const void *a, const void *b)
{
	const struct pass *left = a, *right = b;

	if (left->parent != right->parent)
		return (uintptr_t)left->parent < (uintptr_t)right->parent ? -1 : 1;
	return strncmp(left->raw_label, right->raw_label, NAME_SIZE);
}

static char *make_name(const struct pass *parent, const char *raw_label)
{
	char label[NAME_SIZE];

	gpuc_clean_text(label, sizeof(label), *raw_label ? raw_label : "(no label)");
	if (!parent)
		return text_printf("%s", label);

	const char *path = parent->name;

	while (strlen(path) + strlen(label) > PATH_LENGTH_MAX && strstr(path, " / "))
		path = strstr(path, " / ") + strlen(" / ");
	return text_printf("%s%s / %s", path == parent->name ? "" : "… / ", path, label);
}

static struct pass *find_pass(struct passes *passes, struct pass *parent, const char *raw_label)
{
	struct pass key, **found;

	key.parent = parent;
	key.raw_label = raw_label;
	found = tfind(&key, &passes->tree, compare_places);
	return found ? *found : NULL;
}

static struct pass *get_pass(struct passes *passes, struct pass *parent, const char *raw_label)
{
	struct pass *pass = find_pass(passes, parent, raw_label);

	if (pass)
		return pass;

	size_t length = strnlen(raw_label, NAME_SIZE);

	pass = must(calloc(1, sizeof(*pass) + length + 1));
	pass->parent = parent;
	pass->raw_label = memcpy(pass + 1, raw_label, length);
	pass->name = make_name(parent, raw_label);
	must(tsearch(pass, &passes->tree, compare_places));
	array_reach(passes->all, &passes->capacity, passes->count);
	return passes->all[passes->count++] = pass;
}

/* Some engines put each frame in a label such as "Frame 1234". */
static const char *without_frame_number(const char *label)
{
	if ((*label != 'f' && *label != 'F') || strncasecmp(label, "frame", strlen("frame")) != 0)
		return label;

	const char *rest = label + strlen("frame");

	return rest[strspn(rest, " #:_-0123456789")] ? label : "frame";
}

static struct pass *pass_for(struct passes *passes, struct pass *parent, const struct range *range,
			     size_t *room)
{
	const char *label = without_frame_number(range->raw_label);

	/* A render pass bears the label around it: the two are one thing to the reader. */
	if (parent && range->kind == GPUC_RANGE_PASS &&
	    strncmp(parent->raw_label, label, NAME_SIZE) == 0)
		return parent;

	struct pass *pass = find_pass(passes, parent, label);

	if (pass || *room == 0)
		return pass ? pass : get_pass(passes, NULL, OVERFLOW);
	--*room;
	return get_pass(passes, parent, label);
}

static void charge(struct passes *passes, struct pass *pass, double ms)
{
	if (pass->latest_frame != passes->frames) {
		pass->latest_frame = passes->frames;
		pass->latest_ms = 0;
		array_reach(passes->touched, &passes->touched_capacity, passes->touched_count);
		passes->touched[passes->touched_count++] = pass;
	}
	pass->latest_ms += ms;
}

/* Depth counts only labels, so only the times show that a label lies inside a render pass. */
static bool encloses(const struct range *outer, const struct range *inner)
{
	if (outer->kind == GPUC_RANGE_LABEL)
		return outer->depth < inner->depth;
	return inner->kind == GPUC_RANGE_LABEL && inner->depth >= outer->depth &&
	       inner->begin_time >= outer->begin_time &&
	       inner->begin_time + inner->time_ms / 2 < outer->begin_time + outer->time_ms;
}

/* Returns how much of the frame's time the ranges account for. */
static double charge_ranges(struct passes *passes, const struct frame *frame, size_t *room)
{
	struct open_range open[NESTING_MAX];
	size_t depth = 0;
	double covered = 0;

	for (size_t i = 0; i < frame->range_count; i++) {
		const struct range *range = &frame->ranges[i];

		while (depth > 0 && !encloses(open[depth - 1].range, range))
			depth--;
		if (depth == NESTING_MAX)
			continue;

		struct pass *parent = depth ? open[depth - 1].pass : NULL;
		struct pass *pass = pass_for(passes, parent, range, room);
		size_t payer = depth;

		open[depth++] = (struct open_range){ range, pass };
		while (payer > 0 && isnan(open[payer - 1].range->time_ms))
			payer--;
		if (payer > 0 && open[payer - 1].pass == pass)
			continue;
		charge(passes, pass, range->time_ms);
		if (payer > 0)
			charge(passes, open[payer - 1].pass, -range->time_ms);
		else
			covered += range->time_ms;
	}
	return covered;
}

/* Returns how far it ran over its usual time. */
static double settle(struct passes *passes, struct pass *pass, struct place place)
{
	pass->frames++;
	if (isnan(pass->latest_ms)) {
		pass->unmeasured++;
		pass->usual_frame = passes->frames;
		return 0;
	}

	/* Ranges inside it may overlap each other. */
	double ms = MAX(pass->latest_ms, 0);
	double weight = 1 / fmin((double)passes->frames, USUAL_FRAMES);
	uint64_t absences = passes->frames - pass->usual_frame - 1;
	double usual =
		absences ? pass->usual_ms * pow(1 - weight, (double)absences) : pass->usual_ms;

	pass->usual_ms = usual + (ms - usual) * weight;
	pass->usual_frame = passes->frames;
	pass->sum += ms;
	pass->max = MAX(pass->max, ms);
	track_add(&pass->track, place, ms);
	return ms - usual;
}

/* A first frame that compiles shaders could outweigh a whole short run. It stays in the tracks. */
static void forget_start_up(struct passes *passes)
{
	for (size_t i = 0; i < passes->count; i++) {
		struct pass *pass = passes->all[i];

		*pass = (struct pass){ pass->parent, pass->raw_label, pass->name,
				       .track = pass->track };
	}
	passes->start_up_ms = passes->gpu_sum;
	passes->gpu_sum = 0;
	passes->frames = 0;
}

struct suspect passes_add_frame(struct passes *passes, struct place place,
				const struct frame *frame, size_t *room)
{
	struct suspect suspect = { 0 };

	if (frame->range_count == 0 || isnan(frame->time_ms))
		return suspect;
	if (passes->frames == 1 && passes->start_up_ms == 0 &&
	    passes->gpu_sum > frame->time_ms * START_UP_RATIO)
		forget_start_up(passes);
	passes->frames++;
	passes->gpu_sum += frame->time_ms;
	passes->touched_count = 0;
	track_add(&passes->gpu, place, frame->time_ms);

	double outside = frame->time_ms - charge_ranges(passes, frame, room);

	if (outside > frame->time_ms / 1000)
		charge(passes, get_pass(passes, NULL, OUTSIDE), outside);
	for (size_t i = 0; i < passes->touched_count; i++) {
		double excess = settle(passes, passes->touched[i], place);

		if (excess > suspect.excess_ms)
			suspect = (struct suspect){ passes->touched[i], excess };
	}
	return suspect;
}

static double mean_of(const struct passes *passes, const struct pass *pass, double sum)
{
	return pass->frames > pass->unmeasured ? sum / (double)(passes->frames - pass->unmeasured)
					       : NAN;
}

double pass_mean(const struct passes *passes, const struct pass *pass)
{
	return mean_of(passes, pass, pass->sum);
}

double pass_mean_with_nested(const struct passes *passes, const struct pass *pass)
{
	return mean_of(passes, pass, pass->sum + pass->nested_sum);
}

double pass_share(const struct passes *passes, const struct pass *pass)
{
	double sum = pass_mean(passes, pass) * (double)passes->frames;

	/* A label that spans submits also holds the idle time between them. */
	return sum / fmax(passes->gpu_sum, sum);
}

double pass_mean_at(const struct passes *passes, const struct pass *pass, size_t index)
{
	uint32_t frames = track_count(&passes->gpu, index);

	if (pass->unmeasured)
		return track_mean(&pass->track, index);
	return frames ? track_sum(&pass->track, index) / frames : NAN;
}

static int compare_costs(const void *a, const void *b, void *passes)
{
	const struct pass *left = *(struct pass *const *)a, *right = *(struct pass *const *)b;
	double more = fmax(pass_mean(passes, right), -1) - fmax(pass_mean(passes, left), -1);

	return more != 0 ? (more > 0) - (more < 0) : strcmp(left->name, right->name);
}

void passes_finish(struct passes *passes)
{
	/* Parents were added before their children. */
	for (size_t i = passes->count; i-- > 0;) {
		struct pass *pass = passes->all[i];

		if (pass->parent)
			pass->parent->nested_sum += pass->sum + pass->nested_sum;
	}
	if (passes->count)
		qsort_r(passes->all, passes->count, sizeof(*passes->all), compare_costs, passes);
}
