/* SPDX-License-Identifier: MIT */
/* What gpuc run prints at the end: the frames of each process on each device. Empty when zeroed. */
#pragma once

#include <gpuc.h>
#include <stdio.h>

struct summary {
	struct summary_entry *entries;
	size_t count;
};

/* Every frame must have the same counters. */
void summary_add(struct summary *summary, const struct gpuc_frame *frame);
void summary_print(struct summary *summary, const struct gpuc_list *devices,
		   const struct gpuc_list *counters, FILE *stream);
void summary_release(struct summary *summary);
