/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "daemon/suggest.h"
#include "protocol/util.h"

#define SUGGESTIONS 3

/* Edits cost most. Leaving out the start or end costs little: "power" is near "gpu.power". */
static unsigned distance(const char *typed, const char *name)
{
	enum {
		EDIT = 8,
		OMISSION = 1
	};
	unsigned row[NAME_SIZE];
	size_t length = strlen(name);

	for (size_t j = 0; j <= length; j++)
		row[j] = (unsigned)j * OMISSION;

	for (; *typed; typed++) {
		unsigned diagonal = row[0], skip = typed[1] ? EDIT : OMISSION;

		row[0] += EDIT;
		for (size_t j = 1; j <= length; j++) {
			unsigned replaced = diagonal + (*typed == name[j - 1] ? 0 : EDIT);

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j] + EDIT, row[j - 1] + skip));
		}
	}
	return row[length];
}

struct suggestion {
	const char *name;
	unsigned distance;
};

static void rank(struct suggestion *best, struct suggestion candidate)
{
	for (size_t i = 0; i < SUGGESTIONS && candidate.name; i++) {
		struct suggestion held = best[i];

		if (held.name && streq(held.name, candidate.name))
			return;
		if (!held.name || candidate.distance < held.distance) {
			best[i] = candidate;
			candidate = held;
		}
	}
}

void suggest_counters(const struct catalogue *catalogue, const char *typed, char *text, size_t size)
{
	struct suggestion best[SUGGESTIONS] = { 0 };
	size_t used = 0;

	for (uint32_t i = 0; i < catalogue->count; i++) {
		const struct counter_info *counter = catalogue->counters[i];

		if (!(counter->flags & GPUC_COUNTER_UNLISTED) &&
		    counter->scope != GPUC_SCOPE_PROCESS)
			rank(best,
			     (struct suggestion){ counter->name, distance(typed, counter->name) });
	}

	*text = '\0';
	for (size_t i = 0; i < SUGGESTIONS && best[i].name && used < size; i++)
		used += (size_t)snprintf(text + used, size - used, "%s%s", i ? ", " : "",
					 best[i].name);
}
