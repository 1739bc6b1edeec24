/* SPDX-License-Identifier: MIT */
/* The queries that go into a program's own command buffers, handed out in blocks. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "layer/functions.h"
#include "protocol/array.h"

/* A query in a multiview pass takes one for each view, and there are 32 at most. */
#define BLOCK_QUERIES 32

struct device;

enum query_kind {
	QUERY_STAMP,
	QUERY_STATISTICS,
	QUERY_COMPUTE_STATISTICS, /* all that a queue without graphics may count */
	QUERY_KIND_COUNT,
};

struct query_block {
	VkQueryPool pool;
	uint32_t first, used;
	enum query_kind kind;
	bool is_borrowed; /* it belongs to a secondary command buffer, or by now to a bracket */
};

/* Zero is empty. */
struct query_store {
	pthread_mutex_t lock;
	struct buffer pools;                   /* VkQueryPool */
	struct buffer spare[QUERY_KIND_COUNT]; /* struct query_block */
	atomic_uint in_use;
};

static inline enum query_kind query_statistics_kind(const VkQueueFamilyProperties *family)
{
	return family->queueFlags & VK_QUEUE_GRAPHICS_BIT ? QUERY_STATISTICS
							  : QUERY_COMPUTE_STATISTICS;
}

VkQueryPipelineStatisticFlags query_statistics(const struct device *device, enum query_kind kind);

/* Of one query's result, in bytes. */
size_t query_size(const struct device *device, enum query_kind kind);

/* The room for a block's results. Stamps are found by position, so theirs is always whole. */
size_t query_block_size(const struct device *device, const struct query_block *block);

/* Returns VK_NULL_HANDLE on failure. */
VkQueryPool query_pool_new(struct device *device, enum query_kind kind, uint32_t count);

/* Takes consecutive queries from the last of these blocks, or from a new one. NULL on failure. */
const struct query_block *queries_take(struct device *device, struct buffer *blocks,
				       enum query_kind kind, uint32_t count);

/* Empties the array. */
void queries_give_back(struct device *device, struct buffer *blocks);

void query_store_release(struct device *device);
