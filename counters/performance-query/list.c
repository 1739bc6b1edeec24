/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "counters/performance-query/list.h"
#include "protocol/text.h"
#include "protocol/util.h"

#define COUNTERS_MAX 4096
#define GROUP_SIZE_MAX 256

/* Drivers list related counters together, so trying older groups as well would only cost time. */
#define OPEN_GROUPS 4

struct groups {
	uint32_t count;
	struct group {
		uint32_t size;
		uint32_t indices[GROUP_SIZE_MAX];
	} open[OPEN_GROUPS]; /* group N is at N % OPEN_GROUPS */
};

VkQueryPoolPerformanceCreateInfoKHR query_list_select(const struct query_list *list,
						      const uint32_t *indices, uint32_t count)
{
	return (VkQueryPoolPerformanceCreateInfoKHR){
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
		.queueFamilyIndex = list->family,
		.counterIndexCount = count,
		.pCounterIndices = indices,
	};
}

bool query_list_fits_one_pass(const struct query_list *list, const uint32_t *indices,
			      uint32_t count)
{
	VkQueryPoolPerformanceCreateInfoKHR info = query_list_select(list, indices, count);
	uint32_t passes = 0;

	list->get_passes(list->physical, &info, &passes);
	return passes == 1;
}

static bool join(const struct query_list *list, struct group *group, uint32_t index)
{
	if (group->size == GROUP_SIZE_MAX)
		return false;
	group->indices[group->size] = index;
	if (!query_list_fits_one_pass(list, group->indices, group->size + 1))
		return false;
	group->size++;
	return true;
}

/* Returns the counter's group, or -1 if it takes several passes even alone. */
static int find_group(const struct query_list *list, struct groups *groups, uint32_t index)
{
	for (uint32_t i = groups->count - MIN(groups->count, OPEN_GROUPS); i < groups->count; i++)
		if (join(list, &groups->open[i % OPEN_GROUPS], index))
			return (int)i;
	if (!query_list_fits_one_pass(list, &index, 1))
		return -1;
	groups->open[groups->count % OPEN_GROUPS] = (struct group){ 1, { index } };
	return (int)groups->count++;
}

static enum gpuc_combine combine_for(enum gpuc_unit unit)
{
	bool adds_up = unit == GPUC_UNIT_GENERIC || unit == GPUC_UNIT_NANOSECONDS ||
		       unit == GPUC_UNIT_BYTES || unit == GPUC_UNIT_CYCLES;

	return adds_up ? GPUC_COMBINE_SUM : GPUC_COMBINE_MEAN;
}

/*
 * RADV gives its hit ratios, which are percentages, the unit of bytes. Its write size gets no
 * common name, since it counts a 64-byte write as 96.
 */
static void correct_radv(struct counter_info *info)
{
	if (strstr(info->name, "_hit_ratio"))
		info->unit = GPUC_UNIT_PERCENTAGE;
	info->flags |= GPUC_COUNTER_PINS_CLOCKS;
}

static int add_counter(struct query_list *list, struct offer *offer, uint32_t index, uint32_t group,
		       const VkPerformanceCounterKHR *counter,
		       const VkPerformanceCounterDescriptionKHR *about)
{
	char name[NAME_SIZE], description[VK_MAX_DESCRIPTION_SIZE];
	struct counter_info info = {
		.name = name,
		.description = description,
		.unit = (uint32_t)counter->unit <= GPUC_UNIT_CYCLES ? counter->unit : 0,
		.scope = GPUC_SCOPE_FRAME,
		.block = 1,
		.event = group,
	};

	offer_make_name(offer, "vulkan.", about->name, index, name);
	text_clean(description, sizeof(description), about->description);
	if (list->is_radv)
		correct_radv(&info);
	info.combine = combine_for(info.unit);
	list->counters[offer->counter_count] = (struct query_counter){
		.index = index,
		.storage = counter->storage,
		.unit = info.unit,
		.wraps_buffer = counter->scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR,
		.device_wide = about->flags &
			       VK_PERFORMANCE_COUNTER_DESCRIPTION_CONCURRENTLY_IMPACTED_BIT_KHR,
	};
	return offer_add_counter(offer, &info);
}

static int add_common_names(const struct query_list *list, struct offer *offer)
{
	int found = list->is_radv ? offer_find(offer, "vulkan.vram_read_size") : -ENOENT;

	if (found < 0)
		return 0;

	struct counter_info info = offer->counters[found];

	info.formula = info.name;
	info.name = "memory.read_bytes";
	info.block = info.event = 0;
	return offer_add_counter(offer, &info);
}

static int add_all(struct query_list *list, struct offer *offer, uint32_t count,
		   const VkPerformanceCounterKHR *counters,
		   const VkPerformanceCounterDescriptionKHR *about)
{
	struct groups groups = { 0 };
	int r = 0;

	for (uint32_t i = 0; r >= 0 && i < count; i++) {
		if ((uint32_t)counters[i].storage > VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR)
			continue;

		int group = find_group(list, &groups, i);

		if (group >= 0)
			r = add_counter(list, offer, i, group, &counters[i], &about[i]);
	}
	if (r < 0 || !groups.count)
		return r < 0 ? r : -ENOTSUP;
	r = offer_add_block(offer, &(struct block_info){ .name = "performance_query",
							 .instances = 1,
							 .highest_event = groups.count - 1,
							 .slots = 1 });
	return r < 0 ? r : add_common_names(list, offer);
}

int query_list_read(struct query_list *list, const struct capture_gpu *gpu, uint32_t family,
		    struct offer *offer)
{
	PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR enumerate =
		CAPTURE_PROC(gpu, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
	uint32_t count = 0;

	*list = (struct query_list){
		.physical = gpu->physical,
		.family = family,
		.get_passes =
			CAPTURE_PROC(gpu, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR),
		.is_radv = capture_gpu_driver(gpu) == VK_DRIVER_ID_MESA_RADV,
	};
	if (!enumerate || !list->get_passes ||
	    enumerate(gpu->physical, family, &count, NULL, NULL) < 0 || !count)
		return -ENOTSUP;
	count = MIN(count, COUNTERS_MAX);

	autofree VkPerformanceCounterKHR *counters = calloc(count, sizeof(*counters));
	autofree VkPerformanceCounterDescriptionKHR *about = calloc(count, sizeof(*about));

	list->counters = calloc(count, sizeof(*list->counters));
	if (!counters || !about || !list->counters)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++) {
		counters[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
		about[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
	}
	if (enumerate(gpu->physical, family, &count, counters, about) < 0)
		return -EIO;
	return add_all(list, offer, count, counters, about);
}
