/* SPDX-License-Identifier: MIT */
/* One counter that is read from sysfs. */
#pragma once

#include "daemon/probes/drm/sensors.h"
#include "daemon/probes/file.h"

#define SENSOR_INPUTS_MAX 4

struct sensor {
	char name[NAME_SIZE];
	char description[NAME_SIZE];
	struct sensor_input {
		struct file *file, *witness;
		struct format format;
		enum derivation derivation;
	} inputs[SENSOR_INPUTS_MAX];
	size_t input_count;
};

/* From the first of its inputs that gives a number. */
void sensor_read(const struct sensor *sensor, struct channel *channel, uint64_t tick);
