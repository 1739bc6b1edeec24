/* SPDX-License-Identifier: MIT */
/* bus-calls DEVICE-PATH: the round trip of several calls to gpucd, which take turns with a Ping. */
#include <systemd/sd-bus.h>

#include "bench/measure.h"

#define DAEMON "org.gpuc.Counters1"
#define ROUNDS 1001

static struct call {
	const char *interface, *member, *signature;
	double times_us[ROUNDS];
} calls[] = {
	{ .interface = "org.freedesktop.DBus.Peer", .member = "Ping", .signature = "" },
	{ .interface = "org.freedesktop.DBus.Properties", .member = "Get", .signature = "ss" },
	{ .interface = "org.freedesktop.DBus.Properties", .member = "GetAll", .signature = "s" },
	{ .interface = DAEMON ".Device", .member = "ListCounters", .signature = "" },
	{ .interface = DAEMON ".Device", .member = "Read", .signature = "as" },
};

static double time_call(sd_bus *bus, const char *path, const struct call *call)
{
	sd_bus_error error = SD_BUS_ERROR_NULL;
	uint64_t start = now_ns();
	int r = streq(call->signature, "as")
			? sd_bus_call_method(bus, DAEMON, path, call->interface, call->member,
					     &error, NULL, "as", 1, "*voltage*")
			: sd_bus_call_method(bus, DAEMON, path, call->interface, call->member,
					     &error, NULL, call->signature, DAEMON ".Device",
					     "Name");

	if (r < 0)
		errx(EXIT_FAILURE, "%s: %s", call->member, error.message);
	return (double)(now_ns() - start) / 1e3;
}

int main(int argc, char **argv)
{
	sd_bus *bus;

	if (argc != 2 || sd_bus_open_system(&bus) < 0)
		errx(EXIT_FAILURE, "needs a device's path, and a system bus");

	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < ARRAY_LENGTH(calls); i++) {
			/* This Ping takes the wait for whatever the last call left behind. */
			time_call(bus, argv[1], &calls[0]);
			calls[i].times_us[round] = time_call(bus, argv[1], &calls[i]);
		}
	}

	double ping = percentile(calls[0].times_us, ROUNDS, 0.5);

	for (size_t i = 0; i < ARRAY_LENGTH(calls); i++) {
		double median = percentile(calls[i].times_us, ROUNDS, 0.5);

		printf("  D-Bus %-22s %8.3f ms %6.2f of a Ping\n", calls[i].member, median / 1e3,
		       median / ping);
	}
	sd_bus_flush_close_unref(bus);
	return EXIT_SUCCESS;
}
