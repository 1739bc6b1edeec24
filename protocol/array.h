/* SPDX-License-Identifier: MIT */
/* A struct buffer as a growing array of one type. It keeps its memory when it is cleared. */
#pragma once

#include "protocol/buffer.h"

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
