/* SPDX-License-Identifier: MIT */
/* Performance query pools. Each is a pool of timestamps to lavapipe, which never uses it. */
#include "tests/models/radv.h"

struct query {
	bool is_reset;
	uint32_t passes_run; /* A bit for each. */
	uint64_t last_batch;
	struct counts counts;
};

struct pool {
	struct object object;
	uint32_t *counters, counter_count, passes, query_count;
	uint64_t last_batch;
	struct query queries[];
};

static struct pool *pool_of(VkQueryPool handle)
{
	return object_find(KIND_QUERY_POOL, HANDLE(handle));
}

static bool check_range(const struct pool *pool, uint32_t first, uint32_t count)
{
	return require((uint64_t)first + count <= pool->query_count, "no-such-query",
		       "the pool has %u queries", pool->query_count);
}

static VkResult create_pool(VkDevice handle, const VkQueryPoolCreateInfo *info,
			    const VkAllocationCallbacks *allocator, VkQueryPool *ret)
{
	LOCKED;
	struct device *device = device_of(handle);
	const VkQueryPoolPerformanceCreateInfoKHR *set = find_in_chain(
		info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
	VkQueryPoolCreateInfo stand_in = { .sType = info->sType,
					   .queryType = VK_QUERY_TYPE_TIMESTAMP,
					   .queryCount = 1 };

	if (info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
		return device->next.CreateQueryPool(handle, info, allocator, ret);
	require(device->has_extension && device->query.performanceCounterQueryPools, "03237",
		"the performanceCounterQueryPools feature is off");
	require(set, "03222", "the pool names no counters");

	uint32_t passes = set ? radv_count_passes(set) : 0;

	if (!passes || device->next.CreateQueryPool(handle, &stand_in, allocator, ret) < 0)
		return VK_ERROR_UNKNOWN;

	struct pool *pool = object_new(KIND_QUERY_POOL, HANDLE(*ret),
				       sizeof(*pool) + info->queryCount * sizeof(struct query));

	pool->passes = passes;
	pool->query_count = info->queryCount;
	pool->counter_count = set->counterIndexCount;
	pool->counters = allocate(pool->counter_count, sizeof(uint32_t));
	memcpy(pool->counters, set->pCounterIndices, pool->counter_count * sizeof(uint32_t));
	return VK_SUCCESS;
}

static void destroy_pool(VkDevice device, VkQueryPool handle,
			 const VkAllocationCallbacks *allocator)
{
	LOCKED;
	struct pool *pool = pool_of(handle);

	if (pool) {
		require(!is_pending(device_of(device), pool->last_batch), "00793",
			"a pool was destroyed before its submissions were seen to finish");
		free(pool->counters);
		object_free(pool);
	}
	device_of(device)->next.DestroyQueryPool(device, handle, allocator);
}

static void reset_on_host(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count)
{
	LOCKED;
	struct pool *pool = pool_of(handle);

	if (!pool) {
		device_of(device)->next.ResetQueryPool(device, handle, first, count);
		return;
	}
	for (uint32_t i = first; check_range(pool, first, count) && i < first + count; i++) {
		require(!is_pending(device_of(device), pool->queries[i].last_batch), "02741",
			"a query was reset before its submissions were seen to finish");
		pool->queries[i] = (struct query){ .is_reset = true };
	}
}

static struct pool *pool_of_op(struct batch *batch, const struct op *op)
{
	struct pool *pool = object_find(KIND_QUERY_POOL, op->handle);

	if (require(pool, "stale-pool",
		    "a command buffer was submitted after its pool was destroyed"))
		pool->last_batch = batch->serial;
	return pool;
}

static uint32_t pass_of(const struct batch *batch)
{
	const VkPerformanceQuerySubmitInfoKHR *info =
		find_in_chain(batch->chain, VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);

	return info ? info->counterPassIndex : 0;
}

static void submit_reset(struct batch *batch, const struct op *op)
{
	struct pool *pool = pool_of_op(batch, op);

	for (uint64_t i = op->index; pool && i < op->index + op->count; i++)
		pool->queries[i] = (struct query){ .is_reset = true, .last_batch = batch->serial };
}

static void submit_begin(struct batch *batch, const struct op *op)
{
	struct pool *pool = pool_of_op(batch, op);

	if (!pool)
		return;

	const struct query *query = &pool->queries[op->index];

	require(op->count && op->count == batch->device->profiling_lock, "03220",
		"the profiling lock was not held from recording to submission");
	if (require(pass_of(batch) < pool->passes, "03221", "there is no pass %u", pass_of(batch)))
		require(query->is_reset && !(query->passes_run & BIT(pass_of(batch))), "00807",
			"a query began without a reset");
	bank_begin(batch, (struct bank_setup){ .counts_blits = true, .stages = ALL_STAGES });
}

static void submit_end(struct batch *batch, const struct op *op)
{
	struct pool *pool = pool_of_op(batch, op);

	if (!pool)
		return;
	pool->queries[op->index].counts = bank_end(batch);
	pool->queries[op->index].passes_run |= BIT(pass_of(batch) % pool->passes);
	pool->queries[op->index].last_batch = batch->serial;
}

static const struct op_type reset_op = { .submit = submit_reset };
static const struct op_type begin_op = { .submit = submit_begin };
static const struct op_type end_op = { .submit = submit_end, .finish = bank_finish };

static const struct op *active_query(VkCommandBuffer handle)
{
	const struct ops *ops = &commands_of(handle)->ops;

	for (size_t i = ops->count; i-- > 0 && ops->items[i].type != &end_op;)
		if (ops->items[i].type == &begin_op)
			return &ops->items[i];
	return NULL;
}

static void reset(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
	LOCKED;
	const struct ops *ops = &commands_of(handle)->ops;

	if (!pool_of(pool)) {
		device_of(handle)->next.CmdResetQueryPool(handle, pool, first, count);
		return;
	}
	for (size_t i = 0; i < ops->count; i++)
		require(ops->items[i].type != &begin_op || ops->items[i].handle != HANDLE(pool) ||
				ops->items[i].index - first >= count,
			"02862", "one command buffer both begins and resets a query");
	if (check_range(pool_of(pool), first, count))
		record(handle, (struct op){ &reset_op, HANDLE(pool), first, count });
}

static void check_earlier_ops(const struct commands *commands, VkQueryPool pool, uint32_t query)
{
	for (size_t i = 0; i < commands->ops.count; i++) {
		const struct op *op = &commands->ops.items[i];

		require(op->type != &reset_op || op->handle != HANDLE(pool) ||
				query - op->index >= op->count,
			"02863", "one command buffer both resets and begins a query");
		require(op->type != &begin_op || op->handle == HANDLE(pool) ||
				commands->device->query.performanceCounterMultipleQueryPools,
			"03226", "the performanceCounterMultipleQueryPools feature is off");
	}
}

static void begin(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
		  VkQueryControlFlags flags)
{
	LOCKED;
	struct commands *commands = commands_of(handle);

	if (!pool_of(pool)) {
		commands->device->next.CmdBeginQuery(handle, pool, query, flags);
		return;
	}
	require(commands->profiling_lock, "03223",
		"the profiling lock was not held before vkBeginCommandBuffer");
	require(!active_query(handle), "01922", "two performance queries are active");
	check_earlier_ops(commands, pool, query);
	if (check_range(pool_of(pool), query, 1))
		record(handle,
		       (struct op){ &begin_op, HANDLE(pool), query, commands->profiling_lock });
}

static void end(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
	LOCKED;

	if (!pool_of(pool)) {
		device_of(handle)->next.CmdEndQuery(handle, pool, query);
		return;
	}

	const struct op *active = active_query(handle);

	if (require(active && active->handle == HANDLE(pool) && active->index == query, "01923",
		    "the query is not active in this command buffer"))
		record(handle, (struct op){ &end_op, HANDLE(pool), query, 0 });
}

static VkResult end_commands(VkCommandBuffer handle)
{
	require(!active_query(handle), "00061", "a command buffer ended with an active query");
	return device_of(handle)->next.EndCommandBuffer(handle);
}

static void execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
	require(!active_query(handle), "07594", "secondaries ran under a performance query");
	execute_commands(handle, count, secondaries);
}

static void copy_results(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
			 VkBuffer to, VkDeviceSize offset, VkDeviceSize stride,
			 VkQueryResultFlags flags)
{
	if (require(!pool_of(pool), "03232", "allowCommandBufferQueryCopies is false"))
		device_of(handle)->next.CmdCopyQueryPoolResults(handle, pool, first, count, to,
								offset, stride, flags);
}

static VkResult read_query(struct device *device, const struct pool *pool,
			   const struct query *query, bool wait, VkPerformanceCounterResultKHR *ret)
{
	bool is_whole = query->passes_run == BIT(pool->passes) - 1;

	require(is_whole || (!wait && !query->passes_run), "03231",
		"the query has run %d of its %u passes", __builtin_popcount(query->passes_run),
		pool->passes);
	while (queue_observed(device, VK_SUCCESS) == VK_SUCCESS && wait &&
	       is_pending(device, query->last_batch)) {
		model_unlock(NULL);
		usleep(100);
		model_lock();
	}
	if (device->is_lost)
		return VK_ERROR_DEVICE_LOST;
	if (!is_whole || is_pending(device, query->last_batch))
		return VK_NOT_READY;
	for (uint32_t i = 0; i < pool->counter_count; i++)
		ret[i].float64 = radv_value(pool->counters[i], &query->counts);
	return VK_SUCCESS;
}

static VkResult get_results(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count,
			    size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	const struct pool *pool = pool_of(handle);
	const size_t item = sizeof(VkPerformanceCounterResultKHR);
	VkResult result = VK_SUCCESS;

	if (!pool)
		return get_query_results(device, handle, first, count, size, data, stride, flags);

	LOCKED;

	require(!(flags & ~VK_QUERY_RESULT_WAIT_BIT), "09440", "only the wait flag is allowed");
	if (!check_range(pool, first, count) ||
	    !require((uintptr_t)data % item == 0 && stride % item == 0, "03229",
		     "the data or stride is not aligned") ||
	    !require(stride >= pool->counter_count * item, "04519", "the stride is too short") ||
	    !require(!count || size >= (count - 1) * stride + pool->counter_count * item, "00817",
		     "the buffer is too short"))
		return VK_ERROR_UNKNOWN;
	for (uint32_t i = 0; i < count && result >= 0; i++) {
		VkResult one = read_query(device_of(device), pool, &pool->queries[first + i],
					  flags & VK_QUERY_RESULT_WAIT_BIT,
					  (void *)((char *)data + i * stride));

		result = one == VK_SUCCESS ? result : one;
	}
	return result;
}

const struct hook radv_query_hooks[] = {
	HOOK(CreateQueryPool, create_pool),
	HOOK(DestroyQueryPool, destroy_pool),
	HOOK(ResetQueryPool, reset_on_host),
	HOOK(GetQueryPoolResults, get_results),
	HOOK(CmdResetQueryPool, reset),
	HOOK(CmdBeginQuery, begin),
	HOOK(CmdEndQuery, end),
	HOOK(CmdCopyQueryPoolResults, copy_results),
	HOOK(CmdExecuteCommands, execute),
	HOOK(EndCommandBuffer, end_commands),
	{ 0 },
};
