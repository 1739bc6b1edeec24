/* SPDX-License-Identifier: MIT */
/* Session objects: streams of signals that exist for their owner alone. */
#pragma once

#include "daemon/bus/private.h"

/* Reads the call's last argument, the options, and returns what a method handler returns. */
int bus_session_open(struct bus *bus, sd_bus_message *call, const struct request *request,
		     sd_bus_error *error);
