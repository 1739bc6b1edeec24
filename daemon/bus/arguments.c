/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "daemon/bus/arguments.h"
#include "protocol/text.h"
#include "protocol/util.h"

#define OPTIONS_MAX 16

int arguments_read_counters(sd_bus_message *call, char selection[SELECTION_SIZE],
			    sd_bus_error *error)
{
	const char *name;
	size_t length = 0;
	int r = sd_bus_message_enter_container(call, 'a', "s");

	selection[0] = '\0';
	while (r >= 0 && (r = sd_bus_message_read(call, "s", &name)) > 0) {
		if (!*name)
			return sd_bus_error_set(error, SD_BUS_ERROR_INVALID_ARGS,
						"a counter name is empty");
		length += snprintf(selection + length, SELECTION_SIZE - length, "%s%s",
				   length ? "," : "", name);
		if (length >= SELECTION_SIZE)
			return sd_bus_error_setf(
				error, SD_BUS_ERROR_LIMITS_EXCEEDED,
				"counter names may take %d bytes in all: use a glob",
				SELECTION_SIZE - 1);
	}
	return r < 0 ? r : sd_bus_message_exit_container(call);
}

static int read_variant(sd_bus_message *call, const char *key, const char *type, void *ret,
			sd_bus_error *error)
{
	if (sd_bus_message_read(call, "v", type, ret) > 0)
		return 0;
	return sd_bus_error_setf(error, SD_BUS_ERROR_INVALID_ARGS,
				 "option '%s' takes a value of type '%s'", key, type);
}

static int read_flag(sd_bus_message *call, const char *key, enum gpuc_request_flag flag,
		     struct request *request, sd_bus_error *error)
{
	int wanted = false;
	int r = read_variant(call, key, "b", &wanted, error);

	request->flags = wanted ? request->flags | flag : request->flags & ~flag;
	return r;
}

static int read_device(sd_bus_message *call, struct request *request, sd_bus_error *error)
{
	int r = read_variant(call, "device", "s", &request->device, error);

	if (r >= 0 && strlen(request->device) >= NAME_SIZE)
		return sd_bus_error_set(error, SD_BUS_ERROR_INVALID_ARGS,
					"option 'device' is longer than any device's id");
	return r;
}

static int read_option(sd_bus_message *call, struct request *request, sd_bus_error *error)
{
	bool frames = request->kind == GPUC_STREAM_FRAMES;
	char shown[NAME_SIZE];
	const char *key;
	int r = sd_bus_message_read(call, "s", &key);

	if (r < 0)
		return r;
	if (streq(key, "latency_ns"))
		return read_variant(call, key, "t", &request->latency_ns, error);
	if (streq(key, "pid") && !frames)
		return read_variant(call, key, "u", &request->pid, error);
	if (streq(key, "device") && frames)
		return read_device(call, request, error);
	if (streq(key, "ranges") && frames)
		return read_flag(call, key, GPUC_REQUEST_RANGES, request, error);
	if (streq(key, "regions") && frames)
		return read_flag(call, key, GPUC_REQUEST_REGIONS, request, error);
	if (streq(key, "serialize_regions") && frames)
		return read_flag(call, key, GPUC_REQUEST_SERIALIZE_REGIONS, request, error);
	if (streq(key, "capture_interval") && frames)
		return read_variant(call, key, "u", &request->capture_interval, error);
	text_clean(shown, sizeof(shown), key);
	return sd_bus_error_setf(
		error, SD_BUS_ERROR_INVALID_ARGS,
		"unknown option '%s': this method takes latency_ns%s", shown,
		frames ? ", device, ranges, regions, serialize_regions and capture_interval"
		       : " and pid");
}

int arguments_read_options(sd_bus_message *call, struct request *request, sd_bus_error *error)
{
	int r = sd_bus_message_enter_container(call, 'a', "{sv}");

	request->latency_ns = DEFAULT_LATENCY_NS;
	for (int count = 0; r >= 0 && (r = sd_bus_message_enter_container(call, 'e', "sv")) > 0;) {
		if (++count > OPTIONS_MAX)
			return sd_bus_error_set(error, SD_BUS_ERROR_INVALID_ARGS,
						"too many options: give each once");
		r = read_option(call, request, error);
		if (r >= 0)
			r = sd_bus_message_exit_container(call);
	}
	return r;
}
