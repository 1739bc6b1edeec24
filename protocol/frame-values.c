/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "protocol/frame-values.h"

bool same_value(const struct value *a, const struct value *b)
{
	return same_number(a->number, b->number) && coverage_of(a) == coverage_of(b) &&
	       a->unit == b->unit && a->status == b->status && a->flags == b->flags;
}

int make_value(double number, enum gpuc_unit unit, enum gpuc_status status, double coverage,
	       uint32_t flags, struct value *ret)
{
	struct value value = { number, (float)coverage, unit, status, flags };

	if (!unit_name(unit) || !status_name(status) || flags > UINT8_MAX ||
	    !value_is_valid(&value))
		return -EINVAL;
	*ret = value;
	return 0;
}

double coverage_of(const struct value *value)
{
	int millionths = (int)(value->coverage * 2e6 + 1) / 2;

	return millionths / 1e6;
}

bool same_values(const struct gpuc_values *a, const struct gpuc_values *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct gpuc_value *mine = &a->items[i], *theirs = &b->items[i];

		if (!streq(mine->name, theirs->name))
			theirs = gpuc_values_find(b, mine->name);
		if (!theirs || !same_value(&mine->value, &theirs->value))
			return false;
	}
	return true;
}

void json_values(struct json *json, const char *before, const struct gpuc_values *values)
{
	json_raw(json, before);
	json_raw(json, "{");
	for (size_t i = 0; i < values->count; i++) {
		const struct value *value = &values->items[i].value;

		json_text(json, i ? "," : "", values->items[i].name);
		json_number(json, ":{\"value\":", value->number);
		json_text(json, ",\"unit\":", unit_name(value->unit));
		json_text(json, ",\"status\":", status_name(value->status));
		json_number(json, ",\"coverage\":", coverage_of(value));
		if (value->flags)
			json_flags(json, ",\"flags\":", value->flags, value_flag_name);
		json_raw(json, "}");
	}
	json_raw(json, "}");
}

size_t gpuc_values_to_json(const struct gpuc_values *values, char *buffer, size_t size)
{
	struct json json = { .buffer = buffer, .size = size };

	json_values(&json, "", values);
	return json_finish(&json);
}

size_t gpuc_values_get_count(const struct gpuc_values *values)
{
	return values->count;
}

const struct gpuc_value *gpuc_values_get(const struct gpuc_values *values, size_t index)
{
	return index < values->count ? &values->items[index] : NULL;
}

const struct gpuc_value *gpuc_values_find(const struct gpuc_values *values, const char *name)
{
	for (size_t i = 0; i < values->count; i++)
		if (streq(values->items[i].name, name))
			return &values->items[i];
	return NULL;
}

const char *gpuc_value_get_name(const struct gpuc_value *value)
{
	return value->name;
}

double gpuc_value_get_number(const struct gpuc_value *value)
{
	return value ? value->value.number : NAN;
}

double gpuc_value_get_coverage(const struct gpuc_value *value)
{
	return coverage_of(&value->value);
}

enum gpuc_unit gpuc_value_get_unit(const struct gpuc_value *value)
{
	return value->value.unit;
}

enum gpuc_status gpuc_value_get_status(const struct gpuc_value *value)
{
	return value->value.status;
}

uint32_t gpuc_value_get_flags(const struct gpuc_value *value)
{
	return value->value.flags;
}
