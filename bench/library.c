/* SPDX-License-Identifier: MIT */
/* The CPU time that libgpuc takes from its caller for each frame, beside what it cannot avoid. */
#include <err.h>
#include <gpuc.h>
#include <stdio.h>
#include <sys/socket.h>

#include "protocol/util.h"

#define ROUNDS 500
#define BATCH 100      /* frames, which a socket holds */
#define FRAME_SIZE 152 /* about that of a marked frame's message */

static struct gpuc_client *client;
static struct gpuc_marker *marker;

static double cpu_ns(void)
{
	return (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) / (ROUNDS * BATCH);
}

static double time_marking(void)
{
	double start = cpu_ns();

	for (int i = 0; i < BATCH; i++) {
		gpuc_marker_begin_frame(marker);
		gpuc_marker_add_view(marker, false);
		gpuc_marker_end_frame(marker, 4.187);
	}
	return cpu_ns() - start;
}

static double time_taking(struct gpuc_frame *last)
{
	const struct gpuc_event *event = NULL;
	double start = cpu_ns();

	for (int i = 0; i < BATCH; i++)
		if (gpuc_client_next_event(client, 10000, &event) <= 0 ||
		    !gpuc_event_get_frame(event))
			errx(1, "a frame is missing");
	gpuc_frame_assign(last, gpuc_event_get_frame(event));
	return cpu_ns() - start;
}

static double time_sending(const int pair[2])
{
	static char bytes[BATCH * FRAME_SIZE];
	double start = cpu_ns();

	for (int i = 0; i < BATCH; i++)
		send(pair[0], bytes, FRAME_SIZE, 0);

	double taken = cpu_ns() - start;

	recv(pair[1], bytes, sizeof(bytes), MSG_WAITALL);
	return taken;
}

static void compare_json(const struct gpuc_frame *frame)
{
	char line[1024];
	double start = cpu_ns();

	for (int i = 0; i < ROUNDS * BATCH; i++)
		gpuc_frame_to_json(frame, line, sizeof(line));

	double ours = cpu_ns() - start;

	for (int i = 0; i < ROUNDS * BATCH; i++)
		snprintf(line, sizeof(line), "%.6f %.6f %.6f %.6f",
			 gpuc_frame_get_begin_time(frame), gpuc_frame_get_end_time(frame),
			 gpuc_frame_get_time_ms(frame), gpuc_frame_get_cpu_time_ms(frame));

	double peer = cpu_ns() - start - ours;

	printf("a frame as JSON: %.0f ns, %.2f of snprintf() for its four times alone\n", ours,
	       ours / peer);
}

int main(void)
{
	struct gpuc_request *request;
	struct gpuc_session *session;
	struct gpuc_frame *frame;
	double unfollowed = 0, marking = 0, taking = 0, sending = 0;
	int pair[2];

	if (gpuc_client_new(NULL, &client) < 0 || gpuc_marker_new(NULL, &marker) < 0 ||
	    gpuc_request_new(GPUC_STREAM_FRAMES, &request) < 0 || gpuc_frame_new(&frame) < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
		errx(1, "cannot set up");
	gpuc_request_set_latency_ns(request, NS_PER_MS);
	if (gpuc_session_open(client, request, &session) < 0)
		errx(1, "%s", gpuc_client_get_error(client));

	for (int round = 0; round < ROUNDS; round++) {
		marking += time_marking();
		taking += time_taking(frame);
		sending += time_sending(pair);
	}
	gpuc_client_free(client);
	for (int round = 0; round < ROUNDS; round++)
		unfollowed += time_marking();

	printf("marking a frame: %.0f ns, %.1f of one send() that wakes nobody\n", marking,
	       marking / sending);
	printf("marking while nobody follows: %.0f ns\n", unfollowed);
	printf("taking a frame, in batches of %d: %.0f ns\n", BATCH, taking);
	compare_json(frame);
	gpuc_frame_free(frame);
	gpuc_request_free(request);
	gpuc_marker_free(marker);
	return 0;
}
