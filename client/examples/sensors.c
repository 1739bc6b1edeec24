/* SPDX-License-Identifier: MIT */
/* Prints three samples of the first GPU's sensors, from an event loop of its own. */
#include <gpuc.h>
#include <poll.h>
#include <stdio.h>

static void print_values(const struct gpuc_values *values)
{
	const struct gpuc_value *value;

	for (size_t i = 0; (value = gpuc_values_get(values, i)); i++)
		printf("%s = %g %s (%s)\n", gpuc_value_get_name(value),
		       gpuc_value_get_number(value), gpuc_unit_name(gpuc_value_get_unit(value)),
		       gpuc_status_name(gpuc_value_get_status(value)));
}

int main(void)
{
	struct gpuc_client *client;
	struct gpuc_request *request;
	struct gpuc_session *session;
	const struct gpuc_event *event;

	if (gpuc_client_new(NULL, &client) < 0 ||
	    gpuc_request_new(GPUC_STREAM_SAMPLES, &request) < 0)
		return 1;
	gpuc_request_set_period_ns(request, 100000000);

	struct pollfd readable = { .fd = gpuc_client_get_fd(client), .events = POLLIN };
	int r = gpuc_session_open(client, request, &session), left = 3;

	while (r >= 0 && left > 0 && poll(&readable, 1, -1) > 0) {
		while (left > 0 && (r = gpuc_client_next_event(client, 0, &event)) > 0) {
			if (gpuc_event_get_type(event) == GPUC_EVENT_SAMPLE) {
				print_values(gpuc_event_get_values(event));
				left--;
			}
		}
	}
	if (r < 0)
		fprintf(stderr, "%s\n", gpuc_client_get_error(client));
	gpuc_request_free(request);
	gpuc_client_free(client);
	return r < 0;
}
