/* SPDX-License-Identifier: MIT */
/* bus-calls DEVICE-PATH: the round trip of several calls to gpucd, which take turns with a Ping. */
#include <err.h>
#include <stdio.h>
#include <systemd/sd-bus.h>

#include "protocol/util.h"

#define DAEMON "org.gpuc.Counters1"
#define ROUNDS 3001

static struct call {
	const char *interface, *member, *signature;
	uint64_t times_ns[ROUNDS];
} calls[] = {
	{ .interface = "org.freedesktop.DBus.Peer", .member = "Ping", .signature = "" },
	{ .interface = "org.freedesktop.DBus.Properties", .member = "Get", .signature = "ss" },
	{ .interface = "org.freedesktop.DBus.Properties", .member = "GetAll", .signature = "s" },
	{ .interface = DAEMON ".Device", .member = "ListCounters", .signature = "" },
};

static uint64_t time_call(sd_bus *bus, const char *path, const struct call *call)
{
	sd_bus_error error = SD_BUS_ERROR_NULL;
	uint64_t start = now_ns();

	if (sd_bus_call_method(bus, DAEMON, path, call->interface, call->member, &error, NULL,
			       call->signature, DAEMON ".Device", "Name") < 0)
		errx(EXIT_FAILURE, "%s: %s", call->member, error.message);
	return now_ns() - start;
}

static int compare(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

static double median_us(struct call *call)
{
	qsort(call->times_ns, ROUNDS, sizeof(*call->times_ns), compare);

	uint64_t median_ns = call->times_ns[ROUNDS / 2];

	return (double)median_ns / (double)NS_PER_US;
}

int main(int argc, char **argv)
{
	sd_bus *bus;

	if (argc != 2 || sd_bus_open_system(&bus) < 0)
		errx(EXIT_FAILURE, "needs a device's path, and a system bus");

	/* Each has a Ping before it, which takes the wait for whatever the last call left behind.
	 */
	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < ARRAY_LENGTH(calls); i++) {
			time_call(bus, argv[1], &calls[0]);
			calls[i].times_ns[round] = time_call(bus, argv[1], &calls[i]);
		}
	}
	for (size_t i = 0; i < ARRAY_LENGTH(calls); i++)
		printf("%-34s %7.1f us %6.2f x Ping\n", calls[i].member, median_us(&calls[i]),
		       median_us(&calls[i]) / median_us(&calls[0]));
	sd_bus_flush_close_unref(bus);
	return EXIT_SUCCESS;
}
