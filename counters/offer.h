/* SPDX-License-Identifier: MIT */
/* The blocks and counters that a source announces, in order. It owns their texts. Zero is empty. */
#pragma once

#include "protocol/message.h"

struct offer {
	struct block_info *blocks;
	struct counter_info *counters;
	uint32_t block_count, counter_count;
};

void offer_release(struct offer *offer);

/* Each copies its argument and returns the new position, from 0, or -ENOMEM. Earlier ones move. */
int offer_add_block(struct offer *offer, const struct block_info *block);
int offer_add_counter(struct offer *offer, const struct counter_info *counter);

/* The counter's position, or -ENOENT. */
int offer_find(const struct offer *offer, const char *name);

/* "L2 cache hit ratio" becomes PREFIXl2_cache_hit_ratio. A name that is taken gets the index. */
void offer_make_name(const struct offer *offer, const char *prefix, const char *text,
		     uint32_t index, char name[NAME_SIZE]);
