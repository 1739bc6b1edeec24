/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <stdio.h>

#include "cli/base/units.h"

#define ZERO_CELSIUS 273.15

struct scale {
	double step;
	double limit; /* a number that would round to this moves up a step */
	const char *suffixes[6];
};

static const struct scale *scale_of(enum gpuc_unit unit)
{
	static const struct scale scales[] = {
		[GPUC_UNIT_GENERIC] = { 1000, 100000, { "", " k", " M", " G", " T" } },
		[GPUC_UNIT_PERCENTAGE] = { .suffixes = { "%" } },
		[GPUC_UNIT_NANOSECONDS] = { 1000, 1000, { " ns", " µs", " ms", " s" } },
		[GPUC_UNIT_BYTES] = { 1024, 1024, { " B", " KiB", " MiB", " GiB", " TiB" } },
		[GPUC_UNIT_BYTES_PER_SECOND] = { 1024,
						 1024,
						 { " B/s", " KiB/s", " MiB/s", " GiB/s",
						   " TiB/s" } },
		[GPUC_UNIT_KELVIN] = { .suffixes = { " °C" } },
		[GPUC_UNIT_WATTS] = { .suffixes = { " W" } },
		[GPUC_UNIT_VOLTS] = { .suffixes = { " V" } },
		[GPUC_UNIT_AMPS] = { .suffixes = { " A" } },
		[GPUC_UNIT_HERTZ] = { 1000, 10000, { " Hz", " kHz", " MHz", " GHz" } },
		[GPUC_UNIT_CYCLES] = { 1000, 1000, { " cyc", " kcyc", " Mcyc", " Gcyc", " Tcyc" } },
	};
	static const struct scale joules = { 1000, 1000, { " J", " kJ", " MJ", " GJ" } };
	static const struct scale rpm = { .suffixes = { " rpm" } };

	if (unit == GPUC_UNIT_JOULES)
		return &joules;
	if (unit == GPUC_UNIT_RPM)
		return &rpm;
	return &scales[unit <= GPUC_UNIT_CYCLES ? unit : GPUC_UNIT_GENERIC];
}

/* Enough for three significant digits. */
static int decimals_for(double size)
{
	return size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3;
}

static struct quantity format(const char *prefix, double number, enum gpuc_unit unit)
{
	const struct scale *scale = scale_of(unit);
	struct quantity result = { "-" };
	size_t step = 0;

	if (!isfinite(number))
		return result;
	if (unit == GPUC_UNIT_KELVIN)
		number -= ZERO_CELSIUS;

	/* Counts are exact while they are short, and then take the usual steps. */
	for (double limit = scale->limit; scale->suffixes[step + 1] && fabs(number) >= limit - 0.5;
	     step++) {
		number /= scale->step;
		limit = unit == GPUC_UNIT_GENERIC ? scale->step : limit;
	}

	double size = fabs(number);
	bool counted = unit != GPUC_UNIT_WATTS && unit != GPUC_UNIT_VOLTS && unit != GPUC_UNIT_AMPS;
	bool whole = (counted || size == 0) && step == 0 && size < 1e15 &&
		     size == (double)(uint64_t)size;
	bool tenths = unit == GPUC_UNIT_PERCENTAGE || unit == GPUC_UNIT_KELVIN;
	int decimals = tenths ? 1 : whole ? 0 : decimals_for(size);

	if (size >= 1e15 || (size > 0 && size < 0.001 && !tenths))
		snprintf(result.text, sizeof(result.text), "%s%.2e%s", prefix, number,
			 scale->suffixes[step]);
	else
		snprintf(result.text, sizeof(result.text), "%s%.*f%s", prefix, decimals, number,
			 scale->suffixes[step]);
	return result;
}

struct quantity format_quantity(double number, enum gpuc_unit unit)
{
	return format("", number, unit);
}

struct quantity format_ms(double ms)
{
	struct quantity result = { "-" };

	if (isfinite(ms))
		snprintf(result.text, sizeof(result.text), fabs(ms) < 1e15 ? "%.3f ms" : "%.2e ms",
			 ms);
	return result;
}

struct quantity format_reading(double number, enum gpuc_unit unit, enum gpuc_status status)
{
	struct quantity result;

	if (status <= GPUC_STATUS_ESTIMATED)
		return format(status == GPUC_STATUS_ESTIMATED ? "~" : "", number, unit);
	snprintf(result.text, sizeof(result.text), "%s", gpuc_status_name(status));
	return result;
}

struct quantity format_value(const struct gpuc_value *value)
{
	if (!value)
		return (struct quantity){ "-" };
	return format_reading(gpuc_value_get_number(value), gpuc_value_get_unit(value),
			      gpuc_value_get_status(value));
}

struct quantity format_pid(uint32_t pid, uint32_t context)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), context ? "pid %u, context %u" : "pid %u", pid,
		 context);
	return result;
}

struct quantity format_estimate(struct estimate estimate, enum gpuc_unit unit)
{
	return format_reading(estimate.number, unit, estimate.status);
}
