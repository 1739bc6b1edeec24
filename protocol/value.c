/* SPDX-License-Identifier: MIT */
#include "protocol/value.h"
#include "protocol/util.h"

#define NAME(names, index) ((index) < ARRAY_LENGTH(names) ? (names)[index] : NULL)

bool value_is_valid(const struct value *value)
{
	if (!unit_name(value->unit) || value->status > GPUC_STATUS_FAILED)
		return false;
	if (!(value->coverage >= 0 && value->coverage <= 1))
		return false;
	return value_has_number(value) ? isfinite(value->number) : isnan(value->number);
}

void value_add_use(struct value *sum, const struct value *part)
{
	if (part->status == GPUC_STATUS_UNSUPPORTED)
		return;
	if (sum->status == GPUC_STATUS_UNSUPPORTED) {
		*sum = *part;
	} else if (value_has_number(sum) && value_has_number(part)) {
		sum->number = part->flags & GPUC_VALUE_DEVICE_WIDE ? MAX(sum->number, part->number)
								   : sum->number + part->number;
		sum->status = MAX(sum->status, part->status);
		sum->coverage = MIN(sum->coverage, part->coverage);
	} else if (value_has_number(sum) || value_has_number(part)) {
		*sum = value_has_number(sum) ? *sum : *part;
		sum->status = GPUC_STATUS_ESTIMATED;
	}
	if (sum->unit == GPUC_UNIT_PERCENTAGE && sum->number > 100)
		sum->number = 100;
}

const char *unit_name(unsigned unit)
{
	static const char *const vulkan[] = {
		"generic", "percentage", "nanoseconds", "bytes", "bytes_per_second", "kelvin",
		"watts",   "volts",      "amps",        "hertz", "cycles",
	};
	static const char *const ours[] = { "joules", "rpm" };

	return unit < GPUC_UNIT_JOULES ? NAME(vulkan, unit) : NAME(ours, unit - GPUC_UNIT_JOULES);
}

const char *status_name(unsigned status)
{
	static const char *const names[] = {
		"ok", "estimated", "not_scheduled", "unsupported", "asleep", "busy", "failed",
	};

	return NAME(names, status);
}

const char *scope_name(unsigned scope)
{
	static const char *const names[] = { "device", "process", "frame", "region" };

	return NAME(names, scope);
}

const char *combine_name(unsigned combine)
{
	static const char *const names[] = { "sum", "mean", "last" };

	return NAME(names, combine);
}

const char *delimiter_name(unsigned delimiter)
{
	static const char *const names[] = { "present", "boundary", "submit", "mark" };

	return NAME(names, delimiter);
}

const char *view_method_name(unsigned method)
{
	static const char *const names[] = { "inferred", "labels", "marks" };

	return NAME(names, method);
}

const char *range_kind_name(unsigned kind)
{
	static const char *const names[] = { "pass", "label" };

	return NAME(names, kind);
}

const char *skip_name(unsigned skip)
{
	static const char *const names[] = {
		"none",      "reusable",      "multiview",    "suspended",     "offset",
		"protected", "density_map",   "queue_family", "too_large",     "too_many",
		"no_memory", "driver_limits", "no_data",      "unknown_order", "overflow",
	};

	return NAME(names, skip);
}

const char *value_flag_name(unsigned flag)
{
	static const char *const names[] = {
		[GPUC_VALUE_DEVICE_WIDE] = "device_wide",
		[GPUC_VALUE_POINT] = "point",
		[GPUC_VALUE_CLOCKS_PINNED] = "clocks_pinned",
	};

	return NAME(names, flag);
}

const char *counter_flag_name(unsigned flag)
{
	static const char *const names[] = {
		[GPUC_COUNTER_SENSOR] = "sensor",
		[GPUC_COUNTER_RESTRICTED] = "restricted",
		[GPUC_COUNTER_UNLISTED] = "unlisted",
		[GPUC_COUNTER_PINS_CLOCKS] = "pins_clocks",
		[GPUC_COUNTER_EXCLUSIVE] = "exclusive",
		[GPUC_COUNTER_REGION_DEFAULT] = "region_default",
	};

	return NAME(names, flag);
}

const char *frame_flag_name(unsigned flag)
{
	static const char *const names[] = {
		[GPUC_FRAME_TRUNCATED] = "truncated",
		[GPUC_FRAME_UNCALIBRATED] = "uncalibrated",
		[GPUC_FRAME_CLOCKS_PINNED] = "clocks_pinned",
		[GPUC_FRAME_EXCLUSIVE] = "exclusive",
	};

	return NAME(names, flag);
}
