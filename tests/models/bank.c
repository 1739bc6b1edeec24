/* SPDX-License-Identifier: MIT */
/* The counter bank and the clock mode of an AMD chip. */
#include "tests/models/amd.h"

/* A real GPU finishes a sample even if its process is stopped, or never asks. */
#define LONGEST_SUBMISSION_NS (100 * NS_PER_MS)

/* From gfx11 on, only a profile level starts the counters' clock. */
static bool is_counting(void)
{
	return gpu->bank.counting && (choice.model == MODEL_NAVI21 ||
				      gpu_clock_mode() != VK_GPA_DEVICE_CLOCK_MODE_DEFAULT_AMD);
}

/* When the history is full, every second moment goes. Totals stay exact. */
static void remember(struct bank *bank)
{
	if (bank->history_length == HISTORY_LENGTH) {
		for (size_t i = 1; i < HISTORY_LENGTH / 2; i++)
			bank->history[i] = bank->history[2 * i];
		bank->history_length = HISTORY_LENGTH / 2;
	}
	bank->history[bank->history_length++] = (struct moment){ gpu->cycle, bank->counts };
}

static void pass(uint64_t cycles, const struct counts *work)
{
	struct bank *bank = &gpu->bank;

	gpu->cycle += cycles;
	if (is_counting()) {
		for (size_t i = 0; i < Q_COUNT; i++)
			bank->counts.of[i] += work->of[i];
		bank->counts.of[Q_CYCLES] += cycles;
	}
	if (bank->tracing)
		remember(bank);
}

uint64_t bank_now(void)
{
	uint64_t now = now_ns() * CYCLES_PER_NS;
	uint64_t idle = now > gpu->cycle ? now - gpu->cycle : 0;
	struct counts work = { 0 };

	if (has_variant(VARIANT_HOT)) {
		work.of[Q_BUSY] = idle;
		work.of[Q_VALU_CYCLES] = idle * 2 * chip()->compute_units;
	}
	pass(idle, &work);
	return gpu->cycle;
}

void bank_add(const struct counts *work)
{
	if (!gpu->bank.counting)
		return;
	bank_now();
	pass(work->of[Q_BUSY], work);
}

static void check_overlap(const struct device *device)
{
	const struct bank *bank = &gpu->bank;
	bool is_open = bank->counting && gpu_is_claimed(CLAIM_SAMPLE);
	bool is_running = bank->sampler != device->number && now_ns() < bank->in_use_until &&
			  gpu_is_claimed(CLAIM_RUNNING);

	gpu->overlaps += is_open || is_running;
	if (has_variant(VARIANT_OVERLAP))
		return;
	require(!is_open, "overlap", "a counter sample began while another was open");
	require(!is_running, "overlap",
		"a counter sample was submitted before that of another device had finished");
}

void bank_begin(struct batch *batch, struct bank_setup setup)
{
	struct device *device = batch->device;
	struct bank *bank = &gpu->bank;

	check_overlap(device);
	bank_now();
	gpu_claim(device->claims, CLAIM_SAMPLE);
	gpu->samples++;
	gpu->traces += setup.tracing;
	bank->counting = true;
	bank->tracing = setup.tracing;
	bank->counts_blits = setup.counts_blits;
	bank->stages = setup.stages;
	bank->sampler = device->number;
	bank->counts = (struct counts){ 0 };
	bank->history_length = 0;
	remember(bank);
}

/* Whoever ends a sample reads what is there, and switches everything off. */
struct counts bank_end(struct batch *batch)
{
	struct device *device = batch->device;
	struct bank *bank = &gpu->bank;

	bank_now();

	struct counts counts = bank->counts;

	if (!bank->tracing)
		bank->history_length = 0;
	bank->counting = bank->tracing = false;
	bank->counts = (struct counts){ 0 };
	bank->sampler = device->number;
	bank->in_use_until = now_ns() + LONGEST_SUBMISSION_NS;
	gpu_unclaim(device->claims, CLAIM_SAMPLE);
	gpu_claim(device->claims, CLAIM_RUNNING);
	device->last_sample = batch->serial;
	if (has_variant(VARIANT_LOST)) {
		device->is_lost = true;
		gpu_unclaim(device->claims, CLAIM_RUNNING);
	}
	return counts;
}

void bank_finish(struct batch *batch, const struct op *op)
{
	if (batch->serial == batch->device->last_sample)
		gpu_unclaim(batch->device->claims, CLAIM_RUNNING);
}

/* As in the kernel, one context owns the level, and all others are refused. */
VkResult bank_set_clock(struct device *device, VkGpaDeviceClockModeAMD mode)
{
	bool is_default = mode == VK_GPA_DEVICE_CLOCK_MODE_DEFAULT_AMD;

	gpu_lock();
	bank_now();

	VkGpaDeviceClockModeAMD before = gpu_clock_mode();
	bool is_granted = (!has_variant(VARIANT_BUSY) || (is_default && before != mode)) &&
			  gpu_claim(device->claims, CLAIM_CLOCK);

	if (is_granted) {
		gpu->clock_changes += mode != before;
		gpu->clock_mode = mode;
		gpu->clock_owner = getpid();
		if (is_default)
			gpu_unclaim(device->claims, CLAIM_CLOCK);
	}
	gpu_unlock();
	return is_granted ? VK_SUCCESS : VK_ERROR_UNKNOWN;
}
