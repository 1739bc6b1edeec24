/* SPDX-License-Identifier: MIT */
/* AMD's hardware counters for the whole device, through VK_AMD_gpa_interface. */
#include "counters/amd/bank.h"
#include "daemon/probes/gpa/sampler.h"
#include "daemon/probes/vulkan/loader.h"

/* Kept for as long as the process lives, once a feed uses it. */
static struct vulkan_gpus *gpus;

static bool announce(const struct vulkan_gpu *gpu)
{
	struct amd_chip chip;

	if (!vulkan_has_extension(&gpu->extensions, VK_AMD_GPA_INTERFACE_EXTENSION_NAME) ||
	    feed_keep(gpu->identity.id, 0) || amd_chip_discover(&gpu->access, &chip) < 0 ||
	    !(amd_chip_splits_samples(&chip) || chip.features.streamingPerfCounters))
		return false;

	struct feed *feed = feed_new(&(struct device_info){ .id = gpu->identity.id,
							    .name = gpu->identity.name,
							    .driver = gpu->identity.driver,
							    .resolves = AMD_RAW_PREFIX });

	gpa_sampler_add(feed, gpu, &chip);
	feed_announce(feed);
	return true;
}

static int discover(void)
{
	bool found = false;

	gpus = vulkan_gpus_open();
	for (uint32_t i = 0; gpus && i < gpus->count; i++)
		found |= announce(&gpus->items[i]);
	if (gpus && !found)
		vulkan_gpus_close(gpus);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct source source = { .name = "gpa", .discover = discover };

	vulkan_prepare_loader("/sys");
	probe_main(&source, argc, argv);
}
