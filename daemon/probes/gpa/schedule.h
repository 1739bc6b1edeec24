/* SPDX-License-Identifier: MIT */
/* The daemon's plan as passes that take turns, and the readings that go back for it. */
#pragma once

#include "counters/amd/pass.h"
#include "counters/rotation.h"
#include "daemon/probes/probe.h"

struct gpa_pass {
	struct amd_pass events;
	struct buffer rows; /* of uint32_t: where each of its counters is among the readings */
};

/* Zero is empty. */
struct gpa_schedule {
	uint64_t period_ns;
	uint32_t turns_per_period; /* 0 if one turn spans many periods */
	bool streams;
	const float *weights;
	struct rotation rotation;
	struct buffer passes;   /* of struct gpa_pass */
	struct buffer readings; /* one for each planned counter */
	struct buffer values;
};

/* The plan is the lane's, so it is sorted by counter and outlives the schedule. */
void gpa_schedule_make(struct gpa_schedule *schedule, const struct amd_bank *bank,
		       const struct plan *plan);
void gpa_schedule_release(struct gpa_schedule *schedule);

const struct gpa_pass *gpa_schedule_pass(struct gpa_schedule *schedule, uint64_t turn);

/* When a turn that starts now should end. Turns end with periods, so that none straddles two. */
uint64_t gpa_schedule_turn_end(const struct gpa_schedule *schedule, uint64_t now_ns);

/* Each sets all the readings. The counters that a pass lacks are `not_scheduled`. */
void gpa_schedule_set_missing(struct gpa_schedule *schedule, enum gpuc_status why);
void gpa_schedule_set_counts(struct gpa_schedule *schedule, const struct gpa_pass *pass,
			     const uint64_t *counts, uint64_t duration_ns, uint8_t flags);
