/* SPDX-License-Identifier: MIT */
/* Which counters fit in one sample, and what PAL does with those that do not. */
#include "tests/models/amd.h"

#define LAST_EVENT_OF_ODD_WGP_SLOTS 473

static bool is_same_event(const VkGpaPerfCounterAMD *a, const VkGpaPerfCounterAMD *b)
{
	return a->blockType == b->blockType && a->eventID == b->eventID;
}

static uint32_t slots_taken(const struct selection *selection, const VkGpaPerfCounterAMD *counter)
{
	uint32_t taken = 0;

	for (uint32_t i = 0; i < selection->count; i++)
		taken += selection->items[i].blockType == counter->blockType &&
			 (selection->items[i].blockInstance == counter->blockInstance ||
			  counter->blockType == BLOCK(DF_MALL));
	return taken;
}

static bool check_event(const VkGpaPerfCounterAMD *counter)
{
	const VkGpaPerfBlockPropertiesAMD *block = chip_block(counter->blockType);

	return require(block, "no-such-block", "the chip has no block %u", counter->blockType) &&
	       require(counter->eventID <= block->maxEventID, "no-such-event",
		       "block %u has no event %u", counter->blockType, counter->eventID);
}

static VkResult take_slot(struct selection *selection, const VkGpaPerfCounterAMD *counter,
			  bool is_streamed)
{
	const VkGpaPerfBlockPropertiesAMD *block = chip_block(counter->blockType);
	uint32_t slots = is_streamed ? block->maxStreamingCounters : block->maxGlobalSharedCounters;
	uint32_t slot = slots_taken(selection, counter);

	if (!require(counter->blockInstance < block->instanceCount, "no-such-instance",
		     "block %u has no instance %u", counter->blockType, counter->blockInstance) ||
	    !require(slot < slots, "too-many-slots", "instance %u of block %u has %u slots",
		     counter->blockInstance, counter->blockType, slots))
		return VK_ERROR_UNKNOWN;
	require(is_streamed || counter->blockType != BLOCK(SQ_WGP) || slot % 2 == 0 ||
			counter->eventID <= LAST_EVENT_OF_ODD_WGP_SLOTS,
		"odd-wgp-slot", "event %u cannot use slot %u of SQ_WGP", counter->eventID, slot);
	selection->items[selection->count++] = *counter;
	return VK_SUCCESS;
}

struct event_budget {
	struct selection accepted;
	uint32_t asked[BLOCK(RLCUSER) + 1];
};

static bool is_accepted(const struct event_budget *budget, const VkGpaPerfCounterAMD *counter)
{
	for (uint32_t i = 0; i < budget->accepted.count; i++)
		if (is_same_event(&budget->accepted.items[i], counter))
			return true;
	return false;
}

/* Different events share a block's slots, even on different instances. */
static VkResult accept_event(struct event_budget *budget, const VkGpaPerfCounterAMD *counter)
{
	const VkGpaPerfBlockPropertiesAMD *block = chip_block(counter->blockType);
	uint32_t asked = block ? ++budget->asked[counter->blockType] : 0;

	if (!check_event(counter) || !block ||
	    !require(asked <= block->maxGlobalSharedCounters, "too-many-events",
		     "block %u counts %u events at once", counter->blockType,
		     block->maxGlobalSharedCounters))
		return VK_ERROR_INITIALIZATION_FAILED;
	budget->accepted.items[budget->accepted.count++] = *counter;
	return VK_SUCCESS;
}

/* PAL goes on after a failure, and the next good new event overwrites the error. */
static VkResult select_cumulative(const VkGpaSampleBeginInfoAMD *info, struct selection *ret)
{
	autofree VkGpaPerfCounterAMD *events = allocate(info->perfCounterCount, sizeof(*events));
	struct event_budget budget = { .accepted.items = events };
	VkResult result = VK_SUCCESS;

	for (uint32_t i = 0; i < info->perfCounterCount; i++) {
		const VkGpaPerfCounterAMD *counter = &info->pPerfCounters[i];

		if (!is_accepted(&budget, counter))
			result = accept_event(&budget, counter);
		if (result == VK_SUCCESS)
			result = take_slot(ret, counter, false);
	}
	return result;
}

static VkResult select_streamed(const VkGpaSampleBeginInfoAMD *info, struct selection *ret)
{
	uint32_t interval = info->streamingPerfTraceSampleInterval;
	VkDeviceSize ring = info->perfCounterDeviceMemoryLimit;

	if (info->perfCounterCount == 0)
		return VK_SUCCESS;
	if (!require(interval >= 32 && interval <= UINT16_MAX, "trace-interval",
		     "%u clocks is outside 32 to 65535", interval) ||
	    !require(ring % 32 == 0 && ring <= UINT32_MAX, "trace-ring",
		     "the memory limit must be a multiple of 32 below 4 GiB"))
		return VK_ERROR_UNKNOWN;
	for (uint32_t i = 0; i < info->perfCounterCount; i++)
		if (!check_event(&info->pPerfCounters[i]) ||
		    !require(info->pPerfCounters[i].blockType != BLOCK(DF_MALL), "streamed-mall",
			     "the extension cannot reach the streaming slots of DF_MALL") ||
		    take_slot(ret, &info->pPerfCounters[i], true) < 0)
			return VK_ERROR_UNKNOWN;
	return VK_SUCCESS;
}

VkResult gpa_select(const VkGpaSampleBeginInfoAMD *info, struct selection *ret)
{
	*ret = (struct selection){ allocate(info->perfCounterCount, sizeof(*ret->items)), 0 };
	if (info->sampleType == VK_GPA_SAMPLE_TYPE_CUMULATIVE_AMD)
		return select_cumulative(info, ret);
	if (info->sampleType == VK_GPA_SAMPLE_TYPE_TRACE_AMD)
		return select_streamed(info, ret);
	return VK_SUCCESS;
}
