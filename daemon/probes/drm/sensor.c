/* SPDX-License-Identifier: MIT */
#include "daemon/probes/drm/sensor.h"

#define MICROJOULES_A_JOULE 1e6
#define POWER_MAX 1500.0    /* watts, for a card that states no critical power */
#define CRITICAL_MARGIN 1.5 /* that limit is enforced within milliseconds */
#define SHARE_MAX 150.0     /* a total in whole milliseconds can run a little ahead of the clock */

static enum gpuc_status read_file(struct file *file, const struct format *format, uint64_t tick,
				  double *ret)
{
	enum gpuc_status status = file ? file_read(file, tick) : GPUC_STATUS_UNSUPPORTED;

	return status == GPUC_STATUS_OK ? format_read(format, file->bytes, file->size, ret)
					: status;
}

static enum gpuc_status check_power(const struct sensor_input *input, double watts, uint64_t tick)
{
	double critical;

	/* A GPU that is awake draws something, so the counter has stalled. */
	if (watts == 0)
		return GPUC_STATUS_NOT_SCHEDULED;
	if (read_file(input->witness, &format_power_limit, tick, &critical) != GPUC_STATUS_OK)
		critical = POWER_MAX / CRITICAL_MARGIN;
	return watts <= critical * CRITICAL_MARGIN ? GPUC_STATUS_OK : GPUC_STATUS_FAILED;
}

/* Idle time that stands still means full load, unless the clock is stopped as well. */
static enum gpuc_status check_idle(const struct sensor_input *input, double share, uint64_t tick)
{
	double clock = 1;

	if (share == 0)
		read_file(input->witness, &format_megahertz, tick, &clock);
	return share > SHARE_MAX || clock == 0 ? GPUC_STATUS_FAILED : GPUC_STATUS_OK;
}

static void derive(const struct sensor_input *input, struct channel *channel, double total,
		   uint64_t tick)
{
	bool is_energy = input->format.unit == GPUC_UNIT_JOULES;
	enum gpuc_status status = GPUC_STATUS_OK;

	if (is_energy)
		channel_set_total(channel, llround(total * MICROJOULES_A_JOULE),
				  1 / MICROJOULES_A_JOULE);
	else
		channel_set_total(channel, (uint64_t)total, 100.0 / NS_PER_S);
	if (!value_has_number(&channel->value))
		return;

	double number = channel->value.number;

	switch (input->derivation) {
	case ENERGY_GAINED:
		status = check_power(input, number / channel_seconds(channel), tick);
		break;
	case POWER_FROM_ENERGY:
		status = check_power(input, number, tick);
		break;
	case SHARE_OF_BUSY_TIME:
		status = number > SHARE_MAX ? GPUC_STATUS_FAILED : GPUC_STATUS_OK;
		number = MIN(number, 100);
		break;
	case SHARE_OF_IDLE_TIME:
		status = check_idle(input, number, tick);
		number = MAX(100 - number, 0);
		break;
	default:
		number = number > 0;
	}
	if (status == GPUC_STATUS_OK)
		channel_set(channel, number);
	else
		channel_set_missing(channel, status);
}

/* A flag that cannot be read might be the one that is set. */
static void read_flags(const struct sensor *sensor, struct channel *channel, uint64_t tick)
{
	channel_set(channel, 0);
	for (size_t i = 0; i < sensor->input_count; i++) {
		const struct sensor_input *input = &sensor->inputs[i];
		double flag;
		enum gpuc_status status = read_file(input->file, &input->format, tick, &flag);

		if (status != GPUC_STATUS_OK)
			channel_set_missing(channel, status);
		else if (flag)
			return channel_set(channel, 1);
	}
}

void sensor_read(const struct sensor *sensor, struct channel *channel, uint64_t tick)
{
	enum gpuc_status why = GPUC_STATUS_UNSUPPORTED;

	if (sensor->inputs->derivation == ANY_IS_SET)
		return read_flags(sensor, channel, tick);
	for (size_t i = 0; i < sensor->input_count && why != GPUC_STATUS_ASLEEP; i++) {
		const struct sensor_input *input = &sensor->inputs[i];
		double number;
		enum gpuc_status status = read_file(input->file, &input->format, tick, &number);

		if (status == GPUC_STATUS_OK && input->derivation == AS_READ)
			return channel_set(channel, number);
		if (status == GPUC_STATUS_OK)
			return derive(input, channel, number, tick);
		if (status != GPUC_STATUS_UNSUPPORTED)
			why = status;
	}
	channel_set_missing(channel, why);
}
