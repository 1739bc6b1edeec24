/* SPDX-License-Identifier: MIT */
/* Frame times by device and process name. Empty when zeroed. */
#pragma once

#include "cli/metrics/page.h"

struct histograms {
	struct program_times *items;
	size_t count;
	uint64_t lost;
};

void histograms_add(struct histograms *histograms, const struct gpuc_frame *frame);
void histograms_publish(struct histograms *histograms, struct page *page);
void histograms_release(struct histograms *histograms);
