/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/bus/job.h"
#include "daemon/bus/polkit.h"

#define FAREWELL_TIMEOUT_US (2 * NS_PER_S / NS_PER_US)

static int export_objects(struct bus *bus)
{
	int r = manager_export(bus);

	if (r >= 0)
		r = sessions_export(bus);
	if (r >= 0)
		r = devices_export(bus);
	return r;
}

static int use_polkit(struct bus *bus)
{
	bus->polkit = polkit_new(bus->sd);
	if (!bus->polkit)
		return -ENOMEM;
	core_set_authority(bus->core, bus->polkit);
	return 0;
}

static void drop_polkit(struct bus *bus)
{
	if (!bus->polkit)
		return;
	core_set_authority(bus->core, NULL);
	polkit_free(bus->polkit);
	bus->polkit = NULL;
}

/* The daemon may run on, and no bus will say that callers have left. */
static void on_lost(void *data)
{
	struct bus *bus = data;

	jobs_abort_all(bus);
	drop_polkit(bus);
	bus->lost(bus->lost_data);
}

static void release(struct bus *bus)
{
	drop_polkit(bus);
	devices_release(bus);
	if (bus->connection)
		bus_connection_free(bus->connection);
	sd_bus_close_unref(bus->sd);
	free(bus);
}

int bus_new(uv_loop_t *loop, struct core *core, enum bus_kind kind, void (*lost)(void *data),
	    void *data, struct bus **ret)
{
	struct bus *bus = malloc(sizeof(*bus));

	if (!bus)
		return -ENOMEM;
	*bus = (struct bus){ .loop = loop, .core = core, .lost = lost, .lost_data = data };
	list_init(&bus->devices);
	list_init(&bus->callers);

	int r = kind == BUS_SYSTEM ? sd_bus_open_system(&bus->sd) : sd_bus_open_user(&bus->sd);

	if (r >= 0)
		r = sd_bus_request_name(bus->sd, BUS_NAME, 0);
	if (r >= 0)
		r = bus_connection_new(loop, bus->sd, on_lost, bus, &bus->connection);
	if (r >= 0)
		r = export_objects(bus);
	if (r >= 0 && kind == BUS_SYSTEM)
		r = use_polkit(bus);
	if (r < 0) {
		release(bus);
		return r;
	}
	*ret = bus;
	return 0;
}

void bus_free(struct bus *bus)
{
	uint64_t queued = 0;

	if (!bus)
		return;

	/* Once the bus confirms, every call that was addressed to the name is in our queue. */
	sd_bus_set_method_call_timeout(bus->sd, FAREWELL_TIMEOUT_US);

	bool responsive = sd_bus_release_name(bus->sd, BUS_NAME) >= 0;

	if (responsive && bus->has_devices)
		sd_bus_get_n_queued_read(bus->sd, &queued);
	while (queued-- > 0)
		sd_bus_process(bus->sd, NULL);
	jobs_abort_all(bus);
	if (responsive)
		sd_bus_flush(bus->sd);
	release(bus);
}
