/* SPDX-License-Identifier: MIT */
/* What the RADV model counts, and each rule of VK_KHR_performance_query broken once. */
#include <math.h>

#include "tests/models/scenario.h"

enum {
	WAVES = 1,
	READ_SIZE = 11,
	WRITE_SIZE = 12,
	L0_HITS = 13,
	COUNTERS = 16
};

static VkQueryPool pool;
static VkCommandBuffer commands;
static VkPerformanceCounterResultKHR results[3];

static void open_radv(bool with_feature)
{
	VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
		.performanceCounterQueryPools = with_feature,
	};

	open_device(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME, &features);
}

static VkResult lock(void)
{
	VkAcquireProfilingLockInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR
	};

	return CALL(AcquireProfilingLockKHR)(device, &info);
}

static VkResult create_pool(const uint32_t *counters, uint32_t count)
{
	VkQueryPoolPerformanceCreateInfoKHR set = {
		VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, NULL, 0, count, counters
	};
	VkQueryPoolCreateInfo info = { .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
				       .pNext = &set,
				       .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
				       .queryCount = 2 };

	if (!device)
		open_radv(true);

	VkResult result = vkCreateQueryPool(device, &info, NULL, &pool);

	if (result == VK_SUCCESS)
		vkResetQueryPool(device, pool, 0, 2);
	return result;
}

static void prepare(uint32_t first, uint32_t second)
{
	OK(create_pool((uint32_t[]){ first, second }, 2));
	OK(lock());
	commands = PRIMARY();
}

static void begin_query(void)
{
	prepare(WAVES, L0_HITS);
	vkCmdBeginQuery(commands, pool, 0, 0);
}

static void record_query(uint32_t first, uint32_t second)
{
	prepare(first, second);
	vkCmdBeginQuery(commands, pool, 0, 0);
	copy_bytes(commands, 4096);
	vkCmdEndQuery(commands, pool, 0);
	OK(vkEndCommandBuffer(commands));
}

static void submit_pass(uint32_t pass)
{
	submit(commands, &(VkPerformanceQuerySubmitInfoKHR){
				 VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR, NULL, pass });
}

static void submit_query(void)
{
	record_query(READ_SIZE, L0_HITS);
	submit_pass(0);
}

static VkResult get_results(size_t size, VkDeviceSize stride, VkQueryResultFlags flags)
{
	return vkGetQueryPoolResults(device, pool, 0, 1, size, results, stride, flags);
}

static void lists_counters(void)
{
	VkPerformanceCounterKHR counter = { .sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR };
	uint32_t count;

	OK(CALL_INSTANCE(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
		physical, 0, &count, NULL, NULL));
	CHECK(count == COUNTERS);
	CHECK(CALL_INSTANCE(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
		      physical, 0, &(uint32_t){ 1 }, &counter, NULL) == VK_INCOMPLETE);
	CHECK(counter.unit == VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR);
}

static void counts_in_one_pass(void)
{
	submit_query();
	OK(get_results(16, 16, VK_QUERY_RESULT_WAIT_BIT));
	CHECK(results[0].float64 == 4096 && isnan(results[1].float64));
	CALL(ReleaseProfilingLockKHR)(device);
	vkDestroyQueryPool(device, pool, NULL);
}

static void counts_in_two_passes(void)
{
	record_query(READ_SIZE, WRITE_SIZE);
	CHECK(get_results(16, 16, 0) == VK_NOT_READY);
	for (uint32_t pass = 0; pass < 2; pass++) {
		submit_pass(pass);
		OK(vkDeviceWaitIdle(device));
	}
	OK(get_results(16, 16, 0));
	CHECK(results[0].float64 == 4096 && results[1].float64 == 4096);
}

static void is_refused_the_lock(void)
{
	open_radv(true);
	CHECK(lock() == VK_ERROR_UNKNOWN);
}

static void gets_the_lock(void)
{
	open_radv(true);
	OK(lock());
}

static void locks_out_no_other_process(void)
{
	prepare(WAVES, WAVES);
	run_elsewhere("gets_the_lock");
}

static void creates_without_the_feature(void)
{
	open_radv(false);
	OK(create_pool(&(uint32_t){ WAVES }, 1));
}

static void asks_for_an_unknown_counter(void)
{
	CHECK(create_pool(&(uint32_t){ COUNTERS }, 1) < 0);
}

static void locks_after_beginning(void)
{
	OK(create_pool(&(uint32_t){ WAVES }, 1));
	commands = PRIMARY();
	OK(lock());
	vkCmdBeginQuery(commands, pool, 0, 0);
}

static void drops_the_lock_before_submitting(void)
{
	record_query(WAVES, WAVES);
	CALL(ReleaseProfilingLockKHR)(device);
	OK(lock());
	submit_pass(0);
}

static void unlocks_while_pending(void)
{
	submit_query();
	CALL(ReleaseProfilingLockKHR)(device);
}

static void unlocks_without_the_lock(void)
{
	open_radv(true);
	CALL(ReleaseProfilingLockKHR)(device);
}

static void leaves_a_query_active(void)
{
	begin_query();
	OK(vkEndCommandBuffer(commands));
}

static void nests_queries(void)
{
	begin_query();
	vkCmdBeginQuery(commands, pool, 1, 0);
}

static void ends_in_another_buffer(void)
{
	begin_query();
	vkCmdEndQuery(PRIMARY(), pool, 0);
}

static void resets_before_beginning(void)
{
	prepare(WAVES, WAVES);
	vkCmdResetQueryPool(commands, pool, 0, 2);
	vkCmdBeginQuery(commands, pool, 1, 0);
}

static void resets_after_ending(void)
{
	begin_query();
	vkCmdEndQuery(commands, pool, 0);
	vkCmdResetQueryPool(commands, pool, 0, 1);
}

static void uses_two_pools(void)
{
	begin_query();
	vkCmdEndQuery(commands, pool, 0);
	OK(create_pool(&(uint32_t){ WAVES }, 1));
	vkCmdBeginQuery(commands, pool, 0, 0);
}

static void executes_under_a_query(void)
{
	begin_query();

	VkCommandBuffer secondary = begin_buffer(VK_COMMAND_BUFFER_LEVEL_SECONDARY);

	OK(vkEndCommandBuffer(secondary));
	vkCmdExecuteCommands(commands, 1, &secondary);
}

static void reuses_without_a_reset(void)
{
	submit_query();
	OK(vkDeviceWaitIdle(device));
	submit_pass(0);
}

static void submits_an_unknown_pass(void)
{
	record_query(WAVES, WAVES);
	submit_pass(1);
}

static void skips_a_pass(void)
{
	record_query(READ_SIZE, WRITE_SIZE);
	submit_pass(0);
	CHECK(get_results(16, 16, 0) == VK_NOT_READY);
}

static void resets_a_pending_query(void)
{
	submit_query();
	vkResetQueryPool(device, pool, 0, 1);
}

static void destroys_a_pending_pool(void)
{
	submit_query();
	vkDestroyQueryPool(device, pool, NULL);
}

static void asks_for_availability(void)
{
	submit_query();
	get_results(24, 24, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
}

static void reads_with_a_short_stride(void)
{
	submit_query();
	CHECK(get_results(16, 8, 0) < 0);
}

static void reads_too_little(void)
{
	submit_query();
	CHECK(get_results(8, 16, 0) < 0);
}

static void copies_results_on_the_gpu(void)
{
	prepare(WAVES, WAVES);
	vkCmdCopyQueryPoolResults(commands, pool, 0, 1, VK_NULL_HANDLE, 0, 16, 0);
}

const struct scenario radv_scenarios[] = {
	KEEPS("radv", lists_counters),
	KEEPS("radv", counts_in_one_pass),
	KEEPS("radv", counts_in_two_passes),
	KEEPS("radv:busy", is_refused_the_lock),
	KEEPS("radv", gets_the_lock),
	KEEPS("radv", locks_out_no_other_process),
	BREAKS("03237", "radv", creates_without_the_feature),
	BREAKS("03321", "radv", asks_for_an_unknown_counter),
	BREAKS("03223", "radv", locks_after_beginning),
	BREAKS("03220", "radv", drops_the_lock_before_submitting),
	BREAKS("lock-released-early", "radv", unlocks_while_pending),
	BREAKS("03235", "radv", unlocks_without_the_lock),
	BREAKS("00061", "radv", leaves_a_query_active),
	BREAKS("01922", "radv", nests_queries),
	BREAKS("01923", "radv", ends_in_another_buffer),
	BREAKS("02863", "radv", resets_before_beginning),
	BREAKS("02862", "radv", resets_after_ending),
	BREAKS("03226", "radv", uses_two_pools),
	BREAKS("07594", "radv", executes_under_a_query),
	BREAKS("00807", "radv", reuses_without_a_reset),
	BREAKS("03221", "radv", submits_an_unknown_pass),
	BREAKS("03231", "radv", skips_a_pass),
	BREAKS("02741", "radv", resets_a_pending_query),
	BREAKS("00793", "radv", destroys_a_pending_pool),
	BREAKS("09440", "radv", asks_for_availability),
	BREAKS("04519", "radv", reads_with_a_short_stride),
	BREAKS("00817", "radv", reads_too_little),
	BREAKS("03232", "radv", copies_results_on_the_gpu),
	{ 0 },
};
