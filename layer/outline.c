/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "layer/outline.h"
#include "protocol/message.h"
#include "protocol/text.h"
#include "protocol/util.h"

#define NO_RANGE UINT32_MAX

void outline_reset(struct outline *outline, uint64_t serial, bool wants_ranges)
{
	array_clear(&outline->ranges);
	*outline = (struct outline){ .serial = serial,
				     .wants_ranges = wants_ranges,
				     .ranges = outline->ranges };
}

static uint32_t add_range(struct outline *outline, enum gpuc_range_kind kind, uint32_t depth,
			  const char label[LABEL_SIZE])
{
	uint32_t index = array_count(struct range, &outline->ranges);

	if (!outline->wants_ranges || index == FRAME_RANGES_MAX)
		return NO_RANGE;

	struct range *range = array_append(struct range, &outline->ranges);

	if (!range)
		return NO_RANGE;
	*range = (struct range){ .kind = kind,
				 .depth = depth,
				 .time = value_measured(0, GPUC_UNIT_NANOSECONDS) };
	memcpy(range->label, label, LABEL_SIZE);
	return index;
}

static void end_segment(struct replay *replay, struct segment segment, uint32_t stamp)
{
	if (segment.range == NO_RANGE)
		return;

	struct range *range = &array_items(struct range, &replay->outline->ranges)[segment.range];
	bool has_stamps = replay->segments && segment.begin != STAMP_NONE && stamp != STAMP_NONE;
	struct segment *added = has_stamps ? array_append(struct segment, replay->segments) : NULL;

	if (added)
		*added = (struct segment){ segment.range, segment.begin, stamp };
	else
		range->time = value_missing(GPUC_STATUS_NOT_SCHEDULED, GPUC_UNIT_NANOSECONDS);
}

/* The outermost label of each role counts, once a frame. Nothing counts inside the UI. */
static bool count_labels(struct replay *replay, bool is_drawing)
{
	struct outline *outline = replay->outline;
	bool is_in_view = false;

	for (uint32_t i = 0; i < replay->stack->depth; i++) {
		struct open_label *label = &replay->stack->labels[i];

		if (label->role == LABEL_PLAIN || (label->role == LABEL_VIEW && is_in_view))
			continue;
		if (label->counted_in != outline->serial && (is_drawing || label->is_explicit)) {
			label->counted_in = outline->serial;
			views_add_label(&outline->views, label->role,
					is_drawing && !label->is_explicit ? replay->shape.views
									  : 1);
		}
		if (label->role == LABEL_UI)
			return true;
		is_in_view = true;
	}
	return false;
}

static void begin_segment(struct replay *replay, uint32_t depth, uint32_t stamp)
{
	struct open_label *label = &replay->stack->labels[depth];

	if (label->is_within_pass)
		label->segment.range = NO_RANGE;
	else if (label->listed_in != replay->outline->serial)
		label->segment.range =
			add_range(replay->outline, GPUC_RANGE_LABEL, depth, label->text);
	label->listed_in = replay->outline->serial;
	label->segment.begin = stamp;
}

static struct open_label *push(struct label_stack *stack, const char *text)
{
	if (stack->depth == LABEL_DEPTH_MAX) {
		stack->too_deep++;
		return NULL;
	}

	struct open_label *label = &stack->labels[stack->depth++];

	*label = (struct open_label){ 0 };
	text_clean(label->text, sizeof(label->text), text);
	label->role = label_role_of(label->text, &label->is_explicit);
	return label;
}

/* A queue's labels and its command buffers' need not nest. An extra pop finds nothing. */
static bool pop(struct label_stack *stack, bool is_on_queue, struct segment *ret)
{
	if (stack->too_deep) {
		stack->too_deep--;
		return false;
	}
	for (uint32_t i = stack->depth; i-- > 0;) {
		struct open_label *label = &stack->labels[i];

		if (label->is_on_queue != is_on_queue)
			continue;
		*ret = label->segment;
		memmove(label, label + 1, (--stack->depth - i) * sizeof(*label));
		return true;
	}
	return false;
}

void labels_push_on_queue(struct label_stack *stack, const char *text)
{
	struct open_label *label = push(stack, text);

	if (label)
		label->is_on_queue = true;
}

void labels_pop_on_queue(struct label_stack *stack)
{
	pop(stack, true, &(struct segment){ 0 });
}

void labels_skip_batch(struct label_stack *stack)
{
	stack->too_deep = 0;
	while (pop(stack, false, &(struct segment){ 0 }))
		;
}

static void begin_label(struct replay *replay, const char *text, uint32_t stamp)
{
	struct open_label *label = push(replay->stack, text);

	if (!label)
		return;
	label->is_within_pass = replay->is_in_pass;
	begin_segment(replay, replay->stack->depth - 1, stamp);
	if (label->role != LABEL_PLAIN)
		count_labels(replay, replay->is_in_pass && replay->shape.color);
}

static void end_label(struct replay *replay, uint32_t stamp)
{
	struct segment segment;

	if (pop(replay->stack, false, &segment))
		end_segment(replay, segment, stamp);
}

void replay_name_pass(const struct replay *replay, char name[LABEL_SIZE])
{
	uint32_t depth = replay->stack->depth;

	if (depth && replay->stack->labels[depth - 1].text[0])
		memcpy(name, replay->stack->labels[depth - 1].text, LABEL_SIZE);
	else
		snprintf(name, LABEL_SIZE, "pass %u", replay->outline->passes);
}

static uint32_t add_pass_range(struct replay *replay)
{
	char name[LABEL_SIZE] = "";

	replay_name_pass(replay, name);
	return add_range(replay->outline, GPUC_RANGE_PASS, replay->stack->depth, name);
}

static void begin_pass(struct replay *replay, struct pass_shape shape, uint32_t stamp)
{
	struct outline *outline = replay->outline;

	replay->is_in_pass = true;
	replay->shape = shape;
	replay->pass.range = outline->wants_ranges ? add_pass_range(replay) : NO_RANGE;
	replay->pass.begin = stamp;
	outline->passes++;
	if (!count_labels(replay, shape.color))
		views_add_pass(&outline->views, shape);
}

static void end_pass(struct replay *replay, uint32_t stamp)
{
	if (replay->is_in_pass)
		end_segment(replay, replay->pass, stamp);
	replay->is_in_pass = false;
}

void replay_begin(struct replay *replay)
{
	for (uint32_t i = 0; i < replay->stack->depth; i++)
		begin_segment(replay, i, STAMP_BATCH_BEGIN);
	count_labels(replay, false);
}

void replay_event(struct replay *replay, const struct event *event, const char *labels,
		  uint32_t first_stamp)
{
	uint32_t stamp = stamp_after(event->stamp, first_stamp);

	switch ((enum event_type)event->type) {
	case EVENT_PASS_BEGIN:
		return begin_pass(replay, event->shape, stamp);
	case EVENT_PASS_END:
		return end_pass(replay, stamp);
	case EVENT_LABEL_BEGIN:
		return begin_label(replay, labels + event->label, stamp);
	case EVENT_LABEL_END:
		return end_label(replay, stamp);
	}
}

void replay_end(struct replay *replay)
{
	end_pass(replay, STAMP_NONE);
	for (uint32_t i = 0; i < replay->stack->depth; i++)
		end_segment(replay, replay->stack->labels[i].segment, STAMP_BATCH_END);
}
