/* SPDX-License-Identifier: MIT */
#include "cli/base/names.h"
#include "cli/base/memory.h"
#include "protocol/util.h"

size_t names_add(struct names *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (streq(names->items[i], name))
			return i;
	names->items = must(reallocarray(names->items, names->count + 1, sizeof(*names->items)));
	names->items[names->count] = must(strdup(name));
	return names->count++;
}

void names_release(struct names *names)
{
	while (names->count > 0)
		free(names->items[--names->count]);
	free(names->items);
	names->items = NULL;
}
