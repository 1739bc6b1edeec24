/* SPDX-License-Identifier: MIT */
/* A buffer as an array that grows. */
#pragma once

#include "daemon/probes/probe.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declared names. */
#define array_items(type, buffer) ((type *)buffer_data(buffer))
#define array_count(type, buffer) (buffer_size(buffer) / sizeof(type))

/* The new, uninitialised item. Earlier ones may move. */
#define array_add(type, buffer) ((type *)must(buffer_extend(buffer, sizeof(type))))

#define array_for_each(type, item, buffer)                                                         \
	for (type *item = buffer_data(buffer);                                                     \
	     item && item < array_items(type, buffer) + array_count(type, buffer); item++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void array_clear(struct buffer *buffer)
{
	buffer_consume(buffer, buffer_size(buffer));
}

static inline void array_sort(struct buffer *buffer, size_t item_size,
			      int (*compare)(const void *, const void *))
{
	void *items = buffer_data(buffer);

	if (items)
		qsort(items, buffer_size(buffer) / item_size, item_size, compare);
}

static inline void array_swap(struct buffer *a, struct buffer *b)
{
	struct buffer first = *a;

	*a = *b;
	*b = first;
}
