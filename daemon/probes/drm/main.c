/* SPDX-License-Identifier: MIT */
/* The probe for devices and sensors that the kernel shows in sysfs. */
#include "daemon/probes/drm/amd-ioctl.h"
#include "daemon/probes/drm/sensors.h"

static void find_link(struct sensors *sensors, const struct card *card)
{
	sensors_offer(
		sensors, PCIE_SPEED,
		(struct input){ card->device, "current_link_speed", .format = &format_link_speed });
	sensors_offer(
		sensors, PCIE_LANES,
		(struct input){ card->device, "current_link_width", .format = &format_lanes });
}

static void announce(struct card *card)
{
	autofree char *name = card_name(card);
	struct feed *feed = feed_new(
		&(struct device_info){ .id = card->id, .name = name, .driver = card->driver });
	struct sensors *sensors = sensors_new(card);

	hwmon_find(sensors, card);
	if (card->is_pci)
		find_link(sensors, card);
	else
		soc_find(sensors, card);
	if (card->family == FAMILY_AMD)
		amd_find(sensors, card);
	if (card->family == FAMILY_INTEL)
		intel_find(sensors, card);

	sensors_announce(sensors, feed);
	if (streq(card->driver, "amdgpu"))
		amd_ioctl_announce(feed, card, sensors);
	feed_set_stamp(feed, card->stamp);
	feed_announce(feed);
}

static int discover(void)
{
	return cards_discover(announce);
}

int main(int argc, char **argv)
{
	static const struct source source = {
		.name = "drm",
		.discover = discover,
		.rediscover_ns = REDISCOVER_NS,
		.reads_sysroot = true,
	};

	probe_main(&source, argc, argv);
}
