/* SPDX-License-Identifier: MIT */
/* NVIDIA's hardware counters, for the whole device, through CUPTI's PM sampling. */
#include "daemon/probes/nvidia/cupti-metrics.h"
#include "daemon/probes/nvidia/cupti-stream.h"

static void announce(const struct pci_gpu *gpu, bool may_ask)
{
	struct chip chip = { 0 };

	if (may_ask && (cupti_find_chip(gpu, &chip) < 0 || config_try(chip.name, NULL, 0) < 0))
		return;

	struct feed *feed =
		feed_new(&(struct device_info){ .id = gpu->id, .resolves = METRIC_PREFIX });

	metrics_announce(feed, stream_add_lane(feed, gpu, &chip), chip.name);
	feed_announce(feed);
}

static int discover(void)
{
	struct buffer gpus = { 0 };
	bool all_awake = true;

	driver_list_gpus(&gpus);
	array_for_each(struct pci_gpu, gpu, &gpus)
		all_awake &= !pci_gpu_is_asleep(gpu);
	if (buffer_size(&gpus) && cupti_load()) {
		array_for_each(struct pci_gpu, gpu, &gpus)
			announce(gpu, all_awake);
	}
	buffer_release(&gpus);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct source source = {
		.name = "cupti",
		.discover = discover,
		.reads_sysroot = true,
	};

	/* A user's own daemon inherits this from the shell that first ran gpuc. */
	unsetenv("CUDA_VISIBLE_DEVICES");
	probe_main(&source, argc, argv);
}
