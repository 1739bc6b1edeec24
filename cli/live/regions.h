/* SPDX-License-Identifier: MIT */
/* The options of run and frames for per-region counters, and what those commands say of them. */
#pragma once

#include <gpuc.h>

struct region_options {
	bool wants_grids, serializes;
	uint64_t interval;
};

/* clang-format off */
#define REGION_OPTIONS(options) \
	{ "regions", 0, NULL, "record a grid of per-region counters for each pass", \
	  parse_flag, &(options).wants_grids }, \
	{ "serialize-regions", 0, NULL, "run captured regions one by one, for steadier counts", \
	  parse_flag, &(options).serializes }, \
	{ "capture-interval", 0, "N", "capture regions in about 1 of N frames (16)", \
	  parse_count, &(options).interval }
/* clang-format on */

/* Sets the request's flags to these and the options' own. */
void regions_request(struct gpuc_request *request, uint32_t flags,
		     const struct region_options *options);

struct region_tally {
	uint64_t passes[GPUC_SKIP_OVERFLOW + 1]; /* by enum gpuc_skip */
};

/* Returns whether this is the first pass that was skipped for its reason. */
bool regions_count(struct region_tally *tally, const struct gpuc_regions *regions);

/* Both write to stderr. */
void regions_explain_skip(const struct gpuc_regions *regions);
void regions_summarise(const struct region_tally *tally);
