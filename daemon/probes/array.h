/* SPDX-License-Identifier: MIT */
/* More for arrays, in a process that may die when it is out of memory. */
#pragma once

#include "daemon/probes/probe.h"
#include "protocol/array.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type. */
#define array_add(type, buffer) ((type *)must(array_append(type, buffer)))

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
