/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "counters/backend.h"
#include "counters/rotation.h"
#include "protocol/util.h"

/* The daemon has taken the lease away by then. */
#define RECALL_PATIENCE_NS NS_PER_S

struct pass {
	struct capture_pass base;
	uint32_t references; /* the plan's, and each sample's */
	bool prepared;
	struct value *values; /* room for one sample's */
	uint32_t counters[];
};

enum progress {
	SAMPLE_FREE,
	SAMPLE_TAKEN,
	SAMPLE_OPEN,
	SAMPLE_ENDED,
	SAMPLE_ABANDONED,
	SAMPLE_FAILED,
};

struct sample_slot {
	struct capture_sample base;
	struct sampler *sampler;
	struct pass *pass;
	uint64_t slice;
	bool pinned;
	enum progress progress;
	struct sample_slot *next_free;
};

struct sampler {
	struct capture base;
	const struct capture_backend *calls;
	void *backend;
	uint64_t recalled_ns;
	bool acquired;
	atomic_bool pinned, sampling;

	pthread_mutex_t lock; /* for the offer, and all below */
	struct pass **passes;
	float *weights;
	uint32_t pass_count, first;
	struct rotation rotation;
	_Atomic uint64_t turn;
	uint64_t slice; /* while new samples may start */
	bool busy;
	uint32_t slots_made, slots_taken;
	struct sample_slot *free_slots;
	struct sample_slot slots[CAPTURE_SAMPLES_MAX];
};

static void unlock_indirect(struct sampler **sampler)
{
	pthread_mutex_unlock(&(*sampler)->lock);
}

static struct sampler *sampler_of(struct capture *capture)
{
	return container_of(capture, struct sampler, base);
}

static struct sample_slot *slot_of(struct capture_sample *sample)
{
	return container_of(sample, struct sample_slot, base);
}

static struct sampler *lock(struct sampler *sampler)
{
	pthread_mutex_lock(&sampler->lock);
	return sampler;
}

#define autounlock __attribute__((cleanup(unlock_indirect)))

struct capture *capture_open_backend(const struct capture_backend *calls,
				     const struct capture_gpu *gpu, uint32_t family)
{
	struct sampler *sampler = calloc(1, sizeof(*sampler));

	if (!sampler)
		return NULL;
	pthread_mutex_init(&sampler->lock, NULL);
	sampler->base = (struct capture){ .resolves = "",
					  .needs.extension = calls->extension,
					  .family = family };
	sampler->calls = calls;
	sampler->backend = calls->open(gpu, &sampler->base);
	if (sampler->backend)
		return &sampler->base;
	capture_close(&sampler->base);
	return NULL;
}

int capture_attach(struct capture *capture, VkDevice device, PFN_vkGetDeviceProcAddr get_proc)
{
	struct sampler *sampler = sampler_of(capture);

	return sampler->calls->attach(sampler->backend, device, get_proc);
}

int capture_resolve(struct capture *capture, const char *name, char why[TEXT_SIZE])
{
	autounlock struct sampler *sampler = lock(sampler_of(capture));

	if (sampler->calls->resolve)
		return sampler->calls->resolve(sampler->backend, name, why);
	snprintf(why, TEXT_SIZE, "this program's driver has no raw events");
	return -ENOENT;
}

static void unref_pass(struct sampler *sampler, struct pass *pass)
{
	if (!pass || --pass->references)
		return;
	if (pass->prepared)
		sampler->calls->discard(sampler->backend, &pass->base);
	free(pass->values);
	free(pass);
}

static bool entry_is_in_pass(const struct sampler *sampler, const struct plan_entry *entry,
			     uint32_t number)
{
	const struct offer *offer = &sampler->base.offer;
	uint32_t counter = entry->counter - sampler->first;

	return entry->pass == number && counter < offer->counter_count &&
	       !*offer->counters[counter].formula;
}

static struct pass *make_pass(struct sampler *sampler, const struct plan *plan, uint32_t number)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < plan->entry_count; i++)
		count += entry_is_in_pass(sampler, &plan->entries[i], number);

	struct pass *pass = count ? calloc(1, sizeof(*pass) + count * sizeof(uint32_t)) : NULL;

	if (!pass)
		return NULL;
	pass->references = 1;
	pass->base.counters = pass->counters;
	for (uint32_t i = 0; i < plan->entry_count; i++)
		if (entry_is_in_pass(sampler, &plan->entries[i], number))
			pass->counters[pass->base.count++] =
				plan->entries[i].counter - sampler->first;
	pass->values = calloc(count, sizeof(*pass->values));
	pass->prepared =
		pass->values && sampler->calls->prepare(sampler->backend, &pass->base) >= 0;
	return pass;
}

static void drop_passes(struct sampler *sampler)
{
	for (uint32_t i = 0; i < sampler->pass_count; i++)
		unref_pass(sampler, sampler->passes[i]);
	free(sampler->passes);
	free(sampler->weights);
	rotation_reset(&sampler->rotation);
	sampler->passes = NULL;
	sampler->weights = NULL;
	sampler->pass_count = 0;
}

static void update_sampling(struct sampler *sampler)
{
	sampler->sampling = sampler->pass_count && (sampler->slice || sampler->calls->exclusive);
}

void capture_plan(struct capture *capture, const struct plan *plan, uint32_t first)
{
	autounlock struct sampler *sampler = lock(sampler_of(capture));

	drop_passes(sampler);
	sampler->first = first;
	if (plan->pass_count) {
		sampler->passes = calloc(plan->pass_count, sizeof(*sampler->passes));
		sampler->weights = calloc(plan->pass_count, sizeof(*sampler->weights));
	}
	if (sampler->passes && sampler->weights)
		sampler->pass_count = plan->pass_count;
	for (uint32_t i = 0; i < sampler->pass_count; i++) {
		sampler->passes[i] = make_pass(sampler, plan, i);
		sampler->weights[i] = plan->weights[i];
	}
	update_sampling(sampler);
}

static void let_go(struct sampler *sampler)
{
	if (sampler->acquired && sampler->calls->release)
		sampler->calls->release(sampler->backend);
	sampler->acquired = false;
	sampler->pinned = false;
}

bool capture_acquire(struct capture *capture, uint64_t slice)
{
	struct sampler *sampler = sampler_of(capture);

	if (!sampler->acquired) {
		int r = sampler->calls->acquire ? sampler->calls->acquire(sampler->backend) : 0;

		sampler->acquired = r >= 0;
		sampler->pinned = r > 0;
	}
	sampler->recalled_ns = 0;

	lock(sampler);
	sampler->slice = sampler->acquired ? slice : 0;
	sampler->busy = !sampler->acquired;
	update_sampling(sampler);
	unlock_indirect(&sampler);
	return sampler->acquired;
}

bool capture_release(struct capture *capture)
{
	struct sampler *sampler = lock(sampler_of(capture));
	bool idle = !sampler->slots_taken;

	sampler->slice = 0;
	update_sampling(sampler);
	unlock_indirect(&sampler);

	/* An idle program can keep a command buffer open for ever, and must not pin the clocks. */
	if (!sampler->recalled_ns)
		sampler->recalled_ns = now_ns();
	if (idle || (sampler->calls->releases_early &&
		     now_ns() - sampler->recalled_ns >= RECALL_PATIENCE_NS))
		let_go(sampler);
	return idle;
}

bool capture_pins_clocks(struct capture *capture)
{
	return sampler_of(capture)->pinned;
}

void capture_next_frame(struct capture *capture, uint64_t frame_index)
{
	atomic_store_explicit(&sampler_of(capture)->turn, frame_index, memory_order_relaxed);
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

	autounlock struct sampler *sampler = lock(sampler_of(capture));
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
	autounlock struct sampler *sampler = lock(slot->sampler);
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
	autounlock struct sampler *sampler = lock(slot->sampler);

	if (sampler->calls->recycle)
		sampler->calls->recycle(sample);
	unref_pass(sampler, slot->pass);
	slot->progress = SAMPLE_FREE;
	slot->next_free = sampler->free_slots;
	sampler->free_slots = slot;
	sampler->slots_taken--;
}

/* Gives every planned counter the reason why the frame has no sample. */
static void excuse(struct sampler *sampler, struct frame_sums *sums, enum gpuc_status why)
{
	for (uint32_t i = 0; i < sampler->pass_count; i++) {
		const struct pass *pass = sampler->passes[i];

		for (uint32_t j = 0; pass && j < pass->base.count; j++) {
			const struct counter_info *info =
				&sampler->base.offer.counters[pass->counters[j]];
			struct value value = value_missing(why, info->unit);

			frame_sums_add(sums, sampler->first + pass->counters[j], info->combine,
				       &value, 0);
		}
	}
}

uint64_t capture_report(struct capture *capture, struct frame_sums *sums, struct buffer *readings)
{
	autounlock struct sampler *sampler = lock(sampler_of(capture));
	uint64_t slice = sums->slice;

	if (!buffer_size(&sums->items)) {
		if (sums->buffers && sums->eligible <= sums->abandoned)
			excuse(sampler, sums, GPUC_STATUS_UNSUPPORTED);
		else if (sampler->busy)
			excuse(sampler, sums, GPUC_STATUS_BUSY);
		slice = sampler->slice;
	}
	frame_sums_read(sums, readings);
	frame_sums_forget_samples(sums);
	*sums = (struct frame_sums){ .items = sums->items };
	return slice;
}

void capture_close(struct capture *capture)
{
	if (!capture)
		return;

	struct sampler *sampler = sampler_of(capture);

	for (uint32_t i = 0; i < sampler->slots_made; i++)
		if (sampler->slots[i].progress != SAMPLE_FREE)
			capture_recycle(&sampler->slots[i].base);
	drop_passes(sampler);
	let_go(sampler);
	if (sampler->backend)
		sampler->calls->close(sampler->backend);
	offer_release(&capture->offer);
	pthread_mutex_destroy(&sampler->lock);
	free(sampler);
}
