/* SPDX-License-Identifier: MIT */
/* Quantities as people read them. Each result lasts to the end of the expression that asked. */
#pragma once

#include <gpuc.h>

#include "cli/base/statistics.h"

#define VALUE_WIDTH 13 /* enough for any status, and any usual quantity */

struct quantity {
	char text[40];
};

/* "1.50 GiB", "2450 MHz", "54.0 °C", "4.19 ms", "12.3 M", or "-" for NaN. */
struct quantity format_quantity(double number, enum gpuc_unit unit);

/* Always in milliseconds, so that a column of frame times lines up: "4.187 ms". */
struct quantity format_ms(double ms);

/* With "~" before an estimate. Without a number, its status: "asleep". */
struct quantity format_reading(double number, enum gpuc_unit unit, enum gpuc_status status);
struct quantity format_estimate(struct estimate estimate, enum gpuc_unit unit);

/* Likewise, or "-" for NULL. */
struct quantity format_value(const struct gpuc_value *value);

/* "pid 4196", or for a later VkDevice or marker of that process, "pid 4196, context 1". */
struct quantity format_pid(uint32_t pid, uint32_t context);
