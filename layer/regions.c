/* SPDX-License-Identifier: MIT */
#include "layer/regions.h"
#include "layer/bracket.h"
#include "layer/report.h"

#define CONGESTION_PATIENCE_NS (100 * NS_PER_MS)

/* What a recording knows of each of its passes. */
struct pass_note {
	struct capture_sample *sample;
	struct pass_note *owner; /* a secondary's, which keeps its sample until it is submitted */
	enum gpuc_skip skip;
	bool was_refused;
};

/* A pass of a frame. It has a sample, or else a reason. */
struct frame_pass {
	struct capture_sample *sample;
	struct pass_grid grid;
	uint64_t bracket;       /* its serial */
	struct pass_note *note; /* valid only during the call that submits it */
};

struct sending {
	struct device *device;
	struct pass_grid *grid;
	uint64_t deadline_ns;
};

const void *regions_begin_pass(struct recording *recording, struct capture_render_pass *pass,
			       const void *next)
{
	struct device *device = recording->device;
	struct pass_note *note = array_append(struct pass_note, &recording->pass_notes);

	if (!note)
		return next;
	pass->is_reusable = !recording->is_one_time;
	pass->serialize_regions = device->plan_flags & PLAN_SERIALIZE_REGIONS;
	*note = (struct pass_note){ .skip = capture_check_pass(device->capture, pass) };
	if (note->skip || !device->regions.is_due)
		return next;

	note->sample = recording->open_pass = capture_take(device->capture);
	note->was_refused = !note->sample;
	if (!note->sample)
		return next;
	capture_begin(note->sample, recording->commands);
	return capture_begin_render_pass(note->sample, pass, next);
}

void regions_end_pass(struct recording *recording)
{
	if (!recording->open_pass)
		return;
	capture_end_render_pass(recording->open_pass);
	capture_end(recording->open_pass);
	recording->open_pass = NULL;
}

void regions_include(struct recording *recording, const struct recording *secondary)
{
	array_for_each(struct pass_note, note, &secondary->pass_notes) {
		struct pass_note *added = array_append(struct pass_note, &recording->pass_notes);

		if (added)
			*added = (struct pass_note){ .owner = note->owner ? note->owner : note };
	}
}

void regions_forget(struct recording *recording)
{
	array_for_each(struct pass_note, note, &recording->pass_notes)
		if (note->sample)
			capture_recycle(note->sample);
	array_clear(&recording->pass_notes);
	recording->open_pass = NULL;
}

/* The frames are spread so as not to lock onto a period of the program's. The first is one. */
static void schedule(struct device *device)
{
	struct region_schedule *regions = &device->regions;
	float share = regions->interval ? 1 / (float)regions->interval : 0;

	regions->frame = device->frames.next_index;
	regions->is_due = regions->interval && rotation_pick(&regions->rotation, regions->frame,
							     (float[]){ share, 1 - share }, 2) == 0;
}

void regions_follow_plan(struct device *device, uint32_t interval)
{
	if (!device_measures_passes(device) || interval == device->regions.interval)
		return;
	device->regions.interval = interval;
	rotation_reset(&device->regions.rotation);
	schedule(device);
}

void regions_next_frame(struct device *device)
{
	if (device_measures_passes(device) && device->regions.frame != device->frames.next_index)
		schedule(device);
}

void regions_submit_pass(struct recording *recording, uint32_t index, const struct replay *replay,
			 const struct bracket *bracket)
{
	struct frame_state *frame = bracket->frame;

	if (index >= array_count(struct pass_note, &recording->pass_notes))
		return;

	struct pass_note *note = &array_items(struct pass_note, &recording->pass_notes)[index];

	note = note->owner ? note->owner : note;
	frame->sums.buffers++;
	frame->sums.eligible += !note->skip;

	bool is_news = note->sample || note->was_refused ||
		       (note->skip && recording->device->regions.is_due);
	struct frame_pass *pass =
		is_news ? array_append(struct frame_pass, &frame->region_passes) : NULL;

	if (!pass)
		return;
	*pass = (struct frame_pass){ note->sample,
				     { .pass_index = frame->outline.passes,
				       .skip = note->was_refused ? GPUC_SKIP_TOO_MANY
								 : note->skip },
				     bracket->serial,
				     note };
	replay_name_pass(replay, pass->grid.pass);
	if (note->sample)
		frame->record.flags |= GPUC_FRAME_EXCLUSIVE;
	note->sample = NULL;
}

void regions_withdraw(const struct bracket *bracket)
{
	array_for_each(struct frame_pass, pass, &bracket->frame->region_passes) {
		if (pass->bracket != bracket->serial)
			continue;
		if (pass->sample)
			pass->note->sample = pass->sample;
		*pass = (struct frame_pass){ 0 };
	}
}

/* A frame's grids can outgrow the queue, and must not crowd out the frames. */
static bool wait_for_room(const struct sending *sending)
{
	while (channel_is_congested() && now_ns() < sending->deadline_ns) {
		channel_flush();
		usleep(500);
	}
	return !channel_is_congested();
}

static void send_regions(struct device *device, struct regions regions)
{
	link_send(&device->feed, (struct message){ .type = MESSAGE_REGIONS, .regions = regions });
}

static void send_grid(void *data, const struct regions *decoded)
{
	struct sending *sending = data;
	struct regions regions = *decoded;
	struct pass_grid grid = *decoded->grid;

	if (!wait_for_room(sending)) {
		sending->grid->skip = GPUC_SKIP_OVERFLOW;
		return;
	}
	memcpy(grid.pass, sending->grid->pass, sizeof(grid.pass));
	grid.frame_index = sending->grid->frame_index;
	grid.pass_index = sending->grid->pass_index;
	regions.grid = &grid;
	send_regions(sending->device, regions);
}

static void decode_pass(struct sending *sending, struct frame_pass *pass)
{
	struct device *device = sending->device;
	capture_grid_sink *sink = device->plan_flags & PLAN_REGIONS ? send_grid : NULL;

	sending->grid = &pass->grid;
	if (pass->sample) {
		enum gpuc_skip skip = capture_decode(pass->sample, sink, sending);

		pass->grid.skip = skip ? skip : pass->grid.skip;
	}
	if (pass->grid.skip && !channel_is_congested())
		send_regions(device, (struct regions){ .grid = &pass->grid });
}

/* Passes without totals make the frame's an estimate. If that is all of them, it has failed. */
static void decode_frame(struct sending *sending, struct frame_state *frame)
{
	struct capture_sample *failed = NULL;

	array_for_each(struct frame_pass, pass, &frame->region_passes) {
		pass->grid.frame_index = frame->record.index;
		decode_pass(sending, pass);
		if (pass->sample && capture_has_totals(pass->sample))
			capture_collect(pass->sample, 0, &frame->sums);
		else if (pass->sample)
			failed = pass->sample;
	}
	if (failed && !buffer_size(&frame->sums.items))
		capture_collect(failed, 0, &frame->sums);
	wait_for_room(sending);
}

/* No other thread touches a frame that has closed and finished, until its passes are gone. */
void regions_report(struct device *device)
{
	struct sending sending = { .device = device,
				   .deadline_ns = now_ns() + CONGESTION_PATIENCE_NS };
	struct frame_state *frame;

	pthread_mutex_lock(&device->lock);
	while ((frame = frames_oldest(&device->frames)) && !frame->running &&
	       buffer_size(&frame->region_passes)) {
		pthread_mutex_unlock(&device->lock);
		if (device->plan_flags & PLAN_FRAMES)
			decode_frame(&sending, frame);
		array_for_each(struct frame_pass, pass, &frame->region_passes)
			if (pass->sample)
				capture_recycle(pass->sample);
		pthread_mutex_lock(&device->lock);
		array_clear(&frame->region_passes);
		report_finished_frames(device);
	}
	pthread_mutex_unlock(&device->lock);
}
