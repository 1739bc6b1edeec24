/* SPDX-License-Identifier: MIT */
/* Announces and ends feeds, and passes the daemon's wishes to their lanes. */
#include <pthread.h>

#include "daemon/probes/harness.h"
#include "protocol/list.h"
#include "protocol/text.h"

struct feed {
	struct list link;
	uint32_t id, counter_count;
	char device_id[NAME_SIZE];
	uint64_t stamp;
	bool kept;
	struct buffer lanes;  /* of struct lane * */
	struct buffer output; /* the announcement, which is sent in one piece */
};

/* Only the discovery thread changes the list, so it needs no lock to read it. */
static struct list feeds = { &feeds, &feeds };
static pthread_mutex_t feeds_lock = PTHREAD_MUTEX_INITIALIZER;

static void feed_write(struct feed *feed, struct message message)
{
	message.id = feed->id;
	probe_write(&feed->output, &message);
}

static struct feed *feed_find(const char *device_id)
{
	list_for_each(struct feed, feed, &feeds, link) {
		if (streq(feed->device_id, device_id))
			return feed;
	}
	return NULL;
}

static void feed_end(struct feed *feed)
{
	pthread_mutex_lock(&feeds_lock);
	list_remove(&feed->link);
	pthread_mutex_unlock(&feeds_lock);

	array_for_each(struct lane *, lane, &feed->lanes)
		lane_end(*lane);
	feed_write(feed, (struct message){ MESSAGE_DEVICE_GONE, .device.id = feed->device_id });
	probe_flush(&feed->output, NULL);
	buffer_release(&feed->output);
	buffer_release(&feed->lanes);
	free(feed);
}

struct feed *feed_new(const struct device_info *device)
{
	static uint32_t last_id;
	struct feed *feed = must(calloc(1, sizeof(*feed)));
	char name[TEXT_SIZE], driver[TEXT_SIZE];

	feed->id = ++last_id;
	text_clean(feed->device_id, sizeof(feed->device_id), device->id);
	text_clean(name, sizeof(name), device->name ? device->name : "");
	text_clean(driver, sizeof(driver), device->driver ? device->driver : "");
	feed_write(feed, (struct message){ MESSAGE_DEVICE,
					   .device = { feed->device_id, name, driver, probe_name(),
						       device->resolves } });
	return feed;
}

struct lane *feed_add_lane(struct feed *feed, const struct lane_ops *ops, void *data)
{
	struct lane *lane = lane_new(feed->id, ops, data);

	*array_add(struct lane *, &feed->lanes) = lane;
	return lane;
}

void feed_add_block(struct feed *feed, const struct block_info *block)
{
	feed_write(feed, (struct message){ MESSAGE_BLOCK, .block = *block });
}

uint32_t feed_add_counter(struct feed *feed, struct lane *lane, const struct counter_info *counter,
			  const void *data)
{
	probe_write_counter(&feed->output, feed->id, counter);
	if (lane)
		lane_add_channel(lane, feed->counter_count, counter, data);
	return feed->counter_count++;
}

void feed_announce(struct feed *feed)
{
	struct feed *earlier = feed_find(feed->device_id);

	if (earlier)
		feed_end(earlier);
	feed->kept = true;

	pthread_mutex_lock(&feeds_lock);
	list_append(&feeds, &feed->link);
	pthread_mutex_unlock(&feeds_lock);

	feed_write(feed, (struct message){ .type = MESSAGE_DONE });
	probe_flush(&feed->output, NULL);
	buffer_release(&feed->output);
}

void feed_set_stamp(struct feed *feed, uint64_t stamp)
{
	feed->stamp = stamp;
}

bool feed_keep(const char *device_id, uint64_t stamp)
{
	struct feed *feed = feed_find(device_id);

	if (!feed || feed->stamp != stamp)
		return false;
	feed->kept = true;
	return true;
}

void feeds_discover(const struct source *source)
{
	list_for_each(struct feed, feed, &feeds, link)
		feed->kept = false;
	if (source->discover() < 0)
		return;
	list_for_each_safe(struct feed, feed, &feeds, link) {
		if (!feed->kept)
			feed_end(feed);
	}
}

void feeds_dispatch(const struct message *message)
{
	pthread_mutex_lock(&feeds_lock);
	list_for_each(struct feed, feed, &feeds, link) {
		if (feed->id != message->id)
			continue;
		array_for_each(struct lane *, lane, &feed->lanes)
			lane_deliver(*lane, message, feed->counter_count);
	}
	pthread_mutex_unlock(&feeds_lock);
}
