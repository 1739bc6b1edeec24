/* SPDX-License-Identifier: MIT */
/* One GPU: every source's view of it, merged by id. */
#pragma once

#include "daemon/feed.h"
#include "daemon/lease.h"

struct device {
	struct core *core;
	struct list link;
	char id[NAME_SIZE];
	struct list feeds;    /* of probes, in the order of their sources */
	struct list programs; /* the feeds of programs */
	unsigned announcing;  /* feeds that are in neither list yet */
	struct list taps;
	struct lease lease;
};

/* Finds or adds it. */
struct device *device_get(struct core *core, const char *id);
void device_free_if_unused(struct device *device);

/* Only what a probe has found is shown to clients: a program could claim any device. */
static inline bool device_is_listed(const struct device *device)
{
	return !list_is_empty(&device->feeds);
}

/* By id or index, as a person typed it; "" is the first. On failure `error` names the choices. */
int device_find(struct core *core, const char *text, struct device **ret, char error[TEXT_SIZE]);

/* The texts last until its feeds change. */
struct device_info device_describe(const struct device *device);

/* The first counter of that name and scope among its probes' feeds. */
struct counter *device_find_counter(const struct device *device, const char *name,
				    enum gpuc_scope scope);

/* The feed that says who uses the device, if any does. */
struct feed *device_usage_feed(const struct device *device);
