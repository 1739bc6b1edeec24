/* SPDX-License-Identifier: MIT */
/* Marks 20 frames. In frame N the first stand-in GPU reads N + 1 million bytes, in 650 us. */
#include <gpuc.h>
#include <math.h>

#include "tests/nvidia/stand-in.h"
#include "tests/nvidia/work.h"

#define FRAMES 20

/* The sampler must know of work before its time comes, or a decode could pass over it. */
static bool submit(int queue, struct work *work)
{
	uint64_t lead_ns = 50 * NS_PER_US;
	off_t end = lseek(queue, 0, SEEK_END);

	do {
		lead_ns *= 2;
		work->begin_ns = now_ns() + lead_ns;
		work->end_ns = work->begin_ns + 650 * NS_PER_US;
		if (pwrite(queue, work, sizeof(*work), end) != sizeof(*work))
			return false;
	} while (now_ns() > work->begin_ns);
	return true;
}

int main(void)
{
	autoclose int queue = gpu_open(1, "work", O_WRONLY | O_CREAT);
	struct gpuc_marker *marker;
	bool ok = true;

	if (gpuc_marker_new("pci-0000:01:00.0", &marker) < 0)
		return EXIT_FAILURE;
	for (int i = 0; ok && i < FRAMES; i++) {
		struct work work = { .bytes = 1e6 * (i + 1) };

		gpuc_marker_begin_frame(marker);
		ok = submit(queue, &work);
		sleep_until(work.end_ns);
		gpuc_marker_end_frame(marker, NAN);
		sleep_until(now_ns() + NS_PER_MS);
	}
	gpuc_marker_free(marker);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
