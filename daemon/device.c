/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>
#include <strings.h>

#include "daemon/core.h"
#include "daemon/device.h"

/* Real GPUs come first, so that the default device is one. */
static bool comes_before(const char *id, const char *other)
{
	bool software = has_prefix(id, "vulkan-"), other_software = has_prefix(other, "vulkan-");

	return software != other_software ? other_software : strcmp(id, other) < 0;
}

struct device *device_get(struct core *core, const char *id)
{
	struct list *next = &core->devices;

	list_for_each(struct device, device, &core->devices, link) {
		if (streq(device->id, id))
			return device;
		if (comes_before(id, device->id)) {
			next = &device->link;
			break;
		}
	}

	struct device *device = calloc(1, sizeof(*device));

	if (!device)
		return NULL;
	device->core = core;
	if (lease_init(device) < 0) {
		free(device);
		return NULL;
	}
	snprintf(device->id, sizeof(device->id), "%s", id);
	list_init(&device->feeds);
	list_init(&device->programs);
	list_init(&device->taps);
	list_append(next, &device->link);
	return device;
}

void device_free_if_unused(struct device *device)
{
	if (device_is_listed(device) || !list_is_empty(&device->programs) ||
	    device->announcing > 0 || !list_is_empty(&device->taps))
		return;
	lease_release(device);
	list_remove(&device->link);
	free(device);
}

static int refuse_unknown(const struct core *core, const char *text, char error[TEXT_SIZE])
{
	size_t used = (size_t)snprintf(error, TEXT_SIZE, "no device '%.*s'", NAME_SIZE, text);
	unsigned index = 0;

	list_for_each(struct device, device, &core->devices, link) {
		if (!device_is_listed(device) || used >= TEXT_SIZE)
			continue;
		used += (size_t)snprintf(error + used, TEXT_SIZE - used, "%s %u (%s)",
					 index ? "," : "; choose from", index, device->id);
		index++;
	}
	if (index == 0)
		snprintf(error, TEXT_SIZE, "no GPU was found");
	return -ENODEV;
}

int device_find(struct core *core, const char *text, struct device **ret, char error[TEXT_SIZE])
{
	const char *word = text + strspn(text, " ");
	size_t length = strlen(word);

	while (length > 0 && word[length - 1] == ' ')
		length--;

	bool is_index = strspn(word, "0123456789") == length;
	unsigned long to_skip = is_index ? strtoul(word, NULL, 10) : 0;

	list_for_each(struct device, device, &core->devices, link) {
		bool is_named = strncasecmp(device->id, word, length) == 0 && !device->id[length];

		if (device_is_listed(device) && (is_index ? to_skip-- == 0 : is_named)) {
			*ret = device;
			return 0;
		}
	}
	return refuse_unknown(core, text, error);
}

/* Early sources are near the kernel and know the driver. Later ones know the product's name. */
struct device_info device_describe(const struct device *device)
{
	struct device_info info = {
		.id = device->id, .name = device->id, .driver = "", .source = "", .resolves = ""
	};

	list_for_each(struct feed, feed, &device->feeds, device_link) {
		if (*feed->info->name)
			info.name = feed->info->name;
		if (!*info.driver)
			info.driver = feed->info->driver;
	}
	return info;
}

struct counter *device_find_counter(const struct device *device, const char *name,
				    enum gpuc_scope scope)
{
	list_for_each(struct feed, feed, &device->feeds, device_link) {
		struct counter *counter = feed_find_counter(feed, name, scope);

		if (counter)
			return counter;
	}
	return NULL;
}

struct feed *device_usage_feed(const struct device *device)
{
	list_for_each(struct feed, feed, &device->feeds, device_link)
		if (feed->has_usage)
			return feed;
	return NULL;
}
