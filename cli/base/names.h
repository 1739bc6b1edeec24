/* SPDX-License-Identifier: MIT */
/* A small set of names, in the order in which they first came. Empty when zeroed. */
#pragma once

#include <stddef.h>

struct names {
	char **items;
	size_t count;
};

/* Returns the name's index. */
size_t names_add(struct names *names, const char *name);
void names_release(struct names *names);
