/* SPDX-License-Identifier: MIT */
/* Searches for devices again when udev says that a GPU has come or gone. */
#pragma once

struct core;
struct hotplug;

/* NULL where there are no events, as in some containers. Listing devices still searches. */
struct hotplug *hotplug_new(struct core *core);
void hotplug_free(struct hotplug *hotplug);
