/* SPDX-License-Identifier: MIT */
/*
 * Lists the Vulkan devices, and the counters that the layer can read in a program's frames. It
 * reads nothing itself, so that clients can see and ask for them before any program runs.
 */
#include <errno.h>

#include "counters/pipeline.h"
#include "daemon/probes/vulkan/gpus.h"
#include "daemon/probes/vulkan/loader.h"

static void add_pipeline_counters(struct feed *feed, VkPhysicalDevice device)
{
	VkPhysicalDeviceFeatures features;

	vkGetPhysicalDeviceFeatures(device, &features);
	for (size_t i = 0; features.pipelineStatisticsQuery && i < PIPELINE_COUNTER_COUNT; i++)
		feed_add_counter(feed, NULL, &pipeline_counters[i], NULL);
}

/* A program may use any of a GPU's drivers, so this lists what each adds to those before it. */
static void add_hardware_counters(struct offer *all, const struct capture *capture)
{
	uint32_t first_block = all->block_count;

	for (uint32_t i = 0; i < capture->offer.block_count; i++)
		if (offer_add_block(all, &capture->offer.blocks[i]) < 0)
			must(NULL);
	for (uint32_t i = 0; i < capture->offer.counter_count; i++) {
		struct counter_info counter = capture->offer.counters[i];

		counter.block += counter.block ? first_block : 0;
		if (offer_find(all, counter.name) < 0 && offer_add_counter(all, &counter) < 0)
			must(NULL);
	}
}

/* Checks a raw event as the layer would, so that a wrong one is refused before a program runs. */
static int resolve(void *data, const char *name, struct counter_info *ret, const void **ret_data)
{
	static _Thread_local char why[TEXT_SIZE];
	struct capture *capture = data;
	int position = capture_resolve(capture, name, why);

	if (position < 0) {
		ret->description = why;
		return position;
	}
	*ret = capture->offer.counters[position];
	ret->block = 0;
	return 0;
}

static void ignore_plan(void *data, struct lane *lane, const struct plan *plan)
{
}

static uint64_t rest(void *data, struct lane *lane)
{
	return NEVER;
}

/* Returns the capture that can resolve raw events, if there is one. */
static struct capture *gather(const struct vulkan_gpus *gpus, const char *id, struct offer *all)
{
	struct capture *resolver = NULL;

	for (const struct vulkan_gpu *gpu = gpus->items; gpu < gpus->items + gpus->count; gpu++) {
		struct capture *capture =
			streq(gpu->identity.id, id) ? capture_open(&gpu->access, NULL) : NULL;
		bool resolves = capture && *capture->resolves;

		if (capture && !(resolves && resolver))
			add_hardware_counters(all, capture);
		if (resolves && !resolver)
			resolver = capture;
		else
			capture_close(capture);
	}
	return resolver;
}

static void announce(const struct vulkan_gpus *gpus, const struct vulkan_gpu *gpu)
{
	static const struct lane_ops ops = { .plan = ignore_plan,
					     .step = rest,
					     .resolve = resolve };
	const struct vulkan_identity *identity = &gpu->identity;
	struct offer all = { 0 };
	struct capture *resolver = gather(gpus, identity->id, &all);
	struct feed *feed = feed_new(&(struct device_info){
		.id = identity->id,
		.name = identity->name,
		.driver = identity->driver,
		.resolves = resolver ? resolver->resolves : "",
	});

	if (resolver)
		feed_add_lane(feed, &ops, resolver);
	for (uint32_t i = 0; i < all.block_count; i++)
		feed_add_block(feed, &all.blocks[i]);
	add_pipeline_counters(feed, gpu->access.physical);
	for (uint32_t i = 0; i < all.counter_count; i++)
		feed_add_counter(feed, NULL, &all.counters[i], NULL);
	feed_announce(feed);
	offer_release(&all);
}

static int discover(void)
{
	struct vulkan_gpus *gpus = vulkan_gpus_open();

	if (!gpus)
		return -ENODEV;
	/* Where two drivers serve one GPU, the loader's first choice names it. */
	for (uint32_t i = 0; i < gpus->count; i++)
		if (!feed_keep(gpus->items[i].identity.id, 0))
			announce(gpus, &gpus->items[i]);
	vulkan_gpus_close(gpus);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct source source = { .name = "vulkan", .discover = discover };

	vulkan_prepare_loader("/sys");
	probe_main(&source, argc, argv);
}
