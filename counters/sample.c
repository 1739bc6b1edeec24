/* SPDX-License-Identifier: MIT */
/* One sample, from its command buffer to its frame. */
#include "counters/sampler.h"

static struct sample_slot *slot_of(struct capture_sample *sample)
{
	return container_of(sample, struct sample_slot, base);
}

static struct sample_slot *take_slot(struct sampler *sampler)
{
	struct sample_slot *slot = sampler->free_slots;
	uint32_t limit = sampler->calls->samples_max;

	if (slot) {
		sampler->free_slots = slot->next_free;
	} else if (sampler->slots_made < (limit ? limit : CAPTURE_SAMPLES_MAX)) {
		slot = &sampler->slots[sampler->slots_made++];
		slot->base.slot = slot - sampler->slots;
		slot->base.backend = sampler->backend;
		slot->sampler = sampler;
	}
	return slot;
}

struct capture_sample *capture_take(struct capture *capture)
{
	if (!sampler_of(capture)->sampling)
		return NULL;

	struct sampler *sampler = sampler_of(capture);
	autounlock pthread_mutex_t *lock = hold(&sampler->lock);
	const struct capture_backend *calls = sampler->calls;

	if (!sampler->sampling)
		return NULL;

	struct pass *pass = sampler->passes[rotation_pick(&sampler->rotation, sampler->turn,
							  sampler->weights, sampler->pass_count)];

	if (!pass ||
	    (pass->prepared && calls->skips && calls->skips(sampler->backend, &pass->base)))
		return NULL;

	struct sample_slot *slot = take_slot(sampler);

	if (!slot)
		return NULL;
	sampler->slots_taken++;
	pass->references++;
	slot->pass = pass;
	slot->base.pass = &pass->base;
	slot->slice = sampler->slice;
	slot->pinned = sampler->pinned;
	slot->progress = SAMPLE_TAKEN;
	return &slot->base;
}

void capture_begin(struct capture_sample *sample, VkCommandBuffer commands)
{
	struct sample_slot *slot = slot_of(sample);
	const struct capture_backend *calls = slot->sampler->calls;

	sample->commands = commands;
	if (slot->pass->prepared && (!calls->begin || calls->begin(sample) >= 0))
		slot->progress = SAMPLE_OPEN;
	else
		slot->progress = SAMPLE_FAILED;
}

static void end_as(struct sample_slot *slot, enum progress progress)
{
	if (slot->progress != SAMPLE_OPEN)
		return;
	if (slot->sampler->calls->end)
		slot->sampler->calls->end(&slot->base, progress == SAMPLE_ABANDONED);
	slot->progress = progress;
}

void capture_end(struct capture_sample *sample)
{
	end_as(slot_of(sample), SAMPLE_ENDED);
}

void capture_execute_secondaries(struct capture_sample *sample)
{
	if (!slot_of(sample)->sampler->calls->spans_secondaries)
		end_as(slot_of(sample), SAMPLE_ABANDONED);
}

const void *capture_begin_render_pass(struct capture_sample *sample,
				      const struct capture_render_pass *pass, const void *next)
{
	struct sample_slot *slot = slot_of(sample);
	const struct capture_backend *calls = slot->sampler->calls;

	if (slot->progress == SAMPLE_OPEN && calls->begin_render_pass)
		return calls->begin_render_pass(sample, pass, next);

	/* Nothing may be recorded after a pass is suspended, and a query cannot end inside one. */
	if (pass->suspends_or_resumes)
		end_as(slot, SAMPLE_ABANDONED);
	if (pass->may_run_secondaries)
		capture_execute_secondaries(sample);
	return next;
}

void capture_end_render_pass(struct capture_sample *sample)
{
	struct sample_slot *slot = slot_of(sample);

	if (slot->progress == SAMPLE_OPEN && slot->sampler->calls->end_render_pass)
		slot->sampler->calls->end_render_pass(sample);
}

void capture_collect(struct capture_sample *sample, uint64_t time_ns, struct frame_sums *sums)
{
	struct sample_slot *slot = slot_of(sample);
	struct sampler *sampler = slot->sampler;
	autounlock pthread_mutex_t *lock = hold(&sampler->lock);
	struct pass *pass = slot->pass;

	if (slot->progress == SAMPLE_ABANDONED) {
		sums->abandoned++;
		return;
	}
	/* The daemon believes one slice a frame, and only the latest. */
	if (slot->slice < sums->slice)
		return;
	if (slot->slice > sums->slice)
		frame_sums_forget_samples(sums);
	sums->slice = slot->slice;

	bool read = slot->progress == SAMPLE_ENDED &&
		    sampler->calls->read(sample, pass->values, &time_ns) >= 0;

	for (uint32_t i = 0; i < pass->base.count; i++) {
		const struct counter_info *info = &sampler->base.offer.counters[pass->counters[i]];
		struct value value =
			read ? pass->values[i] : value_missing(GPUC_STATUS_FAILED, info->unit);

		value.flags |= slot->pinned ? GPUC_VALUE_CLOCKS_PINNED : 0;
		frame_sums_add(sums, sampler->first + pass->counters[i], info->combine, &value,
			       time_ns);
	}
}

void capture_recycle(struct capture_sample *sample)
{
	struct sample_slot *slot = slot_of(sample);
	struct sampler *sampler = slot->sampler;
	autounlock pthread_mutex_t *lock = hold(&sampler->lock);

	if (sampler->calls->recycle)
		sampler->calls->recycle(sample);
	sampler_unref_pass(sampler, slot->pass);
	slot->progress = SAMPLE_FREE;
	slot->next_free = sampler->free_slots;
	sampler->free_slots = slot;
	sampler->slots_taken--;
}

enum gpuc_skip capture_check_pass(struct capture *capture, const struct capture_render_pass *pass)
{
	return sampler_of(capture)->calls->check_pass(pass);
}

enum gpuc_skip capture_decode(struct capture_sample *sample, capture_grid_sink *sink, void *data)
{
	struct sample_slot *slot = slot_of(sample);

	if (!slot->pass->prepared)
		return GPUC_SKIP_NO_MEMORY;
	return slot->sampler->calls->decode(sample, slot->pass->first, sink, data);
}

bool capture_has_totals(struct capture_sample *sample)
{
	struct sample_slot *slot = slot_of(sample);

	return slot->pass->prepared && slot->sampler->calls->has_totals(sample);
}
