/* SPDX-License-Identifier: MIT */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>

#include "daemon/probes/probe.h"
#include "daemon/probes/sysfs.h"
#include "daemon/probes/vulkan/loader.h"

#define DISABLED_DRIVERS "VK_LOADER_DRIVERS_DISABLE"

/*
 * A driver opens every GPU of its vendor just to list them, which wakes a PCI card. These match the
 * drivers' manifest names. The GPU of a system-on-chip is described without being resumed.
 */
static const struct {
	const char *vendor, *drivers;
} vendors[] = {
	{ "0x1002", "*radeon*,*amd_*" },
	{ "0x10de", "*nvidia*,*nouveau*" },
	{ "0x8086", "*intel*" },
};

static void disable_drivers(const char *globs)
{
	const char *earlier = getenv(DISABLED_DRIVERS);

	if (earlier && strstr(earlier, globs))
		return;

	autofree char *all = earlier && *earlier ? format_text("%s,%s", earlier, globs) : NULL;

	setenv(DISABLED_DRIVERS, all ? all : globs, 1);
}

static void spare_if_asleep(int devices, const char *address)
{
	autoclose int device = sysfs_open_directory(devices, address);
	char class[16], vendor[16];

	if (sysfs_read_text(device, "class", class, sizeof(class)) < 0 ||
	    !has_prefix(class, "0x03") ||
	    sysfs_read_text(device, "vendor", vendor, sizeof(vendor)) < 0 ||
	    !sysfs_is_asleep(device))
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(vendors); i++) {
		if (streq(vendor, vendors[i].vendor))
			disable_drivers(vendors[i].drivers);
	}
}

void vulkan_prepare_loader(const char *sysfs)
{
	char path[PATH_MAX];

	setenv("GPUC_DISABLE", "1", 1);

	/* These two layers only sort the devices, and ask the display server in order to. */
	setenv("NODEVICE_SELECT", "1", 1);
	setenv("DISABLE_LAYER_NV_OPTIMUS_1", "1", 1);

	snprintf(path, sizeof(path), "%s/bus/pci/devices", sysfs);

	DIR *devices = opendir(path);

	if (!devices)
		return;
	for (struct dirent *entry; (entry = readdir(devices));)
		spare_if_asleep(dirfd(devices), entry->d_name);
	closedir(devices);
}
