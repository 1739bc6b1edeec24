/* SPDX-License-Identifier: MIT */
/*
 * Per-region counters, for a capture that measures render passes. A capture keeps other programs
 * off the GPU, so only some frames have one. The program's threads only chain and hand on samples:
 * the collector's thread decodes them.
 */
#pragma once

#include <stdatomic.h>

#include "counters/capture.h"
#include "counters/rotation.h"
#include "layer/outline.h"

struct bracket;
struct device;
struct recording;

struct region_schedule {
	atomic_bool is_due; /* in the frame that is being recorded */
	uint32_t interval;  /* guarded by the device's lock, as is all below */
	uint64_t frame;
	struct rotation rotation; /* between frames with a capture and without */
	uint64_t capture_end_ns;  /* of the GPU work of the last captured frame to be reported */
};

/* Before a pass begins. Returns the pNext for its begin info. */
const void *regions_begin_pass(struct recording *recording, struct capture_render_pass *pass,
			       const void *next);
void regions_end_pass(struct recording *recording);
void regions_include(struct recording *recording, const struct recording *secondary);
/* Recycles the samples that no frame has taken. */
void regions_forget(struct recording *recording);

/* These need the device's lock. */
void regions_follow_plan(struct device *device, uint32_t interval);
void regions_next_frame(struct device *device);
/* As the recording's pass number `index` is replayed, in a batch whose end will be seen. */
void regions_submit_pass(struct recording *recording, uint32_t index, const struct replay *replay,
			 const struct bracket *bracket);
/* Gives the samples that went with this bracket back to their recordings. */
void regions_withdraw(const struct bracket *bracket);

/* Sends the grids of finished frames, and then those frames. It takes the lock. */
void regions_report(struct device *device);
