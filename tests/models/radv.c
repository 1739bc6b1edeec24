/* SPDX-License-Identifier: MIT */
/* RADV's counters (radv_perfcounter.c) and its profiling lock. */
#include <stdio.h>

#include "tests/models/radv.h"

#define UNIT(name) VK_PERFORMANCE_COUNTER_UNIT_##name##_KHR
#define MAX_TERMS 4

struct term {
	VkGpaPerfBlockAMD block;
	uint32_t event, weight;
};

enum operation {
	SUM,
	BUSY, /* The first term over the second, which is weighted by the number of units. */
	HITS, /* Misses, then requests. */
};

/* RADV does give its hit ratios in bytes. */
static const struct counter {
	const char *name, *category;
	uint32_t uuid;
	VkPerformanceCounterUnitKHR unit;
	enum operation operation;
	struct term terms[MAX_TERMS];
} counters[] = {
	/* clang-format off */
	{ "GPU active cycles", "GRBM", 0, UNIT(CYCLES), SUM, { { BLOCK(GRBM), 2, 1 } } },
	{ "Waves", "Shaders", 1, UNIT(GENERIC), SUM, { { BLOCK(SQ), 20, 1 } } },
	{ "VALU Instructions", "Shaders", 3, UNIT(GENERIC), SUM, { { BLOCK(SQ_WGP), 62, 1 } } },
	{ "SALU Instructions", "Shaders", 4, UNIT(GENERIC), SUM, { { BLOCK(SQ_WGP), 58, 1 } } },
	{ "VMEM Load Instructions", "Shaders", 5, UNIT(GENERIC), SUM, { { BLOCK(SQ_WGP), 66, 1 } } },
	{ "SMEM Load Instructions", "Shaders", 6, UNIT(GENERIC), SUM, { { BLOCK(SQ_WGP), 59, 1 } } },
	{ "VMEM Store Instructions", "Shaders", 7, UNIT(GENERIC), SUM, { { BLOCK(SQ_WGP), 67, 1 } } },
	{ "LDS Instructions", "Shaders", 8, UNIT(GENERIC), SUM, { { BLOCK(SQ_WGP), 57, 1 } } },
	{ "GDS Instructions", "Shaders", 9, UNIT(GENERIC), SUM, { { BLOCK(SQ_WGP), 54, 1 } } },
	{ "VALU Busy", "Shader Utilization", 10, UNIT(PERCENTAGE), BUSY,
	  { { BLOCK(SQ_WGP), 103, 1 }, { BLOCK(CPF), 24, 192 } } },
	{ "SALU Busy", "Shader Utilization", 11, UNIT(PERCENTAGE), BUSY,
	  { { BLOCK(SQ_WGP), 58, 1 }, { BLOCK(CPF), 24, 96 } } },
	{ "VRAM read size", "Memory", 12, UNIT(BYTES), SUM,
	  { { BLOCK(GL2C), 99, 32 }, { BLOCK(GL2C), 100, 64 }, { BLOCK(GL2C), 101, 96 },
	    { BLOCK(GL2C), 102, 128 } } },
	{ "VRAM write size", "Memory", 13, UNIT(BYTES), SUM,
	  { { BLOCK(GL2C), 83, 32 }, { BLOCK(GL2C), 85, 64 } } },
	{ "L0 cache hit ratio", "Memory", 14, UNIT(BYTES), HITS,
	  { { BLOCK(TCP), 17, 1 }, { BLOCK(TCP), 9, 1 } } },
	{ "L1 cache hit ratio", "Memory", 15, UNIT(BYTES), HITS,
	  { { BLOCK(GL1C), 18, 1 }, { BLOCK(GL1C), 14, 1 } } },
	{ "L2 cache hit ratio", "Memory", 16, UNIT(BYTES), HITS,
	  { { BLOCK(GL2C), 43, 1 }, { BLOCK(GL2C), 3, 1 } } },
	/* clang-format on */
};

static double term_value(const struct term *term, const struct counts *counts)
{
	double sum = 0;

	for (uint32_t i = 0; i < chip_block(term->block)->instanceCount; i++)
		sum += chip_read(&(VkGpaPerfCounterAMD){ term->block, i, term->event }, counts);
	return sum * term->weight;
}

/* With no work, a ratio is 0/0, as it is in RADV. */
double radv_value(uint32_t counter, const struct counts *counts)
{
	double values[MAX_TERMS];

	for (size_t i = 0; i < MAX_TERMS; i++)
		values[i] = term_value(&counters[counter].terms[i], counts);
	switch (counters[counter].operation) {
	case BUSY:
		return 100 * values[0] / values[1];
	case HITS:
		return 100 * (values[1] - values[0]) / values[1];
	default:
		return values[0] + values[1] + values[2] + values[3];
	}
}

static bool check_set(const VkQueryPoolPerformanceCreateInfoKHR *info)
{
	for (uint32_t i = 0; i < info->counterIndexCount; i++)
		if (!require(info->pCounterIndices[i] < ARRAY_LENGTH(counters), "03321",
			     "there is no counter %u", info->pCounterIndices[i]))
			return false;
	return require(info->queueFamilyIndex == 0, "03236", "there is no such queue family") &&
	       require(info->counterIndexCount > 0, "no-counters", "counterIndexCount is 0");
}

uint32_t radv_count_passes(const VkQueryPoolPerformanceCreateInfoKHR *info)
{
	bool is_selected[BLOCK(SQ_WGP) + 1][UINT8_MAX] = { 0 };
	uint32_t events[BLOCK(SQ_WGP) + 1] = { 0 }, passes = 1;

	if (!check_set(info))
		return 0;
	for (uint32_t i = 0; i < info->counterIndexCount * MAX_TERMS; i++) {
		const struct term *term =
			&counters[info->pCounterIndices[i / MAX_TERMS]].terms[i % MAX_TERMS];
		uint32_t slots = chip_block(term->block)->maxGlobalSharedCounters;

		if (!term->weight || is_selected[term->block][term->event])
			continue;
		is_selected[term->block][term->event] = true;
		events[term->block]++;
		passes = MAX(passes, (events[term->block] + slots - 1) / slots);
	}
	return passes;
}

static void get_passes(VkPhysicalDevice physical, const VkQueryPoolPerformanceCreateInfoKHR *info,
		       uint32_t *ret)
{
	*ret = radv_count_passes(info);
}

static void fill_counter(const struct counter *counter, VkPerformanceCounterKHR *ret)
{
	require(ret->sType == VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR, "sType",
		"of VkPerformanceCounterKHR");
	*ret = (VkPerformanceCounterKHR){ ret->sType,
					  ret->pNext,
					  counter->unit,
					  VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR,
					  VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR,
					  "RADV" };
	memcpy(&ret->uuid[12], &counter->uuid, sizeof(counter->uuid));
}

static void fill_description(const struct counter *counter, VkPerformanceCounterDescriptionKHR *ret)
{
	require(ret->sType == VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR, "sType",
		"of VkPerformanceCounterDescriptionKHR");
	ret->flags = VK_PERFORMANCE_COUNTER_DESCRIPTION_CONCURRENTLY_IMPACTED_BIT_KHR;
	snprintf(ret->name, sizeof(ret->name), "%s", counter->name);
	snprintf(ret->category, sizeof(ret->category), "%s", counter->category);
	snprintf(ret->description, sizeof(ret->description), "%s, modelled", counter->name);
}

static VkResult list_counters(VkPhysicalDevice physical, uint32_t family, uint32_t *count,
			      VkPerformanceCounterKHR *items,
			      VkPerformanceCounterDescriptionKHR *descriptions)
{
	uint32_t total = family == 0 ? ARRAY_LENGTH(counters) : 0;

	*count = items || descriptions ? MIN(*count, total) : total;
	for (uint32_t i = 0; i < *count; i++) {
		if (items)
			fill_counter(&counters[i], &items[i]);
		if (descriptions)
			fill_description(&counters[i], &descriptions[i]);
	}
	return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

/* RADV counts acquisitions, and ignores the timeout. */
static VkResult acquire_lock(VkDevice handle, const VkAcquireProfilingLockInfoKHR *info)
{
	LOCKED;
	struct device *device = device_of(handle);

	require(info->sType == VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR, "sType",
		"of VkAcquireProfilingLockInfoKHR");
	if (device->profiling_holds == 0) {
		/* RADV takes peak clocks as it finds them, and so loses them with their owner. */
		if (gpu_clock_mode() != VK_GPA_DEVICE_CLOCK_MODE_PEAK_AMD &&
		    bank_set_clock(device, VK_GPA_DEVICE_CLOCK_MODE_PEAK_AMD) < 0)
			return VK_ERROR_UNKNOWN;
		device->profiling_lock = unique_number();
	}
	device->profiling_holds++;
	return VK_SUCCESS;
}

static void release_lock(VkDevice handle)
{
	LOCKED;
	struct device *device = device_of(handle);

	if (!require(device->profiling_holds > 0, "03235", "the profiling lock is not held") ||
	    --device->profiling_holds > 0)
		return;
	require(!is_pending(device, device->last_sample), "lock-released-early",
		"the profiling lock was released before its queries were seen to finish");
	device->profiling_lock = 0;
	bank_set_clock(device, VK_GPA_DEVICE_CLOCK_MODE_DEFAULT_AMD);
}

static void describe(VkBaseOutStructure *item)
{
	VkPhysicalDevicePerformanceQueryFeaturesKHR *features = (void *)item;
	VkPhysicalDevicePerformanceQueryPropertiesKHR *properties = (void *)item;

	chip_describe(item, VK_DRIVER_ID_MESA_RADV, "model of RADV");
	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR) {
		features->performanceCounterQueryPools = VK_TRUE;
		features->performanceCounterMultipleQueryPools = VK_TRUE;
	}
	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR)
		properties->allowCommandBufferQueryCopies = VK_FALSE;
}

static void enable(struct device *device, VkDeviceCreateInfo *info)
{
	static _Thread_local VkLayerDeviceCreateInfo loader[2];
	const VkPhysicalDevicePerformanceQueryFeaturesKHR *features = find_in_chain(
		info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
	const void *item = info->pNext;

	if (!features)
		return;
	device->query = *features;

	/* Lavapipe would refuse this feature, and the chain is read-only. It works the same without
	 * the features that come before, so only the loader's part of those is kept. */
	info->pNext = features->pNext;
	for (size_t i = 0; i < ARRAY_LENGTH(loader); i++) {
		item = find_in_chain(item, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
		loader[i] = *(const VkLayerDeviceCreateInfo *)item;
		item = loader[i].pNext;
		loader[i].pNext = info->pNext;
		info->pNext = &loader[i];
	}
}

const struct driver radv_driver = {
	.extensions = (const char *const[]){ VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME,
					     VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME,
					     VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME, NULL },
	.wrappers = (const struct hook *const[]){ work_hooks, radv_query_hooks, NULL },
	.device_functions =
		(const struct hook[]){
			HOOK(AcquireProfilingLockKHR, acquire_lock),
			HOOK(ReleaseProfilingLockKHR, release_lock),
			{ 0 },
		},
	.physical_device_functions =
		(const struct hook[]){
			HOOK(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR,
			     list_counters),
			HOOK(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, get_passes),
			{ 0 },
		},
	.identify = chip_identify,
	.describe = describe,
	.enable = enable,
};
