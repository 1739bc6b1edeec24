/* SPDX-License-Identifier: MIT */
#include <assert.h>

#include "layer/frames.h"

static struct frame_state *frame_at(struct list *link)
{
	assert(link);
	return container_of(link, struct frame_state, link);
}

void frames_init(struct frames *frames, bool can_present, bool can_mark_boundaries)
{
	*frames = (struct frames){ .delimiter = GPUC_DELIMITER_PRESENT };
	if (!can_present) {
		frames->is_guessing = can_mark_boundaries;
		frames->delimiter =
			can_mark_boundaries ? GPUC_DELIMITER_BOUNDARY : GPUC_DELIMITER_SUBMIT;
	}
	list_init(&frames->open);
	list_init(&frames->closed);
	list_init(&frames->spare);
}

static void free_all(struct list *list)
{
	list_for_each_safe(struct frame_state, frame, list, link) {
		buffer_release(&frame->intervals);
		buffer_release(&frame->sums.items);
		buffer_release(&frame->region_passes);
		buffer_release(&frame->outline.ranges);
		free(frame);
	}
}

void frames_release(struct frames *frames)
{
	free_all(&frames->open);
	free_all(&frames->closed);
	free_all(&frames->spare);
}

static void close_frame(struct frames *frames, struct frame_state *frame, uint64_t now)
{
	struct frame_record *record = &frame->record;

	record->index = frames->next_index++;
	record->begin_ns = MAX(record->begin_ns, frames->last_begin_ns);
	record->end_ns = now;
	record->cpu_interval_ns = frames->last_end_ns ? now - frames->last_end_ns : 0;
	record->delimiter = frames->delimiter;
	if (record->view_method != GPUC_VIEWS_MARKS)
		views_conclude(&frame->outline.views, record);
	frames->last_begin_ns = MIN(record->begin_ns, now);
	frames->last_end_ns = now;
	frames->last_id = frame->id;
	frames->has_delimited |= !(record->flags & GPUC_FRAME_TRUNCATED);
	frames->dropped += frame->is_dropped;

	list_remove(&frame->link);
	frames->open_count--;
	list_append(frame->is_measured ? &frames->closed : &frames->spare, &frame->link);
	frames->closed_count += frame->is_measured;
}

static void truncate_frame(struct frames *frames, struct frame_state *frame, uint64_t now)
{
	if (frames->is_guessing)
		frames->delimiter = GPUC_DELIMITER_SUBMIT;
	frames->is_guessing = false;
	frame->record.flags |= GPUC_FRAME_TRUNCATED;
	close_frame(frames, frame, now);
}

static struct frame_state *take_spare(struct frames *frames)
{
	if (list_is_empty(&frames->spare))
		return calloc(1, sizeof(struct frame_state));

	struct frame_state *frame = frame_at(frames->spare.previous);

	list_remove(&frame->link);
	return frame;
}

static struct frame_state *open_frame(struct frames *frames, uint64_t now)
{
	if (frames->open_count == OPEN_FRAMES_MAX)
		truncate_frame(frames, frame_at(frames->open.next), now);

	struct frame_state *frame = take_spare(frames);
	bool is_wanted = frames->plan_flags & PLAN_FRAMES;
	bool has_room = frames->closed_count < CLOSED_FRAMES_MAX;

	if (!frame)
		return NULL;
	*frame = (struct frame_state){ .is_measured = is_wanted && has_room,
				       .is_dropped = is_wanted && !has_room,
				       .record.begin_ns = now,
				       .outline.ranges = frame->outline.ranges,
				       .sums.items = frame->sums.items,
				       .region_passes = frame->region_passes,
				       .intervals = frame->intervals };
	array_clear(&frame->sums.items);
	array_clear(&frame->intervals);
	outline_reset(&frame->outline, ++frames->last_serial, frames->plan_flags & PLAN_RANGES);
	list_append(&frames->open, &frame->link);
	frames->open_count++;
	return frame;
}

/* Work without an id joins the newest frame, and an id claims the frame that has none yet. */
static struct frame_state *find_open(struct frames *frames, struct boundary boundary)
{
	if (!frames->open_count)
		return NULL;

	struct frame_state *newest = frame_at(frames->open.previous);

	if (!boundary.is_given || frames->delimiter == GPUC_DELIMITER_MARK)
		return newest;
	list_for_each(struct frame_state, frame, &frames->open, link)
		if (frame->has_id && frame->id == boundary.id)
			return frame;
	return newest->has_id ? NULL : newest;
}

static struct frame_state *find_or_open(struct frames *frames, struct boundary boundary,
					uint64_t now)
{
	struct frame_state *frame = find_open(frames, boundary);

	if (!frame)
		frame = open_frame(frames, now);
	if (frame && boundary.is_given) {
		frame->has_id = true;
		frame->id = boundary.id;
	}
	return frame;
}

static void end_frame(struct frames *frames, struct boundary boundary, uint64_t now)
{
	struct frame_state *frame = find_or_open(frames, boundary, now);

	if (frame)
		close_frame(frames, frame, now);
}

static bool is_overlong(const struct frame_state *frame, uint64_t now)
{
	return frame->batches.total >= FRAME_BATCHES_MAX ||
	       (frame->first_submit_ns && now - frame->first_submit_ns > FRAME_DURATION_MAX_NS);
}

struct frame_state *frames_add_batch(struct frames *frames, struct boundary boundary, uint64_t now)
{
	struct frame_state *frame = find_open(frames, boundary);

	if (frame && is_overlong(frame, now))
		truncate_frame(frames, frame, now);
	frame = find_or_open(frames, boundary, now);
	if (!frame)
		return NULL;
	if (!frame->first_submit_ns)
		frame->first_submit_ns = now;
	frame->last_activity_ns = now;
	return frame;
}

void frames_end_batch(struct frames *frames, struct boundary boundary, uint64_t now)
{
	if (!boundary.is_given || frames->delimiter == GPUC_DELIMITER_MARK)
		return;

	/* A program may mark the end on its last batch, and again on the present. */
	bool repeats = frames->delimiter == GPUC_DELIMITER_BOUNDARY && frames->has_delimited &&
		       boundary.id == frames->last_id && !find_open(frames, boundary);

	frames->delimiter = GPUC_DELIMITER_BOUNDARY;
	frames->is_guessing = false;
	if (boundary.ends_frame && !repeats)
		end_frame(frames, boundary, now);
}

void frames_end_submit(struct frames *frames, uint64_t now)
{
	if (frames->delimiter == GPUC_DELIMITER_SUBMIT && frames->open_count)
		end_frame(frames, (struct boundary){ 0 }, now);
}

/*
 * With several windows, frames follow one swapchain. Another takes over when it presents twice
 * within a frame, so it ends up being the fastest.
 */
bool frames_is_main_swapchain(struct frames *frames, uint64_t swapchain)
{
	for (uint32_t i = 0; i < frames->presented_count; i++)
		if (frames->presented[i] == swapchain)
			frames->main_swapchain = swapchain;
	if (!frames->main_swapchain || frames->presented_count == WINDOWS_MAX)
		frames->main_swapchain = swapchain;
	if (frames->main_swapchain == swapchain)
		return true;
	frames->presented[frames->presented_count++] = swapchain;
	return false;
}

void frames_end_present(struct frames *frames, uint64_t now)
{
	frames->presented_count = 0;
	if (frames->delimiter == GPUC_DELIMITER_PRESENT)
		end_frame(frames, (struct boundary){ 0 }, now);
}

/* Windows that are made together tend to be presented in that order, so the last ends the frame. */
void frames_add_swapchain(struct frames *frames, uint64_t swapchain, uint64_t replaced)
{
	if (replaced ? replaced == frames->main_swapchain : !frames->has_delimited)
		frames->main_swapchain = swapchain;
}

void frames_remove_swapchain(struct frames *frames, uint64_t swapchain)
{
	if (frames->main_swapchain == swapchain)
		frames->main_swapchain = 0;
}

static struct frame_state *marked_frame(struct frames *frames, uint64_t now)
{
	frames->delimiter = GPUC_DELIMITER_MARK;
	frames->is_guessing = false;
	return find_or_open(frames, (struct boundary){ 0 }, now);
}

void frames_mark_begin(struct frames *frames, uint64_t now)
{
	marked_frame(frames, now);
}

void frames_mark_end(struct frames *frames, uint32_t views, uint32_t ui_views, uint64_t now)
{
	struct frame_state *frame = marked_frame(frames, now);

	if (!frame)
		return;
	if (views) {
		frame->record.views = views;
		frame->record.ui_views = MIN(ui_views, views);
		frame->record.view_method = GPUC_VIEWS_MARKS;
	}
	close_frame(frames, frame, now);
}

uint64_t frames_expire(struct frames *frames, uint64_t now)
{
	uint64_t next = UINT64_MAX;

	list_for_each_safe(struct frame_state, frame, &frames->open, link) {
		uint64_t due =
			(frame->running ? now : frame->last_activity_ns) + FRAME_DURATION_MAX_NS;

		if (!frame->is_measured || !frame->first_submit_ns)
			continue;
		if (due <= now)
			truncate_frame(frames, frame, now);
		else
			next = MIN(next, due);
	}
	return next;
}

void frames_finish(struct frames *frames, uint64_t now)
{
	list_for_each_safe(struct frame_state, frame, &frames->open, link)
		if (!frames->has_delimited && frame->first_submit_ns)
			truncate_frame(frames, frame, now);
}

uint32_t frames_give_up(struct frames *frames)
{
	uint32_t count = 0;

	list_for_each(struct frame_state, frame, &frames->closed, link) {
		count += !frame->is_dropped;
		frame->is_dropped = true;
	}
	return count;
}

struct frame_state *frames_oldest(struct frames *frames)
{
	return frames->closed_count ? frame_at(frames->closed.next) : NULL;
}

void frames_remove_oldest(struct frames *frames)
{
	struct list *link = frames->closed.next;

	list_remove(link);
	list_append(&frames->spare, link);
	frames->closed_count--;
}

struct value share_value(const struct share *share, double sum, enum gpuc_unit unit)
{
	if (share->measured >= share->total)
		return value_measured(sum, unit);
	if (share->measured == 0)
		return value_missing(MAX(share->why_not, GPUC_STATUS_NOT_SCHEDULED), unit);

	double coverage = (double)share->measured / share->total;

	return (struct value){ .number = sum / coverage,
			       .coverage = (float)coverage,
			       .unit = unit,
			       .status = GPUC_STATUS_ESTIMATED };
}
