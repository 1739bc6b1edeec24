/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "counters/sampler.h"

/* The daemon has taken the lease away by then. */
#define RECALL_PATIENCE_NS NS_PER_S

struct capture *capture_open_backend(const struct capture_backend *calls,
				     const struct capture_gpu *gpu, uint32_t family)
{
	struct sampler *sampler = calloc(1, sizeof(*sampler));

	if (!sampler)
		return NULL;
	pthread_mutex_init(&sampler->lock, NULL);
	sampler->base = (struct capture){ .resolves = "",
					  .needs.extension = calls->extension,
					  .family = family,
					  .measures_passes = calls->decode };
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
	struct sampler *sampler = sampler_of(capture);
	autounlock pthread_mutex_t *lock = hold(&sampler->lock);

	if (sampler->calls->resolve)
		return sampler->calls->resolve(sampler->backend, name, why);
	snprintf(why, TEXT_SIZE, "this program's driver has no raw events");
	return -ENOENT;
}

void sampler_unref_pass(struct sampler *sampler, struct pass *pass)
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
	pass->first = sampler->first;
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
		sampler_unref_pass(sampler, sampler->passes[i]);
	free(sampler->passes);
	free(sampler->weights);
	rotation_reset(&sampler->rotation);
	sampler->passes = NULL;
	sampler->weights = NULL;
	sampler->pass_count = 0;
}

static void update_sampling(struct sampler *sampler)
{
	sampler->sampling = sampler->pass_count && (sampler->slice || sampler->calls->decode);
}

void capture_plan(struct capture *capture, const struct plan *plan, uint32_t first)
{
	struct sampler *sampler = sampler_of(capture);
	autounlock pthread_mutex_t *lock = hold(&sampler->lock);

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

	pthread_mutex_lock(&sampler->lock);
	sampler->slice = sampler->acquired ? slice : 0;
	sampler->busy = !sampler->acquired;
	update_sampling(sampler);
	pthread_mutex_unlock(&sampler->lock);
	return sampler->acquired;
}

bool capture_release(struct capture *capture)
{
	struct sampler *sampler = sampler_of(capture);

	pthread_mutex_lock(&sampler->lock);

	bool idle = !sampler->slots_taken;

	sampler->slice = 0;
	update_sampling(sampler);
	pthread_mutex_unlock(&sampler->lock);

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
	struct sampler *sampler = sampler_of(capture);
	autounlock pthread_mutex_t *lock = hold(&sampler->lock);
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
