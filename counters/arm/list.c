/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>
#include <strings.h>

#include "counters/arm/list.h"
#include "counters/arm/table.h"
#include "counters/formula.h"
#include "protocol/text.h"
#include "protocol/util.h"

#define PREFIX "mali."
#define COUNTERS_MAX 1024
#define FAMILIES_MAX 32
#define SLOTS_MAX 32 /* keeps the grid of a 4K picture within one message */

/* The driver's counters, each once, however many families have it. */
struct found {
	uint32_t count;
	struct arm_counter *counters;
	VkPerformanceCounterDescriptionARM *about;
};

static void add_found(struct found *found, uint32_t family, uint32_t id,
		      const VkPerformanceCounterDescriptionARM *about)
{
	uint32_t i = 0;

	while (i < found->count && found->counters[i].id != id)
		i++;
	if (i == COUNTERS_MAX)
		return;
	if (i == found->count) {
		found->counters[found->count++].id = id;
		found->about[i] = *about;
		found->about[i].name[sizeof(about->name) - 1] = '\0';
	}
	found->counters[i].families |= 1U << family;
}

static int read_family(struct found *found, const struct capture_gpu *gpu, uint32_t family)
{
	PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceCountersByRegionARM enumerate =
		CAPTURE_PROC(gpu,
			     vkEnumeratePhysicalDeviceQueueFamilyPerformanceCountersByRegionARM);
	uint32_t count = 0;

	if (!enumerate || enumerate(gpu->physical, family, &count, NULL, NULL) < 0)
		return -EIO;
	count = MIN(count, COUNTERS_MAX);

	autofree VkPerformanceCounterARM *ids = calloc(count + 1, sizeof(*ids));
	autofree VkPerformanceCounterDescriptionARM *about = calloc(count + 1, sizeof(*about));

	if (!ids || !about)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++) {
		ids[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_ARM;
		about[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_ARM;
	}
	if (enumerate(gpu->physical, family, &count, ids, about) < 0)
		return -EIO;
	for (uint32_t i = 0; i < count; i++)
		add_found(found, family, ids[i].counterID, &about[i]);
	return 0;
}

static const struct arm_known *known_by_title(const char *title)
{
	for (size_t i = 0; i < arm_known_count; i++)
		if (strcasecmp(arm_known[i].title, title) == 0)
			return &arm_known[i];
	return NULL;
}

static const struct arm_known *known_by_id(uint32_t id)
{
	for (size_t i = 0; i < arm_known_count; i++)
		if (arm_known[i].id == id)
			return &arm_known[i];
	return NULL;
}

/* No driver is known to use the table's IDs, so one that disagrees once is not trusted at all. */
static bool ids_agree(const struct found *found)
{
	for (uint32_t i = 0; i < found->count; i++) {
		const struct arm_known *known = known_by_title(found->about[i].name);

		if (known && known->id != found->counters[i].id)
			return false;
	}
	return true;
}

/* Where the time goes, and what was drawn there. */
static bool is_default(const char *name)
{
	return streq(name, PREFIX "main_phase_active_cycles") ||
	       streq(name, PREFIX "fragment_warps") || streq(name, PREFIX "overdraw");
}

/* `info` lacks what all of these counters share, and its name. */
static int add_counter(struct offer *offer, const char *title, uint32_t id,
		       struct counter_info info)
{
	char name[NAME_SIZE];

	offer_make_name(offer, PREFIX, title, id, name);
	info.name = name;
	info.scope = GPUC_SCOPE_REGION;
	info.flags = GPUC_COUNTER_EXCLUSIVE | (is_default(name) ? GPUC_COUNTER_REGION_DEFAULT : 0);
	if (!info.formula) {
		info.block = 1;
		info.event = offer->counter_count;
	}
	return offer_add_counter(offer, &info);
}

static int add_read_counter(struct offer *offer, struct arm_counter *counter,
			    const VkPerformanceCounterDescriptionARM *about, bool trusts_ids)
{
	const struct arm_known *known = known_by_title(about->name);
	char title[sizeof(about->name)], description[TEXT_SIZE];

	if (!known && trusts_ids)
		known = known_by_id(counter->id);
	counter->scale = known ? known->scale : 1;
	counter->unit = known ? known->unit : GPUC_UNIT_GENERIC;
	text_clean(title, sizeof(title), about->name);
	snprintf(description, sizeof(description), "%s (ID %u, flags %#x)", title, counter->id,
		 about->flags);
	return add_counter(
		offer, known ? known->title : title, counter->id,
		(struct counter_info){ .description = description, .unit = counter->unit });
}

static enum arm_generation generation_of(const char *device_name)
{
	static const struct {
		const char *model;
		enum arm_generation generation;
	} older[] = {
		{ "G310", ARM_G710 }, { "G510", ARM_G710 }, { "G610", ARM_G710 },
		{ "G710", ARM_G710 }, { "G615", ARM_G715 }, { "G715", ARM_G715 },
		{ "G620", ARM_G720 }, { "G720", ARM_G720 },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(older); i++)
		if (strstr(device_name, older[i].model))
			return older[i].generation;
	return ARM_G725;
}

static int find_operand(void *offer, const char *name, const char **formula)
{
	int position = offer_find(offer, name);

	return position < 0 ? -1 : position;
}

static int add_derived(struct offer *offer, const struct arm_derived *derived)
{
	autofree struct formula *formula = NULL;
	struct counter_info info = {
		.description = derived->title,
		.formula = derived->formula,
		.unit = derived->unit,
		.combine = strchr(derived->formula, '/') ? GPUC_COMBINE_MEAN : GPUC_COMBINE_SUM,
	};
	int r = formula_compile(derived->formula, find_operand, offer, &formula);

	if (r < 0)
		return r == -ENOENT ? 0 : r;
	return add_counter(offer, derived->title, 0, info);
}

/* One slot is kept for the witness, if that leaves any. */
static int add_block(struct arm_list *list, struct offer *offer)
{
	uint32_t slots = MIN(list->limits.maxPerRegionPerformanceCounters, SLOTS_MAX);
	struct block_info block = { .name = "SHADER_CORE",
				    .instances = 1,
				    .highest_event = list->count };

	list->witness = offer_find(offer, PREFIX "main_phase_active_cycles");
	if (list->witness < 0)
		list->witness = offer_find(offer, PREFIX "fragment_warps");
	block.slots = slots > 1 ? slots - (list->witness >= 0) : 1;
	return offer_add_block(offer, &block);
}

static int add_all(struct arm_list *list, const struct found *found, enum arm_generation generation,
		   struct offer *offer)
{
	bool trusts_ids = ids_agree(found);
	int r = 0;

	for (uint32_t i = 0; r >= 0 && i < found->count; i++)
		r = add_read_counter(offer, &found->counters[i], &found->about[i], trusts_ids);
	if (r >= 0)
		r = add_counter(
			offer, "pixels", 0,
			(struct counter_info){ .description = "Pixels in the render area" });
	for (size_t i = 0; r >= 0 && i < arm_derived_count; i++)
		if (generation >= arm_derived[i].since)
			r = add_derived(offer, &arm_derived[i]);
	return r < 0 ? r : add_block(list, offer);
}

int arm_list_read(struct arm_list *list, const struct capture_gpu *gpu, struct offer *offer)
{
	VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
					    .pNext = &list->limits };
	autofree VkPerformanceCounterDescriptionARM *about = calloc(COUNTERS_MAX, sizeof(*about));
	uint32_t families = 0;

	*list = (struct arm_list){
		.limits.sType =
			VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_COUNTERS_BY_REGION_PROPERTIES_ARM,
		.counters = calloc(COUNTERS_MAX, sizeof(*list->counters)),
	};

	struct found found = { .counters = list->counters, .about = about };
	int r = about && list->counters ? 0 : -ENOMEM;

	gpu->get_properties(gpu->physical, &all);
	CAPTURE_PROC(gpu, vkGetPhysicalDeviceQueueFamilyProperties)(gpu->physical, &families, NULL);
	for (uint32_t i = 0; r >= 0 && i < MIN(families, FAMILIES_MAX); i++)
		r = read_family(&found, gpu, i);
	list->count = found.count;
	if (r < 0 || !found.count)
		return r < 0 ? r : -ENOENT;
	r = add_all(list, &found, generation_of(all.properties.deviceName), offer);
	return r < 0 ? r : 0;
}
