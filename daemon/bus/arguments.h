/* SPDX-License-Identifier: MIT */
/* Arguments that several methods take. */
#pragma once

#include "daemon/bus/connection.h"
#include "protocol/message.h"

/* Reads an array of names and globs as the core's comma-separated list. */
int arguments_read_counters(sd_bus_message *call, char selection[SELECTION_SIZE],
			    sd_bus_error *error);

/* Reads a session's options into a request, whose kind says which of them apply. */
int arguments_read_options(sd_bus_message *call, struct request *request, sd_bus_error *error);
