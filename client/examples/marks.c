/* SPDX-License-Identifier: MIT */
/* Marks its own frames and views, without Vulkan. Try: gpuc run -- ./marks 100 */
#include <gpuc.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

static void draw_view(struct gpuc_marker *marker, bool ui_only)
{
	gpuc_marker_add_view(marker, ui_only);
	nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
	struct gpuc_marker *marker;

	if (gpuc_marker_new(NULL, &marker) < 0)
		return 1;
	for (long i = 0; i < count; i++) {
		gpuc_marker_begin_frame(marker);
		draw_view(marker, false);
		draw_view(marker, true);
		gpuc_marker_end_frame(marker, NAN); /* or its GPU time, if you measure that */
	}
	gpuc_marker_free(marker);
	return 0;
}
