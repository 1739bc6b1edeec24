/* SPDX-License-Identifier: MIT */
/* The named values of a frame, sample or usage. */
#pragma once

#include "protocol/array.h"
#include "protocol/json.h"
#include "protocol/message.h"

struct gpuc_value {
	struct value value;
	char name[NAME_SIZE];
};

/* Empty when zeroed. It keeps its memory when it shrinks. */
struct gpuc_values {
	struct gpuc_value *items;
	size_t count, capacity;
};

static inline bool same_number(double a, double b)
{
	return a == b || (isnan(a) && isnan(b));
}

bool same_value(const struct value *a, const struct value *b);

/* Checks what a caller gave. Returns 0 or -EINVAL. */
int make_value(double number, enum gpuc_unit unit, enum gpuc_status status, double coverage,
	       uint32_t flags, struct value *ret);

/* Rounded to what a float can tell, so that 0.1 is not 0.10000000149. */
double coverage_of(const struct value *value);

bool same_values(const struct gpuc_values *a, const struct gpuc_values *b);
void json_values(struct json *json, const char *before, const struct gpuc_values *values);
