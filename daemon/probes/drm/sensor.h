/* SPDX-License-Identifier: MIT */
/* One counter that is read from sysfs. */
#pragma once

#include "daemon/probes/drm/sensors.h"
#include "daemon/probes/file.h"

#define SENSOR_INPUTS_MAX 12

struct sensor {
	char name[NAME_SIZE];
	char description[NAME_SIZE];
	size_t input_count;
	struct sensor_input {
		struct file *file, *witness;
		struct format format;
		enum derivation derivation;
	} inputs[SENSOR_INPUTS_MAX];
};

/* From the first of its inputs that gives a number. */
void sensor_read(const struct sensor *sensor, struct channel *channel, uint64_t tick);
