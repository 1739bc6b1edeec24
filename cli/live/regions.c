/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "cli/base/print.h"
#include "cli/live/regions.h"
#include "protocol/util.h"

static const char *const reasons[] = {
	[GPUC_SKIP_REUSABLE] = "the command buffer is not one-time-submit",
	[GPUC_SKIP_MULTIVIEW] = "multiview passes cannot be captured",
	[GPUC_SKIP_SUSPENDED] = "suspended and resumed passes cannot be captured",
	[GPUC_SKIP_OFFSET] = "the render area does not start at 0, 0",
	[GPUC_SKIP_PROTECTED] = "protected passes cannot be captured",
	[GPUC_SKIP_DENSITY_MAP] = "passes with a fragment density map cannot be captured",
	[GPUC_SKIP_QUEUE_FAMILY] = "the queue lacks one of the counters",
	[GPUC_SKIP_TOO_LARGE] = "the grid is too large; ask for fewer counters",
	[GPUC_SKIP_TOO_MANY] = "too many captured passes were in flight",
	[GPUC_SKIP_NO_MEMORY] = "there was no memory for the counters",
	[GPUC_SKIP_DRIVER_LIMITS] =
		"the driver's region size, alignments or counter limit make no sense",
	[GPUC_SKIP_NO_DATA] = "the driver wrote only zeros",
	[GPUC_SKIP_UNKNOWN_ORDER] =
		"the driver does not say where regions lie, so there are only totals",
	[GPUC_SKIP_OVERFLOW] = "gpucd did not take the grid in time, so there are only totals",
};

void regions_request(struct gpuc_request *request, uint32_t flags,
		     const struct region_options *options)
{
	flags |= options->wants_grids ? GPUC_REQUEST_REGIONS : 0;
	flags |= options->serializes ? GPUC_REQUEST_SERIALIZE_REGIONS : 0;
	gpuc_request_set_flags(request, flags);
	gpuc_request_set_capture_interval(request, MIN(options->interval, UINT32_MAX));
}

bool regions_count(struct region_tally *tally, const struct gpuc_regions *regions)
{
	enum gpuc_skip skip = gpuc_regions_get_skip(regions);

	return skip < ARRAY_LENGTH(reasons) && tally->passes[skip]++ == 0 && skip != GPUC_SKIP_NONE;
}

void regions_explain_skip(const struct gpuc_regions *regions)
{
	print_error("no regions for '%s' of %s, or others like it: %s",
		    gpuc_regions_get_pass(regions), gpuc_regions_get_process(regions),
		    reasons[gpuc_regions_get_skip(regions)]);
}

void regions_summarise(const struct region_tally *tally)
{
	for (size_t skip = GPUC_SKIP_NONE + 1; skip < ARRAY_LENGTH(reasons); skip++)
		if (tally->passes[skip])
			print_error("no regions for %" PRIu64 " render pass%s: %s",
				    tally->passes[skip], tally->passes[skip] == 1 ? "" : "es",
				    reasons[skip]);
}
