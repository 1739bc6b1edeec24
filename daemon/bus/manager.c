/* SPDX-License-Identifier: MIT */
/* The Manager: what concerns programs rather than one device. */
#include "daemon/bus/arguments.h"
#include "daemon/bus/query.h"
#include "daemon/bus/session.h"

#define FRAMES_LATENCY_NS (10 * NS_PER_MS)

static int list_devices(sd_bus_message *call, void *bus, sd_bus_error *error)
{
	return devices_reply_list(bus, call);
}

static int list_programs(sd_bus_message *call, void *bus, sd_bus_error *error)
{
	struct query query = { .request.type = MESSAGE_LIST_PROGRAMS,
			       .encoding = &encoding_program };

	return query_start(bus, call, &query, error);
}

static int start_frames(struct bus *bus, sd_bus_message *call, const struct encoding *encoding,
			sd_bus_error *error)
{
	char counters[SELECTION_SIZE] = "";
	struct query query = { .request.type = MESSAGE_OPEN,
			       .encoding = encoding,
			       .partial = true };
	uint32_t pid;
	int r = sd_bus_message_read(call, "uu", &pid, &query.count);

	if (r >= 0 && !sd_bus_message_at_end(call, true))
		r = arguments_read_counters(call, counters, error);
	if (r < 0)
		return r;
	query.request.request = (struct request){
		.kind = GPUC_STREAM_FRAMES,
		.counters = counters,
		.latency_ns = FRAMES_LATENCY_NS,
		.pid = pid,
		.flags = pid ? 0 : GPUC_REQUEST_OWN_USER,
	};
	return query_start(bus, call, &query, error);
}

static int get_frames(sd_bus_message *call, void *bus, sd_bus_error *error)
{
	return start_frames(bus, call, &encoding_aggregate, error);
}

static int read_frames(sd_bus_message *call, void *bus, sd_bus_error *error)
{
	return start_frames(bus, call, &encoding_frame, error);
}

static int open_frames(sd_bus_message *call, void *bus, sd_bus_error *error)
{
	char counters[SELECTION_SIZE];
	struct request request = { .kind = GPUC_STREAM_FRAMES, .counters = counters };
	int r = sd_bus_message_read(call, "u", &request.pid);

	if (r >= 0)
		r = arguments_read_counters(call, counters, error);
	return r < 0 ? r : bus_session_open(bus, call, &request, error);
}

static int get_version(sd_bus *sd, const char *path, const char *interface, const char *name,
		       sd_bus_message *reply, void *data, sd_bus_error *error)
{
	return sd_bus_message_append(reply, "s", PACKAGE_VERSION);
}

static const sd_bus_vtable vtable[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_PROPERTY("Version", "s", get_version, 0, SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_METHOD_WITH_ARGS("ListDevices", SD_BUS_NO_ARGS,
				SD_BUS_RESULT("a" DEVICE_TYPE, devices), list_devices,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("ListPrograms", SD_BUS_NO_ARGS,
				SD_BUS_RESULT("a" PROGRAM_TYPE, programs), list_programs,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("GetFrames", SD_BUS_ARGS("u", pid, "u", count),
				SD_BUS_RESULT("a" AGGREGATE_TYPE, frames), get_frames,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("ReadFrames", SD_BUS_ARGS("u", pid, "u", count, "as", counters),
				SD_BUS_RESULT("a" FRAME_TYPE, frames), read_frames,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS(
		"OpenFrames", SD_BUS_ARGS("u", pid, "as", counters, "a{sv}", options),
		SD_BUS_RESULT("o", session), open_frames, SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_VTABLE_END,
};

int manager_export(struct bus *bus)
{
	int r = sd_bus_add_object_manager(bus->sd, NULL, MANAGER_PATH);

	if (r < 0)
		return r;
	return sd_bus_add_object_vtable(bus->sd, NULL, MANAGER_PATH, MANAGER_INTERFACE, vtable,
					bus);
}
