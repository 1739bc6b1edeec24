/* SPDX-License-Identifier: MIT */
/* What NVIDIA's driver shows every user: sensors, GPM metrics and use by process. */
#include <errno.h>

#include "daemon/probes/nvidia/nvml-library.h"

static void announce(const struct pci_gpu *gpu)
{
	struct hold hold = { .gpu = *gpu };
	char name[NVML_NAME_SIZE] = "";
	int r = hold_take(&hold);

	if (r < 0 && r != -EHOSTDOWN)
		return;
	if (hold.device)
		NVML_CALL(nvmlDeviceGetName, hold.device, name, sizeof(name));

	struct feed *feed =
		feed_new(&(struct device_info){ .id = gpu->id, .name = name, .driver = "nvidia" });

	sensors_announce(feed, &hold);
	gpm_announce(feed, &hold);
	usage_announce(feed, &hold);
	feed_announce(feed);
	hold_drop(&hold);
}

static int discover(void)
{
	struct buffer gpus = { 0 };

	driver_list_gpus(&gpus);
	if (buffer_size(&gpus) && nvml_load()) {
		array_for_each(struct pci_gpu, gpu, &gpus)
			announce(gpu);
	}
	buffer_release(&gpus);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct source source = {
		.name = "nvml",
		.discover = discover,
		.reads_sysroot = true,
	};

	probe_main(&source, argc, argv);
}
