/* SPDX-License-Identifier: MIT */
/* What lies behind capture.h. capture.c keeps the plan and the lease, and sample.c the samples. */
#pragma once

#include <stdatomic.h>

#include "counters/backend.h"
#include "counters/lock.h"
#include "counters/rotation.h"
#include "protocol/util.h"

struct pass {
	struct capture_pass base;
	uint32_t references; /* the plan's, and each sample's */
	uint32_t first;      /* as for capture_plan() */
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

static inline struct sampler *sampler_of(struct capture *capture)
{
	return container_of(capture, struct sampler, base);
}

/* With the lock held. Takes NULL. */
void sampler_unref_pass(struct sampler *sampler, struct pass *pass);
