/* SPDX-License-Identifier: MIT */
/* Frames that the program marks itself, through libgpuc. */
#include "layer/report.h"
#include "protocol/mark.h"

static void begin_frames(struct list *feeds)
{
	list_for_each(struct device, device, feeds, feed.link) {
		pthread_mutex_lock(&device->lock);
		frames_mark_begin(&device->frames, now_ns());
		pthread_mutex_unlock(&device->lock);
	}
}

/* The one that submitted last, or else the newest. */
static struct device *latest_device(struct list *feeds)
{
	struct device *latest = NULL;
	uint64_t latest_ns = 0;

	list_for_each(struct device, device, feeds, feed.link) {
		pthread_mutex_lock(&device->lock);
		if (device->last_submit_ns >= latest_ns) {
			latest = device;
			latest_ns = device->last_submit_ns;
		}
		pthread_mutex_unlock(&device->lock);
	}
	return latest;
}

static void end_frame(struct device *device, uint32_t views, uint32_t ui_views)
{
	pthread_mutex_lock(&device->lock);
	frames_mark_end(&device->frames, views, ui_views, now_ns());
	report_finished_frames(device);
	pthread_mutex_unlock(&device->lock);
	collector_notify(device);
}

__attribute__((visibility("default"))) bool gpuc_layer_mark(enum mark mark, uint32_t views,
							    uint32_t ui_views)
{
	struct list *feeds = link_lock_feeds();
	struct device *latest = latest_device(feeds);

	if (mark == MARK_BEGIN_FRAME)
		begin_frames(feeds);
	else if (latest)
		end_frame(latest, views, ui_views);
	link_unlock_feeds();
	return latest;
}
