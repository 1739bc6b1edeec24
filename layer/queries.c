/* SPDX-License-Identifier: MIT */
#include "layer/device.h"

#define POOL_BLOCKS 16
#define POOLS_MAX 1024

VkQueryPipelineStatisticFlags query_statistics(const struct device *device, enum query_kind kind)
{
	if (kind == QUERY_COMPUTE_STATISTICS)
		return VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
	return kind == QUERY_STATISTICS ? device->features.statistics : 0;
}

size_t query_size(const struct device *device, enum query_kind kind)
{
	int values = kind == QUERY_STAMP ? 1 : __builtin_popcount(query_statistics(device, kind));

	return (size_t)values * sizeof(uint64_t);
}

size_t query_block_size(const struct device *device, const struct query_block *block)
{
	return query_size(device, block->kind) *
	       (block->kind == QUERY_STAMP ? BLOCK_QUERIES : block->used);
}

VkQueryPool query_pool_new(struct device *device, enum query_kind kind, uint32_t count)
{
	VkQueryPoolCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
		.queryType = kind == QUERY_STAMP ? VK_QUERY_TYPE_TIMESTAMP
						 : VK_QUERY_TYPE_PIPELINE_STATISTICS,
		.queryCount = count,
		.pipelineStatistics = query_statistics(device, kind),
	};
	VkQueryPool pool;

	if (device->vk.CreateQueryPool(device->handle, &info, NULL, &pool) != VK_SUCCESS)
		return VK_NULL_HANDLE;
	return pool;
}

static void add_spare(struct query_store *store, VkQueryPool pool, uint32_t first,
		      enum query_kind kind)
{
	struct query_block *block = array_append(struct query_block, &store->spare[kind]);

	if (block)
		*block = (struct query_block){ .pool = pool, .first = first, .kind = kind };
}

static void add_pool(struct device *device, enum query_kind kind)
{
	struct query_store *store = &device->queries;

	if (array_count(VkQueryPool, &store->pools) == POOLS_MAX)
		return;

	VkQueryPool pool = query_pool_new(device, kind, POOL_BLOCKS * BLOCK_QUERIES);
	VkQueryPool *kept = pool ? array_append(VkQueryPool, &store->pools) : NULL;

	if (!kept) {
		device->vk.DestroyQueryPool(device->handle, pool, NULL);
		return;
	}
	*kept = pool;
	for (uint32_t i = 0; i < POOL_BLOCKS; i++)
		add_spare(store, pool, i * BLOCK_QUERIES, kind);
}

static struct query_block *last_block(struct buffer *blocks)
{
	uint32_t count = array_count(struct query_block, blocks);

	return count ? &array_items(struct query_block, blocks)[count - 1] : NULL;
}

static struct query_block *take_block(struct device *device, struct buffer *blocks,
				      enum query_kind kind)
{
	struct query_store *store = &device->queries;

	pthread_mutex_lock(&store->lock);
	if (!last_block(&store->spare[kind]))
		add_pool(device, kind);

	struct query_block *spare = last_block(&store->spare[kind]);
	struct query_block *block = spare ? array_append(struct query_block, blocks) : NULL;

	if (block) {
		*block = *spare;
		store->spare[kind].end -= sizeof(*spare);
		store->in_use++;
	}
	pthread_mutex_unlock(&store->lock);
	return block;
}

const struct query_block *queries_take(struct device *device, struct buffer *blocks,
				       enum query_kind kind, uint32_t count)
{
	struct query_block *block = last_block(blocks);

	if (!block || block->is_borrowed || block->used + count > BLOCK_QUERIES)
		block = take_block(device, blocks, kind);
	if (block)
		block->used += count;
	return block;
}

void queries_give_back(struct device *device, struct buffer *blocks)
{
	struct query_store *store = &device->queries;

	if (!last_block(blocks))
		return;
	pthread_mutex_lock(&store->lock);
	array_for_each(struct query_block, block, blocks) {
		if (block->is_borrowed)
			continue;
		add_spare(store, block->pool, block->first, block->kind);
		store->in_use--;
	}
	pthread_mutex_unlock(&store->lock);
	array_clear(blocks);
}

void query_store_release(struct device *device)
{
	struct query_store *store = &device->queries;

	array_for_each(VkQueryPool, pool, &store->pools)
		device->vk.DestroyQueryPool(device->handle, *pool, NULL);
	buffer_release(&store->pools);
	for (int kind = 0; kind < QUERY_KIND_COUNT; kind++)
		buffer_release(&store->spare[kind]);
}
