/* SPDX-License-Identifier: MIT */
/* Allocation in a program that may as well end when memory runs out. */
#pragma once

#include "protocol/util.h"

/* Says so, and exits. */
_Noreturn void out_of_memory(void);

/* Passes on what an allocation returned, unless that is NULL. */
void *must(void *allocated);

/* Makes `index` valid in an array with room for `*capacity` items. New items are zeroed. */
#define array_reach(array, capacity, index)                                                        \
	((index) < *(capacity) ? (void)0 : array_grow(&(array), capacity, index, sizeof(*(array))))

void array_grow(void *pointer, size_t *capacity, size_t index, size_t item_size);
