/* SPDX-License-Identifier: MIT */
/* Arrays that grow. */
#pragma once

#include "protocol/buffer.h"
#include "protocol/util.h"

/* Grows a plain array, given by the address of its pointer. Returns 0 or -ENOMEM. */
static inline int array_reserve(void *pointer, size_t *capacity, size_t count, size_t item_size)
{
	void **items = pointer;

	if (count <= *capacity)
		return 0;

	size_t larger = MAX(count, 2 * *capacity);
	void *grown = reallocarray(*items, larger, item_size);

	if (!grown)
		return -ENOMEM;
	*items = grown;
	*capacity = larger;
	return 0;
}

#define reserve_items(array, count)                                                                \
	array_reserve(&(array)->items, &(array)->capacity, count, sizeof(*(array)->items))

/* The rest see a struct buffer as an array of one type. It keeps its memory when it is cleared. */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations. */
#define array_items(type, array) ((type *)buffer_data(array))
#define array_count(type, array) (buffer_size(array) / sizeof(type))

/* Returns an uninitialised item, or NULL. Earlier ones may move. */
#define array_append(type, array) ((type *)buffer_extend(array, sizeof(type)))

#define array_for_each(type, item, array)                                                          \
	for (type *item = array_items(type, array);                                                \
	     item && item < array_items(type, array) + array_count(type, array); item++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void array_clear(struct buffer *array)
{
	array->start = array->end = 0;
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
