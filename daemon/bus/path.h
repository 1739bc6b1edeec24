/* SPDX-License-Identifier: MIT */
/* Object paths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Writes PARENT/NAME, with '_' for each character of the name that a path cannot hold. */
void path_join(char *path, size_t size, const char *parent, const char *name);

/* What a node enumerator returns. Zero is empty, and a failure sticks. */
struct paths {
	char **items;
	size_t count;
	bool failed;
};

void paths_add(struct paths *paths, const char *path);
int paths_take(struct paths *paths, char ***ret);
