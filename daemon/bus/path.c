/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "daemon/bus/path.h"

void path_join(char *path, size_t size, const char *parent, const char *name)
{
	snprintf(path, size, "%s/%s", parent, name);
	for (char *next = path + strlen(parent) + 1; *next; next++)
		if (!isalnum((unsigned char)*next))
			*next = '_';
}
