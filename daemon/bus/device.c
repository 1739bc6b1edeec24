/* SPDX-License-Identifier: MIT */
/* Device objects, which mirror the core's list so that a property read costs it nothing. */
#include <errno.h>
#include <stdio.h>

#include "daemon/bus/arguments.h"
#include "daemon/bus/path.h"
#include "daemon/bus/query.h"
#include "daemon/bus/session.h"
#include "daemon/log.h"

#define READ_PERIOD_NS (100 * NS_PER_MS)
#define USAGE_PERIOD_NS (250 * NS_PER_MS)

struct bus_device {
	struct bus *bus;
	struct list link;
	sd_bus_slot *slot;
	char path[sizeof(DEVICES_PATH) + NAME_SIZE];
	char id[NAME_SIZE], name[TEXT_SIZE], driver[TEXT_SIZE];
};

static int list_catalogue(sd_bus_message *call, struct bus_device *device,
			  const struct encoding *encoding, sd_bus_error *error)
{
	struct query query = { .request = { .type = MESSAGE_LIST_COUNTERS, .name = device->id },
			       .encoding = encoding };

	return query_start(device->bus, call, &query, error);
}

static int list_counters(sd_bus_message *call, void *device, sd_bus_error *error)
{
	return list_catalogue(call, device, &encoding_counter, error);
}

static int list_blocks(sd_bus_message *call, void *device, sd_bus_error *error)
{
	return list_catalogue(call, device, &encoding_block, error);
}

static int read_counters(sd_bus_message *call, void *data, sd_bus_error *error)
{
	struct bus_device *device = data;
	char counters[SELECTION_SIZE];
	struct query query = {
		.request = { .type = MESSAGE_OPEN,
			     .request = { .kind = GPUC_STREAM_SAMPLES,
					  .device = device->id,
					  .counters = counters,
					  .period_ns = READ_PERIOD_NS } },
		.encoding = &encoding_readings,
		.count = 1,
	};
	int r = arguments_read_counters(call, counters, error);

	return r < 0 ? r : query_start(device->bus, call, &query, error);
}

static int read_usage(sd_bus_message *call, struct bus_device *device, enum gpuc_stream kind,
		      sd_bus_error *error)
{
	struct query query = {
		.request = { .type = MESSAGE_OPEN,
			     .request = { .kind = kind,
					  .device = device->id,
					  .period_ns = USAGE_PERIOD_NS } },
		.encoding = &encoding_processes,
		.skip = 1, /* the first may be only the baseline for rates */
		.count = 1,
	};

	return query_start(device->bus, call, &query, error);
}

static int read_processes(sd_bus_message *call, void *device, sd_bus_error *error)
{
	return read_usage(call, device, GPUC_STREAM_PROCESSES, error);
}

static int read_cgroups(sd_bus_message *call, void *device, sd_bus_error *error)
{
	return read_usage(call, device, GPUC_STREAM_CGROUPS, error);
}

static int open_periodic(sd_bus_message *call, struct bus_device *device, enum gpuc_stream kind,
			 const char *counters, sd_bus_error *error)
{
	struct request request = { .kind = kind, .device = device->id, .counters = counters };
	int r = sd_bus_message_read(call, "t", &request.period_ns);

	return r < 0 ? r : bus_session_open(device->bus, call, &request, error);
}

static int open_samples(sd_bus_message *call, void *device, sd_bus_error *error)
{
	char counters[SELECTION_SIZE];
	int r = arguments_read_counters(call, counters, error);

	return r < 0 ? r : open_periodic(call, device, GPUC_STREAM_SAMPLES, counters, error);
}

static int open_processes(sd_bus_message *call, void *device, sd_bus_error *error)
{
	return open_periodic(call, device, GPUC_STREAM_PROCESSES, "", error);
}

static int open_cgroups(sd_bus_message *call, void *device, sd_bus_error *error)
{
	return open_periodic(call, device, GPUC_STREAM_CGROUPS, "", error);
}

static int get_text(sd_bus *sd, const char *path, const char *interface, const char *name,
		    sd_bus_message *reply, void *text, sd_bus_error *error)
{
	return sd_bus_message_append_basic(reply, 's', text);
}

static const sd_bus_vtable vtable[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_PROPERTY("Id", "s", get_text, offsetof(struct bus_device, id),
			SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_PROPERTY("Name", "s", get_text, offsetof(struct bus_device, name),
			SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE),
	SD_BUS_PROPERTY("Driver", "s", get_text, offsetof(struct bus_device, driver),
			SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE),
	SD_BUS_METHOD_WITH_ARGS("ListCounters", SD_BUS_NO_ARGS,
				SD_BUS_RESULT("a" COUNTER_TYPE, counters), list_counters,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("ListBlocks", SD_BUS_NO_ARGS, SD_BUS_RESULT("a" BLOCK_TYPE, blocks),
				list_blocks, SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("Read", SD_BUS_ARGS("as", counters),
				SD_BUS_RESULT("a" READING_TYPE, values), read_counters,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("ReadProcesses", SD_BUS_NO_ARGS,
				SD_BUS_RESULT("a" PROCESS_TYPE, processes), read_processes,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("ReadCgroups", SD_BUS_NO_ARGS,
				SD_BUS_RESULT("a" PROCESS_TYPE, cgroups), read_cgroups,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS(
		"OpenSamples", SD_BUS_ARGS("as", counters, "t", period_ns, "a{sv}", options),
		SD_BUS_RESULT("o", session), open_samples, SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("OpenProcesses", SD_BUS_ARGS("t", period_ns, "a{sv}", options),
				SD_BUS_RESULT("o", session), open_processes,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_METHOD_WITH_ARGS("OpenCgroups", SD_BUS_ARGS("t", period_ns, "a{sv}", options),
				SD_BUS_RESULT("o", session), open_cgroups,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_VTABLE_END,
};

static struct bus_device *find(struct bus *bus, const char *id)
{
	list_for_each(struct bus_device, device, &bus->devices, link)
		if (streq(device->id, id))
			return device;
	return NULL;
}

static void describe(struct bus_device *device, const struct device_info *info)
{
	snprintf(device->name, sizeof(device->name), "%s", info->name ? info->name : "");
	snprintf(device->driver, sizeof(device->driver), "%s", info->driver ? info->driver : "");
}

static void bus_device_free(struct bus_device *device)
{
	list_remove(&device->link);
	sd_bus_slot_unref(device->slot);
	free(device);
}

static int add(struct bus *bus, const struct device_info *info)
{
	struct bus_device *device = calloc(1, sizeof(*device));

	if (!device)
		return -ENOMEM;
	device->bus = bus;
	snprintf(device->id, sizeof(device->id), "%s", info->id);
	path_join(device->path, sizeof(device->path), DEVICES_PATH, info->id);
	describe(device, info);
	list_append(&bus->devices, &device->link);

	int r = sd_bus_add_object_vtable(bus->sd, &device->slot, device->path, DEVICE_INTERFACE,
					 vtable, device);

	if (r < 0) {
		bus_device_free(device);
		return r;
	}
	return sd_bus_emit_object_added(bus->sd, device->path);
}

static int update(struct bus *bus, const struct message *message)
{
	struct bus_device *device = find(bus, message->device.id);
	bool gone = message->type == MESSAGE_DEVICE_GONE;

	if (!device)
		return gone ? 0 : add(bus, &message->device);
	if (gone) {
		int r = sd_bus_emit_object_removed(bus->sd, device->path);

		bus_device_free(device);
		return r;
	}
	describe(device, &message->device);
	return sd_bus_emit_properties_changed(bus->sd, device->path, DEVICE_INTERFACE, "Name",
					      "Driver", NULL);
}

static void on_watch(struct client *observer, const struct message *message)
{
	struct bus *bus = container_of(observer, struct bus, observer);

	if (message->type == MESSAGE_DEVICE || message->type == MESSAGE_DEVICE_GONE) {
		int r = update(bus, message);

		if (r < 0)
			log_warning("cannot show %s on D-Bus: %s", message->device.id,
				    strerror(-r));
		return;
	}
	bus->has_devices = true;
	bus_connection_start(bus->connection);
}

int devices_export(struct bus *bus)
{
	static const struct client_ops ops = { .reply = on_watch };

	bus->observer.ops = &ops;
	client_attach_observer(&bus->observer, bus->core);
	return client_request(&bus->observer,
			      &(struct message){ .type = MESSAGE_WATCH_DEVICES, .id = 1 });
}

void devices_release(struct bus *bus)
{
	if (bus->observer.ops)
		client_detach(&bus->observer);
	list_for_each_safe(struct bus_device, device, &bus->devices, link)
		bus_device_free(device);
}

int devices_reply_list(struct bus *bus, sd_bus_message *call)
{
	automessage sd_bus_message *reply = NULL;
	int r = sd_bus_message_new_method_return(call, &reply);

	if (r >= 0)
		r = sd_bus_message_open_container(reply, 'a', DEVICE_TYPE);
	list_for_each(struct bus_device, device, &bus->devices, link)
		if (r >= 0)
			r = sd_bus_message_append(reply, DEVICE_TYPE, device->path, device->id,
						  device->name, device->driver);
	if (r >= 0)
		r = sd_bus_message_close_container(reply);
	return r < 0 ? r : sd_bus_send(NULL, reply, NULL);
}
