/* SPDX-License-Identifier: MIT */
/* The D-Bus front. */
#pragma once

#include <uv.h>

#include "daemon/front.h"

enum bus_kind {
	BUS_NONE,
	BUS_SYSTEM,
	BUS_SESSION,
};

struct bus;

/*
 * Connects and owns the name. On the system bus, polkit becomes the core's authority. Returns 0 or
 * a negative errno, -EEXIST if the name is taken. `lost` is called if the bus later goes away.
 */
int bus_new(uv_loop_t *loop, struct core *core, enum bus_kind kind, void (*lost)(void *data),
	    void *data, struct bus **ret);

/* Gives up the name and answers what is already queued. The loop must run on to close handles. */
void bus_free(struct bus *bus);
