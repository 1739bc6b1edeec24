/* SPDX-License-Identifier: MIT */
#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "protocol/array.h"

void out_of_memory(void)
{
	exit(print_error("out of memory"));
}

void *must(void *allocated)
{
	if (!allocated)
		out_of_memory();
	return allocated;
}

void array_grow(void *pointer, size_t *capacity, size_t index, size_t item_size)
{
	size_t earlier = *capacity;

	if (array_reserve(pointer, capacity, index + 1, item_size) < 0)
		out_of_memory();
	memset(*(char **)pointer + earlier * item_size, 0, (*capacity - earlier) * item_size);
}
