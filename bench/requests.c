/* SPDX-License-Identifier: MIT */
/* How long each kind of request takes through libgpuc, beside an echo over a bare socket. */
#include <gpuc.h>
#include <sys/socket.h>

#include "bench/measure.h"

#define ROUNDS 301

static struct gpuc_client *client;
static int pair[2];

static void check(int r)
{
	if (r < 0)
		errx(EXIT_FAILURE, "%s", gpuc_client_get_error(client));
}

static void echo(void)
{
	char byte = 0;

	if (write(pair[0], &byte, 1) != 1 || read(pair[0], &byte, 1) != 1)
		err(EXIT_FAILURE, "no echo");
}

static void connect_anew(void)
{
	gpuc_client_free(client);
	if (gpuc_client_new(NULL, &client) < 0)
		errx(EXIT_FAILURE, "out of memory");
	check(gpuc_client_connect(client));
}

static void list_devices(void)
{
	struct gpuc_list *list = NULL;

	check(gpuc_client_list_devices(client, &list));
	gpuc_list_free(list);
}

static void list_counters(void)
{
	struct gpuc_list *list = NULL;

	check(gpuc_client_list_counters(client, "0", &list));
	gpuc_list_free(list);
}

static void read_sensors(void)
{
	struct gpuc_request *request;
	struct gpuc_session *session = NULL;
	const struct gpuc_event *event;

	if (gpuc_request_new(GPUC_STREAM_SAMPLES, &request) < 0 ||
	    gpuc_request_set_counters(request, "*voltage*") < 0)
		errx(EXIT_FAILURE, "out of memory");
	check(gpuc_session_open(client, request, &session));
	check(gpuc_client_next_event(client, -1, &event));
	gpuc_session_free(session);
	gpuc_request_free(request);
}

static struct {
	const char *name;
	void (*make)(void);
	double times_us[ROUNDS];
} requests[] = {
	{ "an echo, the floor", echo },           { "connecting", connect_anew },
	{ "listing devices", list_devices },      { "listing counters", list_counters },
	{ "reading every sensor", read_sensors },
};

static void start_echo(void)
{
	char byte;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
		err(EXIT_FAILURE, "no socket");
	if (fork() != 0)
		return;
	close(pair[0]);
	while (read(pair[1], &byte, 1) == 1 && write(pair[1], &byte, 1) == 1)
		continue;
	_exit(EXIT_SUCCESS);
}

int main(void)
{
	start_echo();
	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < ARRAY_LENGTH(requests); i++) {
			/* A single request finds its server asleep. */
			sleep_until(now_ns() + 2 * NS_PER_MS);

			uint64_t start = now_ns();

			requests[i].make();
			requests[i].times_us[round] = (double)(now_ns() - start) / 1e3;
		}
	}

	double floor = percentile(requests[0].times_us, ROUNDS, 0.5);

	for (size_t i = 0; i < ARRAY_LENGTH(requests); i++) {
		double median = percentile(requests[i].times_us, ROUNDS, 0.5);

		printf("  %-28s %8.3f ms %6.1f of the floor\n", requests[i].name, median / 1e3,
		       median / floor);
	}
	gpuc_client_free(client);
	return EXIT_SUCCESS;
}
