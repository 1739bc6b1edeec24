/* SPDX-License-Identifier: MIT */
/* Per-frame counters through VK_KHR_performance_query: one query a command buffer. */
#include <errno.h>
#include <stdatomic.h>

#include "counters/backend.h"
#include "counters/performance-query/list.h"
#include "protocol/util.h"

struct queries {
	struct query_list list;
	VkPhysicalDevicePerformanceQueryFeaturesKHR features;
	atomic_bool was_interrupted;

	VkDevice device;
	PFN_vkAcquireProfilingLockKHR acquire_lock;
	PFN_vkReleaseProfilingLockKHR release_lock;
	PFN_vkCreateQueryPool create_pool;
	PFN_vkDestroyQueryPool destroy_pool;
	PFN_vkResetQueryPool reset;
	PFN_vkCmdBeginQuery begin;
	PFN_vkCmdEndQuery end;
	PFN_vkGetQueryPoolResults get_results;
};

/* A pass: its pool has a query for each slot. */
struct pool {
	VkQueryPool handle;
	bool wraps_buffer;
	VkPerformanceCounterResultKHR results[];
};

static void query_close(void *backend)
{
	struct queries *queries = backend;

	free(queries->list.counters);
	free(queries);
}

static void *query_open(const struct capture_gpu *gpu, struct capture *capture)
{
	struct queries *queries = calloc(1, sizeof(*queries));

	if (!queries)
		return NULL;

	VkPhysicalDeviceFeatures2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
					  .pNext = &queries->features };

	queries->features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR;
	gpu->get_features(gpu->physical, &all);
	if (!queries->features.performanceCounterQueryPools ||
	    query_list_read(&queries->list, gpu, capture->family, &capture->offer) < 0) {
		query_close(queries);
		return NULL;
	}
	queries->features.performanceCounterMultipleQueryPools = VK_FALSE;
	capture->needs.features = (VkBaseOutStructure *)&queries->features;
	/* A command buffer may not reset the performance query that it begins. */
	capture->needs.host_query_reset = true;
	return queries;
}

static int query_attach(void *backend, VkDevice device, PFN_vkGetDeviceProcAddr get_proc)
{
	struct queries *queries = backend;

	bool complete = CAPTURE_LOAD(queries, acquire_lock, vkAcquireProfilingLockKHR) &&
			CAPTURE_LOAD(queries, release_lock, vkReleaseProfilingLockKHR) &&
			CAPTURE_LOAD(queries, create_pool, vkCreateQueryPool) &&
			CAPTURE_LOAD(queries, destroy_pool, vkDestroyQueryPool) &&
			(CAPTURE_LOAD(queries, reset, vkResetQueryPoolEXT) ||
			 CAPTURE_LOAD(queries, reset, vkResetQueryPool)) &&
			CAPTURE_LOAD(queries, begin, vkCmdBeginQuery) &&
			CAPTURE_LOAD(queries, end, vkCmdEndQuery) &&
			CAPTURE_LOAD(queries, get_results, vkGetQueryPoolResults);

	queries->device = device;
	return complete ? 0 : -ENOSYS;
}

static int query_prepare(void *backend, struct capture_pass *pass)
{
	struct queries *queries = backend;
	autofree uint32_t *indices = calloc(pass->count, sizeof(*indices));
	autofree struct pool *pool =
		calloc(1, sizeof(*pool) + pass->count * sizeof(*pool->results));

	if (!indices || !pool)
		return -ENOMEM;
	for (uint32_t i = 0; i < pass->count; i++) {
		const struct query_counter *counter = &queries->list.counters[pass->counters[i]];

		indices[i] = counter->index;
		pool->wraps_buffer |= counter->wraps_buffer;
	}
	/* A second pass would mean running the program's commands twice. */
	if (!query_list_fits_one_pass(&queries->list, indices, pass->count))
		return -E2BIG;

	VkQueryPoolPerformanceCreateInfoKHR selection =
		query_list_select(&queries->list, indices, pass->count);
	VkQueryPoolCreateInfo info = { .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
				       .pNext = &selection,
				       .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
				       .queryCount = CAPTURE_SAMPLES_MAX };

	if (queries->create_pool(queries->device, &info, NULL, &pool->handle) != VK_SUCCESS)
		return -EIO;
	pass->data = pool;
	pool = NULL;
	return 0;
}

static void query_discard(void *backend, struct capture_pass *pass)
{
	struct queries *queries = backend;
	struct pool *pool = pass->data;

	queries->destroy_pool(queries->device, pool->handle, NULL);
	free(pool);
}

static int query_acquire(void *backend)
{
	struct queries *queries = backend;
	VkAcquireProfilingLockInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR
	};

	if (queries->acquire_lock(queries->device, &info) != VK_SUCCESS)
		return -EBUSY;
	/* RADV's lock holds the GPU at its peak clocks. */
	return queries->list.is_radv;
}

static void query_release(void *backend)
{
	struct queries *queries = backend;

	queries->release_lock(queries->device);
}

/* Such a query cannot legally end early, so it is not for a program that has needed that. */
static bool query_skips(void *backend, const struct capture_pass *pass)
{
	struct queries *queries = backend;
	const struct pool *pool = pass->data;

	return pool->wraps_buffer && queries->was_interrupted;
}

static int query_begin(const struct capture_sample *sample)
{
	struct queries *queries = sample->backend;
	const struct pool *pool = sample->pass->data;

	queries->reset(queries->device, pool->handle, sample->slot, 1);
	queries->begin(sample->commands, pool->handle, sample->slot, 0);
	return 0;
}

static void query_end(const struct capture_sample *sample, bool abandoned)
{
	struct queries *queries = sample->backend;
	const struct pool *pool = sample->pass->data;

	queries->end(sample->commands, pool->handle, sample->slot);
	if (abandoned)
		queries->was_interrupted = true;
}

static double number_of(const VkPerformanceCounterResultKHR *result,
			VkPerformanceCounterStorageKHR storage)
{
	switch (storage) {
	case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
		return result->int32;
	case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
		return (double)result->int64;
	case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
		return result->uint32;
	case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR:
		return (double)result->uint64;
	case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
		return result->float32;
	default:
		return result->float64;
	}
}

static struct value value_of(const struct query_counter *counter,
			     const VkPerformanceCounterResultKHR *result)
{
	double number = number_of(result, counter->storage);
	struct value value = value_measured(number, counter->unit);

	/* A ratio of nothing, such as the hit rate of no requests, has no number and is no fault.
	 */
	if (isnan(number))
		value = value_missing(GPUC_STATUS_NOT_SCHEDULED, counter->unit);
	else if (isinf(number))
		value = value_missing(GPUC_STATUS_FAILED, counter->unit);
	value.flags = counter->device_wide ? GPUC_VALUE_DEVICE_WIDE : 0;
	return value;
}

static int query_read(const struct capture_sample *sample, struct value *values, uint64_t *time_ns)
{
	struct queries *queries = sample->backend;
	const struct capture_pass *pass = sample->pass;
	struct pool *pool = pass->data;
	size_t size = pass->count * sizeof(*pool->results);

	if (queries->get_results(queries->device, pool->handle, sample->slot, 1, size,
				 pool->results, size, 0) != VK_SUCCESS)
		return -EIO;
	for (uint32_t i = 0; i < pass->count; i++)
		values[i] = value_of(&queries->list.counters[pass->counters[i]], &pool->results[i]);
	return 0;
}

const struct capture_backend performance_query_backend = {
	.extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME,
	.open = query_open,
	.attach = query_attach,
	.close = query_close,
	.prepare = query_prepare,
	.discard = query_discard,
	.acquire = query_acquire,
	.release = query_release,
	.skips = query_skips,
	.begin = query_begin,
	.end = query_end,
	.read = query_read,
};
