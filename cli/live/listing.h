/* SPDX-License-Identifier: MIT */
/* The JSON that lists and the header of a recording have in common. */
#pragma once

#include <gpuc.h>

#include "cli/base/writer.h"

/* A whole object. */
void write_device(struct writer *json, const struct gpuc_device *device);

/* The members that say what a counter's values mean. */
void write_counter_members(struct writer *json, const struct gpuc_counter *counter);
