/* SPDX-License-Identifier: MIT */
/* Times how long the caller's next frames take from the GPU's last work to an unbatched client. */
#include <gpuc.h>

#include "bench/measure.h"

#define WARM_UP 100
#define FRAMES 2000
#define PATIENCE_MS 30000

static bool next_delay(struct gpuc_client *client, double *ret_us)
{
	const struct gpuc_event *event;

	while (gpuc_client_next_event(client, PATIENCE_MS, &event) > 0) {
		double now_ms = (double)now_ns() / NS_PER_MS;
		const struct gpuc_frame *frame = gpuc_event_get_frame(event);

		if (gpuc_event_get_type(event) != GPUC_EVENT_FRAME ||
		    gpuc_frame_get_flags(frame) & GPUC_FRAME_UNCALIBRATED)
			continue;
		*ret_us = 1000 * (now_ms - gpuc_frame_get_gpu_end_time(frame));
		return true;
	}
	return false;
}

static bool measure(struct gpuc_client *client, struct gpuc_request *request)
{
	static double delays[WARM_UP + FRAMES];
	double *kept = delays + WARM_UP;
	struct gpuc_session *session;

	gpuc_request_set_latency_ns(request, 0);
	if (gpuc_session_open(client, request, &session) < 0)
		return false;
	for (size_t i = 0; i < ARRAY_LENGTH(delays); i++)
		if (!next_delay(client, &delays[i]))
			return false;
	printf("  p50 %.0f us, p99 %.0f us, longest %.0f us, over %d frames\n",
	       percentile(kept, FRAMES, 0.5), percentile(kept, FRAMES, 0.99),
	       percentile(kept, FRAMES, 1), FRAMES);
	return true;
}

int main(void)
{
	struct gpuc_client *client = NULL;
	struct gpuc_request *request = NULL;
	bool has_measured = gpuc_client_new(NULL, &client) >= 0 &&
			    gpuc_request_new(GPUC_STREAM_FRAMES, &request) >= 0 &&
			    measure(client, request);

	if (!has_measured)
		fputs("layer-latency: no calibrated frames came\n", stderr);
	gpuc_request_free(request);
	gpuc_client_free(client);
	return !has_measured;
}
