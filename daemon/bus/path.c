/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "daemon/bus/path.h"
#include "protocol/util.h"

void path_join(char *path, size_t size, const char *parent, const char *name)
{
	snprintf(path, size, "%s/%s", parent, name);
	for (char *next = path + strlen(parent) + 1; *next; next++)
		if (!isalnum((unsigned char)*next))
			*next = '_';
}

void paths_add(struct paths *paths, const char *path)
{
	char **items = reallocarray(paths->items, paths->count + 2, sizeof(*items));

	if (items) {
		paths->items = items;
		items[paths->count] = strdup(path);
	}
	if (items && items[paths->count])
		items[++paths->count] = NULL;
	else
		paths->failed = true;
}

int paths_take(struct paths *paths, char ***ret)
{
	if (!paths->failed) {
		*ret = paths->items;
		return 0;
	}
	for (size_t i = 0; i < paths->count; i++)
		free(paths->items[i]);
	free(paths->items);
	return -ENOMEM;
}
