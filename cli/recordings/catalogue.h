/* SPDX-License-Identifier: MIT */
/* The devices, subjects and counters of a recording, found by the text that its lines hold. */
#pragma once

#include "cli/recordings/recording.h"

struct known_subject {
	struct subject subject;
	bool wanted;
	double last_index, last_begin_time;
};

struct catalogue *catalogue_new(const struct filter *filter);
void catalogue_free(struct catalogue *catalogue);

void catalogue_add_device(struct catalogue *catalogue, const char *id, const char *name);

/* These add what is new, and return NULL past SUBJECTS_MAX and COUNTERS_MAX. */
struct known_subject *catalogue_get_subject(struct catalogue *catalogue, bool has_frames,
					    uint32_t pid, uint32_t context, const char *process,
					    const char *device);
/* A new counter has no description yet. */
struct counter *catalogue_get_counter(struct catalogue *catalogue, const char *name);
