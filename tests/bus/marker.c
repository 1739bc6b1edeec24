/* SPDX-License-Identifier: MIT */
/* marker FPS [TIME_MS]: marks frames of three views, one of them UI, until it is killed. */
#include <err.h>
#include <gpuc.h>
#include <math.h>

#include "protocol/util.h"

int main(int argc, char **argv)
{
	struct gpuc_marker *marker;

	if (argc < 2 || gpuc_marker_new(NULL, &marker) < 0)
		errx(EXIT_FAILURE, "usage: marker FPS [TIME_MS]");

	uint64_t period_ns = (uint64_t)((double)NS_PER_S / strtod(argv[1], NULL));
	double time_ms = argc > 2 ? strtod(argv[2], NULL) : NAN;

	for (uint64_t due_ns = now_ns();; due_ns += period_ns) {
		sleep_until(due_ns);
		for (int view = 0; view < 3; view++)
			gpuc_marker_add_view(marker, view == 2);
		gpuc_marker_end_frame(marker, time_ms);
	}
}
