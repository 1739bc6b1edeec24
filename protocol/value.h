/* SPDX-License-Identifier: MIT */
/* A measured quantity, and the names that users see for the enums in gpuc.h. */
#pragma once

#include <gpuc.h>
#include <math.h>

struct value {
	double number;  /* NaN unless the status is ok or estimated */
	float coverage; /* the share of the interval or frame that was measured */
	uint16_t unit;  /* enum gpuc_unit */
	uint8_t status; /* enum gpuc_status */
	uint8_t flags;  /* enum gpuc_value_flag */
};

static inline struct value value_measured(double number, enum gpuc_unit unit)
{
	return (struct value){ .number = number, .coverage = 1, .unit = unit };
}

static inline struct value value_missing(enum gpuc_status why, enum gpuc_unit unit)
{
	return (struct value){ .number = NAN, .unit = unit, .status = why };
}

static inline bool value_has_number(const struct value *value)
{
	return value->status <= GPUC_STATUS_ESTIMATED;
}

/* Whether its fields are in range, and it has a finite number exactly when its status says so. */
bool value_is_valid(const struct value *value);

/*
 * Adds one client's or process's use to another's. A sum that lacks a part is an estimate, and what
 * describes the whole device is not added.
 */
void value_add_use(struct value *sum, const struct value *part);

/* Each returns NULL for an unknown enumerator. A flag's name is asked for by its bit value. */
const char *unit_name(unsigned unit);
const char *status_name(unsigned status);
const char *scope_name(unsigned scope);
const char *combine_name(unsigned combine);
const char *delimiter_name(unsigned delimiter);
const char *view_method_name(unsigned method);
const char *range_kind_name(unsigned kind);
const char *skip_name(unsigned skip);
const char *value_flag_name(unsigned flag);
const char *counter_flag_name(unsigned flag);
const char *frame_flag_name(unsigned flag);
