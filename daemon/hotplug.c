/* SPDX-License-Identifier: MIT */
#include <systemd/sd-device.h>
#include <systemd/sd-event.h>

#include "daemon/core.h"
#include "daemon/hotplug.h"
#include "daemon/source.h"

#define QUIET_NS (500 * NS_PER_MS) /* one GPU brings several nodes */

struct hotplug {
	uv_poll_t poll;
	sd_event *event; /* a monitor runs only in one of these */
	sd_device_monitor *monitor;
	struct timer *timer;
};

static void on_quiet(void *data)
{
	sources_search(data);
}

/* Monitors that are plugged in give "change" events, and connectors have no node. */
static int on_device(sd_device_monitor *monitor, sd_device *device, void *data)
{
	const char *action, *node;

	if (sd_device_get_property_value(device, "ACTION", &action) >= 0 &&
	    sd_device_get_devname(device, &node) >= 0 &&
	    (streq(action, "add") || streq(action, "remove")))
		timer_set(((struct hotplug *)data)->timer, now_ns() + QUIET_NS);
	return 0;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
	sd_event_run(((struct hotplug *)poll->data)->event, 0);
}

static void release(struct hotplug *hotplug)
{
	sd_device_monitor_unref(hotplug->monitor);
	sd_event_unref(hotplug->event);
	timer_free(hotplug->timer);
	free(hotplug);
}

struct hotplug *hotplug_new(struct core *core)
{
	struct hotplug *hotplug = calloc(1, sizeof(*hotplug));

	if (!hotplug)
		return NULL;
	hotplug->timer = timer_new(core->loop, on_quiet, core);
	if (!hotplug->timer || sd_event_new(&hotplug->event) < 0 ||
	    sd_device_monitor_new(&hotplug->monitor) < 0 ||
	    sd_device_monitor_filter_add_match_subsystem_devtype(hotplug->monitor, "drm", NULL) <
		    0 ||
	    sd_device_monitor_attach_event(hotplug->monitor, hotplug->event) < 0 ||
	    sd_device_monitor_start(hotplug->monitor, on_device, hotplug) < 0 ||
	    uv_poll_init(core->loop, &hotplug->poll, sd_event_get_fd(hotplug->event)) < 0) {
		release(hotplug);
		return NULL;
	}
	hotplug->poll.data = hotplug;
	uv_poll_start(&hotplug->poll, UV_READABLE, on_readable);
	return hotplug;
}

static void on_closed(uv_handle_t *handle)
{
	release(handle->data);
}

void hotplug_free(struct hotplug *hotplug)
{
	if (!hotplug)
		return;
	timer_stop(hotplug->timer);
	uv_close((uv_handle_t *)&hotplug->poll, on_closed);
}
