/* SPDX-License-Identifier: MIT */
/* Arrays that grow. */
#pragma once

#include "cli/print.h"
#include "protocol/util.h"

/* Makes `index` valid in an array with room for `*capacity` items. New items are zeroed. */
#define array_reach(array, capacity, index)                                                        \
	((index) < *(capacity)                                                                     \
		 ? (void)0                                                                         \
		 : (void)((array) = array_grow(array, capacity, index, sizeof(*(array)))))

static inline void *array_grow(void *array, size_t *capacity, size_t index, size_t item_size)
{
	size_t earlier = *capacity;

	*capacity = MAX(2 * earlier, index + 1);
	array = must(reallocarray(array, *capacity, item_size));
	memset((char *)array + earlier * item_size, 0, (*capacity - earlier) * item_size);
	return array;
}
