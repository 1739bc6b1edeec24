/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/probes/drm/guard.h"
#include "daemon/probes/drm/sensor.h"
#include "daemon/probes/sysfs.h"

struct sensors {
	struct card *card;
	struct card_guard guard;
	struct buffer files; /* of struct file * */
	struct buffer list;  /* of struct sensor: the common ones first, offered or not */
	uint64_t tick;
};

static const struct {
	const char *name, *description;
	enum gpuc_unit unit;
} commons[COMMON_COUNT] = {
	[GPU_BUSY] = { "gpu.busy", "Share of time that the GPU is busy", GPUC_UNIT_PERCENTAGE },
	[GPU_CLOCK] = { "gpu.clock", "Actual graphics clock", GPUC_UNIT_HERTZ },
	[GPU_POWER] = { "gpu.power", "Board power; on an APU, with the CPU", GPUC_UNIT_WATTS },
	[GPU_TEMPERATURE] = { "gpu.temperature", "GPU temperature", GPUC_UNIT_KELVIN },
	[MEMORY_USED] = { "memory.used", "Video memory in use", GPUC_UNIT_BYTES },
	[MEMORY_TOTAL] = { "memory.total", "Video memory", GPUC_UNIT_BYTES },
	[MEMORY_CLOCK] = { "memory.clock", "Memory clock", GPUC_UNIT_HERTZ },
	[MEMORY_BUSY] = { "memory.busy", "Memory controller load", GPUC_UNIT_PERCENTAGE },
	[MEMORY_TEMPERATURE] = { "memory.temperature", "Memory temperature", GPUC_UNIT_KELVIN },
	[GPU_THROTTLED] = { "gpu.throttled", "1 while any limit slows the GPU", GPUC_UNIT_GENERIC },
	[GPU_THROTTLED_POWER] = { "gpu.throttled_power",
				  "1 while a power or current limit slows the GPU",
				  GPUC_UNIT_GENERIC },
	[GPU_THROTTLED_THERMAL] = { "gpu.throttled_thermal", "1 while heat slows the GPU",
				    GPUC_UNIT_GENERIC },
	[GPU_CLOCK_REQUESTED] = { "gpu.clock_requested", "Graphics clock that the driver asked for",
				  GPUC_UNIT_HERTZ },
	[GPU_CLOCK_LIMIT] = { "gpu.clock_limit", "Highest graphics clock allowed",
			      GPUC_UNIT_HERTZ },
	[GPU_POWER_LIMIT] = { "gpu.power_limit", "Power allowed", GPUC_UNIT_WATTS },
	[GPU_ENERGY] = { "gpu.energy", "Energy used", GPUC_UNIT_JOULES },
	[GPU_TEMPERATURE_HOTSPOT] = { "gpu.temperature_hotspot", "Hottest point of the GPU",
				      GPUC_UNIT_KELVIN },
	[GPU_VOLTAGE] = { "gpu.voltage", "Graphics core voltage", GPUC_UNIT_VOLTS },
	[VIDEO_BUSY] = { "video.busy", "Video engine load", GPUC_UNIT_PERCENTAGE },
	[FAN_SPEED] = { "fan.speed", "Speed of the first fan", GPUC_UNIT_RPM },
	[FAN_DUTY] = { "fan.duty", "Drive of the first fan", GPUC_UNIT_PERCENTAGE },
	[PCIE_SPEED] = { "pcie.speed", "Transfers a second on each lane", GPUC_UNIT_HERTZ },
	[PCIE_LANES] = { "pcie.lanes", "Width of the link", GPUC_UNIT_GENERIC },
	[PCIE_REPLAYS] = { "pcie.replays", "Packets sent again, in all", GPUC_UNIT_GENERIC },
};

struct counter_info common_counter(enum common quantity)
{
	return (struct counter_info){
		.name = commons[quantity].name,
		.description = commons[quantity].description,
		.unit = commons[quantity].unit,
		.shortest_period_ns = SHORTEST_PERIOD_NS,
		.combine = GPUC_COMBINE_LAST,
		.flags = GPUC_COUNTER_SENSOR,
	};
}

struct sensors *sensors_new(struct card *card)
{
	struct sensors *sensors = must(calloc(1, sizeof(*sensors)));

	sensors->card = card;
	card_guard_init(&sensors->guard, card);
	for (size_t i = 0; i < COMMON_COUNT; i++)
		*array_add(struct sensor, &sensors->list) = (struct sensor){ 0 };
	return sensors;
}

static struct sensor *sensor_at(const struct sensors *sensors, size_t index)
{
	return (struct sensor *)sensors->list.data + index;
}

static struct file *find_file(struct sensors *sensors, const char *directory, const char *name)
{
	autofree char *path = format_text("%s/%s", directory, name);

	array_for_each(struct file *, file, &sensors->files) {
		if (streq((*file)->path, path))
			return *file;
	}
	if (access(path, R_OK) < 0)
		return NULL;
	return *array_add(struct file *, &sensors->files) = file_new(path);
}

static bool add_input(struct sensors *sensors, struct sensor *sensor, struct input input)
{
	struct file *file = find_file(sensors, input.directory, input.file);

	if (!file || sensor->input_count == SENSOR_INPUTS_MAX)
		return false;
	sensor->inputs[sensor->input_count++] = (struct sensor_input){
		.file = file,
		.witness =
			input.witness ? find_file(sensors, input.directory, input.witness) : NULL,
		.format = *input.format,
		.derivation = input.derivation,
	};
	return true;
}

bool sensors_have(const struct sensors *sensors, enum common quantity)
{
	return sensor_at(sensors, quantity)->input_count > 0;
}

void sensors_offer_fallback(struct sensors *sensors, enum common quantity, struct input input)
{
	struct sensor *sensor = sensor_at(sensors, quantity);

	/* A point reading cannot stand in for a rate. */
	if (!sensor->input_count || sensor->inputs[0].derivation == input.derivation)
		add_input(sensors, sensor, input);
	/* An Instinct has no sensor at its edge. */
	if (quantity == GPU_TEMPERATURE_HOTSPOT && !sensors_have(sensors, GPU_TEMPERATURE))
		add_input(sensors, sensor_at(sensors, GPU_TEMPERATURE), input);
}

void sensors_offer(struct sensors *sensors, enum common quantity, struct input input)
{
	if (!sensors_have(sensors, quantity))
		sensors_offer_fallback(sensors, quantity, input);
}

static bool name_is_taken(const struct sensors *sensors, const char *name)
{
	array_for_each(struct sensor, sensor, &sensors->list) {
		if (streq(sensor->name, name))
			return true;
	}
	return false;
}

/* Labels are a driver's free text, and a name must work in a list of globs. */
static void choose_name(const struct sensors *sensors, const char *wanted, char name[NAME_SIZE])
{
	static const char *const prefixes[] = {
		[FAMILY_OTHER] = "hwmon",   [FAMILY_AMD] = "amd",   [FAMILY_INTEL] = "intel",
		[FAMILY_NVIDIA] = "nvidia", [FAMILY_MALI] = "mali", [FAMILY_ADRENO] = "adreno",
		[FAMILY_V3D] = "v3d",
	};
	int length = snprintf(name, NAME_SIZE, "%s.%s", prefixes[sensors->card->family], wanted);

	for (char *c = name; *c; c++)
		*c = isalnum((unsigned char)*c) || *c == '.' ? tolower((unsigned char)*c) : '_';
	for (unsigned twin = 2; name_is_taken(sensors, name); twin++)
		snprintf(name + length, NAME_SIZE - length, "_%u", twin);
}

void sensors_add(struct sensors *sensors, struct input input, const char *description,
		 const char *name_format, ...)
{
	struct sensor sensor = { 0 };
	char wanted[NAME_SIZE - 32];
	va_list arguments;

	if (!add_input(sensors, &sensor, input))
		return;
	va_start(arguments, name_format);
	vsnprintf(wanted, sizeof(wanted), name_format, arguments);
	va_end(arguments);
	choose_name(sensors, wanted, sensor.name);
	snprintf(sensor.description, sizeof(sensor.description), "%s", description);
	*array_add(struct sensor, &sensors->list) = sensor;
}

static void close_files(void *data)
{
	struct sensors *sensors = data;

	array_for_each(struct file *, file, &sensors->files)
		file_close(*file);
}

static int read_sensors(void *data, struct channel *const *due, size_t count)
{
	struct sensors *sensors = data;
	enum gpuc_status status = power_guard_check(&sensors->guard.power, now_ns());

	sensors->tick++;
	for (size_t i = 0; i < count; i++) {
		if (status == GPUC_STATUS_OK)
			sensor_read(due[i]->data, due[i], sensors->tick);
		else
			channel_set_missing(due[i], status);
	}
	return 0;
}

static void destroy(void *data)
{
	struct sensors *sensors = data;

	array_for_each(struct file *, file, &sensors->files)
		file_free(*file);
	buffer_release(&sensors->files);
	buffer_release(&sensors->list);
	power_guard_release(&sensors->guard.power);
	card_free(sensors->card);
	free(sensors);
}

/* The default set holds each reading once, under its common name if it has one. */
static bool repeats_a_common_one(const struct sensors *sensors, const struct sensor_input *input)
{
	for (size_t i = 0; i < COMMON_COUNT; i++) {
		const struct sensor_input *common = sensor_at(sensors, i)->inputs;

		if (common->file == input->file && common->derivation == input->derivation &&
		    common->format.detail == input->format.detail)
			return true;
	}
	return false;
}

/* A copy of sysfs has whatever modes its maker's umask gave it. */
static bool is_public(const struct sensor *sensor)
{
	struct stat status;

	for (size_t i = 0; i < sensor->input_count && !*probe_sysroot(); i++) {
		if (stat(sensor->inputs[i].file->path, &status) < 0 || !(status.st_mode & S_IROTH))
			return false;
	}
	return true;
}

static struct counter_info describe(const struct sensors *sensors, size_t index)
{
	const struct sensor *sensor = sensor_at(sensors, index);
	enum derivation derivation = sensor->inputs->derivation;
	struct counter_info counter = common_counter(index < COMMON_COUNT ? index : 0);

	if (index >= COMMON_COUNT) {
		counter.name = sensor->name;
		counter.description = sensor->description;
		counter.unit = sensor->inputs->format.unit;
		if (derivation == POWER_FROM_ENERGY)
			counter.unit = GPUC_UNIT_WATTS;
		if (derivation == SHARE_OF_IDLE_TIME)
			counter.unit = GPUC_UNIT_PERCENTAGE;
		if (repeats_a_common_one(sensors, sensor->inputs))
			counter.flags = 0;
	}
	if (derivation >= ENERGY_GAINED) {
		counter.combine =
			derivation == ENERGY_GAINED ? GPUC_COMBINE_SUM : GPUC_COMBINE_MEAN;
		counter.shortest_period_ns = SHORTEST_RATE_PERIOD_NS;
	}
	if (!is_public(sensor))
		counter.flags = GPUC_COUNTER_RESTRICTED;
	return counter;
}

void sensors_announce(struct sensors *sensors, struct feed *feed)
{
	static const struct lane_ops ops = { .read = read_sensors,
					     .stop = close_files,
					     .destroy = destroy };
	struct lane *lane = feed_add_lane(feed, &ops, sensors);

	for (size_t i = 0; i < array_count(struct sensor, &sensors->list); i++) {
		if (!sensor_at(sensors, i)->input_count)
			continue;

		struct counter_info counter = describe(sensors, i);

		feed_add_counter(feed, lane, &counter, sensor_at(sensors, i));
	}
}
