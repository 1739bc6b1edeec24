/* SPDX-License-Identifier: MIT */
/* The GPU of a system-on-chip: its clock comes from devfreq, and its heat from a thermal zone. */
#include "daemon/probes/drm/sensors.h"
#include "daemon/probes/sysfs.h"

static void find_devfreq(struct sensors *sensors, const struct card *card)
{
	autoglob glob_t own = sysfs_glob(card->device, "devfreq/*");
	autoglob glob_t any = sysfs_glob(probe_sysroot(), "sys/class/devfreq/*{gpu,mali,kgsl-3d}*");
	bool any_is_ours = card->family != FAMILY_OTHER && any.gl_pathc == 1;

	if (!own.gl_pathc && !any_is_ours)
		return;

	const char *devfreq = own.gl_pathc ? own.gl_pathv[0] : any.gl_pathv[0];

	sensors_offer(sensors, GPU_CLOCK,
		      (struct input){ devfreq, "cur_freq", .format = &format_hertz });
	sensors_offer(sensors, GPU_CLOCK_REQUESTED,
		      (struct input){ devfreq, "target_freq", .format = &format_hertz });
	sensors_offer(sensors, GPU_CLOCK_LIMIT,
		      (struct input){ devfreq, "max_freq", .format = &format_hertz });
	/* Only some vendors' kernels have it. */
	sensors_offer(sensors, GPU_BUSY,
		      (struct input){ devfreq, "load", .format = &format_devfreq_load });
}

/* Returns whether there was any. Boards name their zones freely, but a GPU's says so. */
static bool find_zones(struct sensors *sensors, const char *pattern, const char *name_file,
		       const char *file)
{
	autoglob glob_t zones = sysfs_glob(probe_sysroot(), pattern);
	bool found = false;

	for (size_t i = 0; i < zones.gl_pathc; i++) {
		struct input input = { zones.gl_pathv[i], file, .format = &format_millicelsius };
		char name[48];

		if (sysfs_read_below(input.directory, name_file, name, sizeof(name)) <= 0 ||
		    !strcasestr(name, "gpu") || streq(name, "amdgpu"))
			continue;
		sensors_offer(sensors, GPU_TEMPERATURE, input);
		sensors_add(sensors, input, "Temperature of a thermal zone", "temperature.%s",
			    name);
		found = true;
	}
	return found;
}

void soc_find(struct sensors *sensors, const struct card *card)
{
	find_devfreq(sensors, card);
	sensors_offer(sensors, GPU_BUSY,
		      (struct input){ card->device, "gpu_stats", &format_v3d_runtime,
				      .derivation = SHARE_OF_BUSY_TIME });

	/* A zone usually has a twin in hwmon. A virtual GPU has neither. */
	if (has_prefix(card->id, "platform-") &&
	    !find_zones(sensors, "sys/class/hwmon/hwmon*", "name", "temp1_input"))
		find_zones(sensors, "sys/class/thermal/thermal_zone*", "type", "temp");
}
