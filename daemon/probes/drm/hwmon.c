/* SPDX-License-Identifier: MIT */
/* All that a driver's hwmon offers. Documentation/hwmon/sysfs-interface.rst gives the units. */
#include <stdio.h>

#include "daemon/probes/drm/sensors.h"
#include "daemon/probes/sysfs.h"

/* Files are named TYPE, a number and SUFFIX. Within a quantity, earlier rows are preferred. */
static const struct kind {
	const char *type, *suffix;
	const char *name, *name_suffix, *description;
	const struct format *format;
	enum common quantity; /* what the first of them is, unless its label says otherwise */
} kinds[] = {
	{ "temp", "_input", "temperature", "", "Temperature", &format_millicelsius,
	  GPU_TEMPERATURE },
	{ "freq", "_input", "clock", "", "Clock", &format_hertz, GPU_CLOCK },
	{ "power", "_average", "power", "_average", "Average power", &format_microwatts,
	  GPU_POWER },
	{ "power", "_input", "power", "", "Power", &format_microwatts, GPU_POWER },
	{ "power", "_max", "power", "_max", "Sustained power limit", &format_power_limit,
	  GPU_POWER_LIMIT },
	{ "power", "_cap", "power", "_cap", "Power cap", &format_power_limit, GPU_POWER_LIMIT },
	{ "power", "_crit", "power", "_critical", "Critical power", &format_power_limit,
	  NOT_COMMON },
	{ "power", "_rated_max", "power", "_rated", "Rated power", &format_power_limit,
	  NOT_COMMON },
	{ "energy", "_input", "energy", "", "Energy used in all", &format_microjoules, GPU_ENERGY },
	{ "in", "_input", "voltage", "", "Voltage", &format_millivolts, GPU_VOLTAGE },
	{ "in", "_average", "voltage", "_average", "Average voltage", &format_millivolts,
	  NOT_COMMON },
	{ "curr", "_average", "current", "_average", "Average current", &format_milliamps,
	  NOT_COMMON },
	{ "curr", "_input", "current", "", "Current", &format_milliamps, NOT_COMMON },
	{ "curr", "_crit", "current", "_critical", "Critical current", &format_milliamps,
	  NOT_COMMON },
	{ "fan", "_input", "fan", "", "Fan speed", &format_rpm, FAN_SPEED },
	{ "pwm", "", "fan", "_duty", "Fan drive", &format_duty, FAN_DUTY },
};

static const struct {
	const char *type, *label;
	enum common quantity;
} labels[] = {
	{ "temp", "junction", GPU_TEMPERATURE_HOTSPOT },
	{ "temp", "mem", MEMORY_TEMPERATURE },
	{ "temp", "vram", MEMORY_TEMPERATURE },
	{ "temp", "mctrl", NOT_COMMON },
	{ "temp", "pcie", NOT_COMMON },
	{ "freq", "mclk", MEMORY_CLOCK },
	{ "in", "vddnb", NOT_COMMON },
	{ "in", "vddboard", NOT_COMMON },
	{ "power", "fastPPT", NOT_COMMON },
};

static enum common quantity_of(const struct kind *kind, const char *label, bool is_first)
{
	for (size_t i = 0; i < ARRAY_LENGTH(labels); i++) {
		if (streq(labels[i].type, kind->type) && streq(labels[i].label, label))
			return labels[i].quantity;
	}
	/* On some Intel cards the whole card's energy stays 0, and the package's counts. */
	return is_first || (kind->quantity == GPU_ENERGY && streq(label, "pkg")) ? kind->quantity
										 : NOT_COMMON;
}

static void offer(struct sensors *sensors, enum common quantity, struct input input)
{
	if (quantity == GPU_ENERGY) {
		input.witness = "power1_crit";
		input.derivation = POWER_FROM_ENERGY;
		sensors_offer_fallback(sensors, GPU_POWER, input);
		input.derivation = ENERGY_GAINED;
	}
	if (quantity == GPU_POWER_LIMIT)
		sensors_offer(sensors, quantity, input);
	else if (quantity != NOT_COMMON)
		sensors_offer_fallback(sensors, quantity, input);
}

static void find_kind(struct sensors *sensors, const char *directory, const struct kind *kind,
		      bool is_main)
{
	autofree char *pattern = format_text("%s{[0-9],[0-9][0-9]}%s", kind->type, kind->suffix);
	autoglob glob_t files = sysfs_glob(directory, pattern);

	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *file = strrchr(files.gl_pathv[i], '/') + 1;
		unsigned long number = strtoul(file + strlen(kind->type), NULL, 10);
		autofree char *label_file = format_text("%s%lu_label", kind->type, number);
		struct input input = { directory, file, .format = kind->format };
		char label[48];

		if (sysfs_read_below(directory, label_file, label, sizeof(label)) <= 0)
			snprintf(label, sizeof(label), "%lu", number);

		autofree char *description =
			format_text("%s: %s (hwmon's %s)", kind->description, label, file);

		if (is_main)
			offer(sensors, quantity_of(kind, label, i == 0), input);
		sensors_add(sensors, input, description, "%s.%s%s", kind->name, label,
			    kind->name_suffix);
	}
}

/* i915 adds a folder for each tile, after the one for the whole card. */
void hwmon_find(struct sensors *sensors, const struct card *card)
{
	autoglob glob_t folders = sysfs_glob(card->device, "hwmon/hwmon*");

	for (size_t i = 0; i < folders.gl_pathc; i++) {
		for (size_t k = 0; k < ARRAY_LENGTH(kinds); k++) {
			struct kind kind = kinds[k];

			/* Against the interface, nouveau's scale ends at 100. */
			if (kind.quantity == FAN_DUTY && streq(card->driver, "nouveau"))
				kind.format = &format_percent;
			find_kind(sensors, folders.gl_pathv[i], &kind, i == 0);
		}
	}
}
