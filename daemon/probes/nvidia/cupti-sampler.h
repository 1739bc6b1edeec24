/* SPDX-License-Identifier: MIT */
/* One run of a GPU's PM sampler: some metrics that fit one pass, at one interval. */
#pragma once

#include "daemon/probes/nvidia/cupti-library.h"

/* Zero is stopped. */
struct sampler {
	CUpti_PmSampling_Object *object;
	struct config config;
	bool started;
	struct buffer metrics; /* of const char * */
	uint64_t interval_ns;

	/* What the last decode gave. */
	uint8_t *image;
	size_t image_size, capacity;
	uint64_t decoded_ns, realtime_offset_ns;
	bool begins_split, ends_split;
};

/*
 * Takes the hardware, in about 150 ms of CPU time. The names must outlive the run. Returns -EBUSY
 * if another program has it. After any error from these functions, stop the sampler.
 */
int sampler_start(struct sampler *sampler, const struct chip *chip, const struct buffer *metrics,
		  uint64_t interval_ns, size_t hardware_size);
void sampler_stop(struct sampler *sampler);

/* Fetches the samples since the last call. Returns how many, or -ENOBUFS if they overflowed. */
int sampler_decode(struct sampler *sampler);

/*
 * Read them in order. Each has a number for each metric: NaN where this GPU lacks the unit that
 * counts it. Returns 1, or 0 for one that is not whole.
 */
int sampler_read(struct sampler *sampler, size_t index, struct interval *ret_time,
		 double *ret_numbers);
