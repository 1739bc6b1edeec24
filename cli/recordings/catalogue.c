/* SPDX-License-Identifier: MIT */
#include "cli/recordings/catalogue.h"

#include <math.h>
#include <search.h>
#include <strings.h>

#include "cli/base/memory.h"
#include "protocol/util.h"

#define DEVICES_MAX 256

/* Text is compared as the file has it, so that only new names need cleaning. */
struct key {
	int64_t number;
	const char *name, *device;
};

struct item {
	struct key key;
	union {
		struct known_subject known;
		struct counter counter;
	};
	char key_text[];
};

struct catalogue {
	struct filter filter;
	struct {
		char id[NAME_SIZE], name[NAME_SIZE];
	} devices[DEVICES_MAX];
	size_t device_count, subject_count, counter_count;
	void *subjects, *counters;
};

static int compare_keys(const void *a, const void *b)
{
	const struct key *left = a, *right = b;

	if (left->number != right->number)
		return left->number < right->number ? -1 : 1;

	int order = strncmp(left->name, right->name, NAME_SIZE - 1);

	return order ? order : strncmp(left->device, right->device, NAME_SIZE - 1);
}

static struct item *find(void *const *tree, struct key key)
{
	struct item **found = tfind(&key, tree, compare_keys);

	return found ? *found : NULL;
}

static struct item *add(void **tree, struct key key)
{
	size_t name_size = strnlen(key.name, NAME_SIZE) + 1;
	size_t device_size = strnlen(key.device, NAME_SIZE) + 1;
	struct item *item = must(calloc(1, sizeof(*item) + name_size + device_size));

	item->key.number = key.number;
	item->key.name = memcpy(item->key_text, key.name, name_size - 1);
	item->key.device = memcpy(item->key_text + name_size, key.device, device_size - 1);
	must(tsearch(item, tree, compare_keys));
	return item;
}

struct catalogue *catalogue_new(const struct filter *filter)
{
	struct catalogue *catalogue = must(calloc(1, sizeof(*catalogue)));

	catalogue->filter = *filter;
	return catalogue;
}

static void free_counter(void *item)
{
	free(((struct item *)item)->counter.description);
	free(item);
}

void catalogue_free(struct catalogue *catalogue)
{
	if (!catalogue)
		return;
	tdestroy(catalogue->subjects, free);
	tdestroy(catalogue->counters, free_counter);
	free(catalogue);
}

void catalogue_add_device(struct catalogue *catalogue, const char *id, const char *name)
{
	if (catalogue->device_count == DEVICES_MAX)
		return;
	gpuc_clean_text(catalogue->devices[catalogue->device_count].id, NAME_SIZE, id);
	gpuc_clean_text(catalogue->devices[catalogue->device_count++].name, NAME_SIZE, name);
}

static const char *name_of_device(const struct catalogue *catalogue, const char *id)
{
	for (size_t i = 0; i < catalogue->device_count; i++)
		if (streq(catalogue->devices[i].id, id) && *catalogue->devices[i].name)
			return catalogue->devices[i].name;
	return id;
}

static bool wants_device(const struct catalogue *catalogue, const char *id)
{
	const char *wanted = catalogue->filter.device;
	char *end;

	if (!wanted)
		return true;

	unsigned long index = strtoul(wanted, &end, 10);

	if (!*end && index < catalogue->device_count)
		wanted = catalogue->devices[index].id;
	return strcasecmp(wanted, id) == 0;
}

static bool wants(const struct catalogue *catalogue, const struct subject *subject)
{
	const struct filter *filter = &catalogue->filter;
	bool other_process =
		(filter->pid && filter->pid != subject->pid) ||
		(filter->process && strcasecmp(filter->process, subject->process) != 0);

	return wants_device(catalogue, subject->device) && !(subject->has_frames && other_process);
}

struct known_subject *catalogue_get_subject(struct catalogue *catalogue, bool has_frames,
					    uint32_t pid, uint32_t context, const char *process,
					    const char *device)
{
	struct key key = { has_frames ? (int64_t)MIN(context, INT32_MAX) << 32 | pid : -1, process,
			   device };
	struct item *item = find(&catalogue->subjects, key);

	if (item || catalogue->subject_count == SUBJECTS_MAX)
		return item ? &item->known : NULL;

	struct known_subject *known = &add(&catalogue->subjects, key)->known;
	struct subject *subject = &known->subject;

	*subject = (struct subject){ catalogue->subject_count++, has_frames, pid, context };
	gpuc_clean_text(subject->process, NAME_SIZE, process);
	gpuc_clean_text(subject->device, NAME_SIZE, device);
	gpuc_clean_text(subject->device_name, NAME_SIZE,
			name_of_device(catalogue, subject->device));
	known->wanted = wants(catalogue, subject);
	known->last_index = NAN;
	return known;
}

struct counter *catalogue_get_counter(struct catalogue *catalogue, const char *name)
{
	struct key key = { 0, name, "" };
	struct item *item = find(&catalogue->counters, key);

	if (!item && catalogue->counter_count < COUNTERS_MAX) {
		item = add(&catalogue->counters, key);
		item->counter.index = catalogue->counter_count++;
		gpuc_clean_text(item->counter.name, NAME_SIZE, name);
	}
	return item ? &item->counter : NULL;
}
