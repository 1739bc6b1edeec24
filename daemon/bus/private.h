/* SPDX-License-Identifier: MIT */
/* What the parts of the D-Bus front share. */
#pragma once

#include "daemon/bus/bus.h"
#include "daemon/bus/connection.h"

#define BUS_NAME "org.gpuc.Counters1"
#define MANAGER_PATH "/org/gpuc/Counters1"
#define DEVICES_PATH MANAGER_PATH "/devices"
#define SESSIONS_PATH MANAGER_PATH "/sessions"
#define MANAGER_INTERFACE BUS_NAME ".Manager"
#define DEVICE_INTERFACE BUS_NAME ".Device"
#define SESSION_INTERFACE BUS_NAME ".Session"

struct bus {
	uv_loop_t *loop;
	struct core *core;
	sd_bus *sd;
	struct bus_connection *connection;
	struct authority *polkit;
	void (*lost)(void *data);
	void *lost_data;

	struct client observer;
	bool has_devices; /* the first list of them is complete */
	struct list devices;

	struct list callers;
	sd_bus_slot *departures; /* only while there are callers, so an idle daemon sleeps on */
};

int manager_export(struct bus *bus);
int sessions_export(struct bus *bus);

/* Also starts the connection, once there are devices to show. */
int devices_export(struct bus *bus);
void devices_release(struct bus *bus);
int devices_reply_list(struct bus *bus, sd_bus_message *call);
