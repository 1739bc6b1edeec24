/* SPDX-License-Identifier: MIT */
/* Prints the next ten frames of your programs: cc frames.c $(pkg-config --cflags --libs gpuc) */
#include <gpuc.h>
#include <stdio.h>

int main(void)
{
	struct gpuc_client *client;
	struct gpuc_request *request;
	struct gpuc_session *session;
	const struct gpuc_event *event;

	if (gpuc_client_new(NULL, &client) < 0 ||
	    gpuc_request_new(GPUC_STREAM_FRAMES, &request) < 0)
		return 1;

	int r = gpuc_session_open(client, request, &session);

	for (int left = 10; r >= 0 && left > 0;) {
		r = gpuc_client_next_event(client, -1, &event);
		if (r > 0 && gpuc_event_get_type(event) == GPUC_EVENT_FRAME) {
			const struct gpuc_frame *frame = gpuc_event_get_frame(event);

			printf("%s frame %llu: %.3f ms, %u views\n", gpuc_frame_get_process(frame),
			       (unsigned long long)gpuc_frame_get_index(frame),
			       gpuc_frame_get_time_ms(frame),
			       gpuc_frame_get_rendered_view_count(frame));
			left--;
		}
	}
	if (r < 0)
		fprintf(stderr, "%s\n", gpuc_client_get_error(client));
	gpuc_request_free(request);
	gpuc_client_free(client);
	return r < 0;
}
