/* SPDX-License-Identifier: MIT */
/* Runs an sd-bus connection from a libuv loop. */
#pragma once

#include <stdbool.h>
#include <systemd/sd-bus.h>
#include <uv.h>

#define automessage __attribute__((cleanup(sd_bus_message_unrefp)))

struct bus_connection;

/* Messages wait until bus_connection_start(). `lost` is called once, if the bus goes away. */
int bus_connection_new(uv_loop_t *loop, sd_bus *sd, void (*lost)(void *data), void *data,
		       struct bus_connection **ret);
void bus_connection_start(struct bus_connection *connection);
void bus_connection_free(struct bus_connection *connection);

/* Whether the bus has stopped taking what we write, so that anything more would only pile up. */
bool bus_connection_is_congested(sd_bus *sd);
