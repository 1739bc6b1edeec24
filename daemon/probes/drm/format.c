/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <errno.h>

#include "daemon/probes/drm/format.h"
#include "protocol/util.h"

#define ZERO_CELSIUS_MILLIKELVIN 273150

static bool is_blank(const char *text)
{
	return !text[strspn(text, " \t\r\n")];
}

/* Moves `text` past a decimal integer. */
static enum gpuc_status take_integer(const char **text, double *ret)
{
	const char *digits = *text + strspn(*text, " \t");
	bool is_negative = *digits == '-';
	char *end;

	digits += is_negative;
	if (!isdigit((unsigned char)*digits))
		return GPUC_STATUS_FAILED;
	errno = 0;

	uint64_t number = strtoull(digits, &end, 10);

	if (errno)
		return GPUC_STATUS_FAILED;
	*text = end;
	*ret = is_negative ? 0 - (double)number : (double)number;
	if (number == INT32_MAX || number == UINT32_MAX || number >= INT64_MAX - 255)
		return GPUC_STATUS_UNSUPPORTED;
	return GPUC_STATUS_OK;
}

static enum gpuc_status parse_integer(const struct format *format, const char *text, size_t size,
				      double *ret)
{
	enum gpuc_status status = take_integer(&text, ret);

	return is_blank(text) ? status : GPUC_STATUS_FAILED;
}

static enum gpuc_status parse_flag(const struct format *format, const char *text, size_t size,
				   double *ret)
{
	enum gpuc_status status = parse_integer(format, text, size, ret);

	return status == GPUC_STATUS_OK && *ret > 1 ? GPUC_STATUS_FAILED : status;
}

/* nouveau shows a failed read's negative errno as the temperature. */
static enum gpuc_status parse_millicelsius(const struct format *format, const char *text,
					   size_t size, double *ret)
{
	enum gpuc_status status = parse_integer(format, text, size, ret);

	return status == GPUC_STATUS_OK && *ret < 0 && *ret >= -ETIMEDOUT ? GPUC_STATUS_FAILED
									  : status;
}

/* A register of all ones reads as 63 lanes, or 255. */
static enum gpuc_status parse_lanes(const struct format *format, const char *text, size_t size,
				    double *ret)
{
	enum gpuc_status status = parse_integer(format, text, size, ret);

	return status == GPUC_STATUS_OK && *ret > 32 ? GPUC_STATUS_UNSUPPORTED : status;
}

static enum gpuc_status parse_link_speed(const struct format *format, const char *text, size_t size,
					 double *ret)
{
	char *end;

	if (has_prefix(text, "Unknown"))
		return GPUC_STATUS_UNSUPPORTED;
	*ret = strtod(text, &end);
	return end != text && has_prefix(end, " GT/s") ? GPUC_STATUS_OK : GPUC_STATUS_FAILED;
}

static enum gpuc_status parse_level(const char *line, const char *mark, double *ret)
{
	const char *clock = memchr(line, ':', mark - line);

	if (!clock)
		return GPUC_STATUS_FAILED;
	clock++;

	enum gpuc_status status = take_integer(&clock, ret);

	return strncasecmp(clock + (*clock == ' '), "mhz", 3) == 0 ? status : GPUC_STATUS_FAILED;
}

/* Levels with the same clock are all marked. */
static enum gpuc_status parse_marked_level(const struct format *format, const char *text,
					   size_t size, double *ret)
{
	enum gpuc_status status = GPUC_STATUS_UNSUPPORTED;

	for (const char *mark = strchr(text, '*'); mark; mark = strchr(mark + 1, '*')) {
		const char *line = memrchr(text, '\n', mark - text);
		double clock;

		if (parse_level(line ? line : text, mark, &clock) != GPUC_STATUS_OK ||
		    (status == GPUC_STATUS_OK && clock != *ret))
			return GPUC_STATUS_FAILED;
		*ret = clock;
		status = GPUC_STATUS_OK;
	}
	return status;
}

static enum gpuc_status parse_devfreq_load(const struct format *format, const char *text,
					   size_t size, double *ret)
{
	enum gpuc_status status = take_integer(&text, ret);

	return *text == '@' || is_blank(text) ? status : GPUC_STATUS_FAILED;
}

/* The columns are queue, timestamp, jobs and runtime. */
static enum gpuc_status parse_v3d_runtime(const struct format *format, const char *text,
					  size_t size, double *ret)
{
	static const char queue[] = "\nrender\t";
	const char *field = strstr(text, queue);
	enum gpuc_status status = field ? GPUC_STATUS_OK : GPUC_STATUS_FAILED;

	if (field)
		field += strlen(queue);
	for (int i = 0; i < 3 && status == GPUC_STATUS_OK; i++)
		status = take_integer(&field, ret);
	return status;
}

static bool is_possible(enum gpuc_unit unit, double number)
{
	switch (unit) {
	case GPUC_UNIT_KELVIN:
		return number >= 200 && number <= 450;
	case GPUC_UNIT_PERCENTAGE:
		return number >= 0 && number <= 100;
	case GPUC_UNIT_WATTS:
		return number >= 0 && number <= 4000;
	case GPUC_UNIT_VOLTS:
		return number >= 0 && number <= 60;
	case GPUC_UNIT_AMPS:
		return number >= 0 && number <= 4000;
	case GPUC_UNIT_RPM:
		return number >= 0 && number <= 30000;
	case GPUC_UNIT_HERTZ: /* a link's transfer rates are powers of two from 32 GT/s */
		return number >= 0 && (number <= 50e9 || number == 64e9 || number == 128e9);
	default:
		return number >= 0 && isfinite(number);
	}
}

enum gpuc_status format_convert(const struct format *format, double raw, double *ret)
{
	double per = format->per ? format->per : 1;

	/* A temperature of exactly 0 is how firmware says that it has no such sensor. */
	if (raw == 0 && (format->zero_is_none || format->is_celsius))
		return GPUC_STATUS_UNSUPPORTED;
	if (format->is_celsius)
		*ret = (raw * 1000 / per + ZERO_CELSIUS_MILLIKELVIN) / 1000;
	else
		*ret = raw * (format->times ? format->times : 1) / per;
	return is_possible(format->unit, *ret) ? GPUC_STATUS_OK : GPUC_STATUS_FAILED;
}

enum gpuc_status format_read(const struct format *format, const char *bytes, size_t size,
			     double *ret)
{
	double raw;
	enum gpuc_status status =
		(format->parse ? format->parse : parse_integer)(format, bytes, size, &raw);

	return status == GPUC_STATUS_OK ? format_convert(format, raw, ret) : status;
}

const struct format format_count = { .unit = GPUC_UNIT_GENERIC };
const struct format format_flag = { GPUC_UNIT_GENERIC, .parse = parse_flag };
const struct format format_percent = { .unit = GPUC_UNIT_PERCENTAGE };
const struct format format_duty = { GPUC_UNIT_PERCENTAGE, .times = 100, .per = 255 };
const struct format format_bytes = { .unit = GPUC_UNIT_BYTES };
const struct format format_hertz = { .unit = GPUC_UNIT_HERTZ };
const struct format format_megahertz = { GPUC_UNIT_HERTZ, .times = 1e6 };
const struct format format_millicelsius = { GPUC_UNIT_KELVIN, .per = 1e3, .is_celsius = true,
					    .parse = parse_millicelsius };
const struct format format_microwatts = { GPUC_UNIT_WATTS, .per = 1e6 };
const struct format format_power_limit = { GPUC_UNIT_WATTS, .per = 1e6, .zero_is_none = true };
const struct format format_microjoules = { GPUC_UNIT_JOULES, .per = 1e6, .zero_is_none = true };
const struct format format_millivolts = { GPUC_UNIT_VOLTS, .per = 1e3 };
const struct format format_milliamps = { GPUC_UNIT_AMPS, .per = 1e3 };
const struct format format_milliseconds = { GPUC_UNIT_NANOSECONDS, .times = 1e6 };
const struct format format_rpm = { .unit = GPUC_UNIT_RPM };
const struct format format_lanes = { GPUC_UNIT_GENERIC, .zero_is_none = true,
				     .parse = parse_lanes };
const struct format format_link_speed = { GPUC_UNIT_HERTZ, .times = 1e9,
					  .parse = parse_link_speed };
const struct format format_marked_level = { GPUC_UNIT_HERTZ, .times = 1e6,
					    .parse = parse_marked_level };
const struct format format_devfreq_load = { GPUC_UNIT_PERCENTAGE, .parse = parse_devfreq_load };
const struct format format_v3d_runtime = { GPUC_UNIT_NANOSECONDS, .parse = parse_v3d_runtime };
