/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/frames.h"
#include "daemon/question.h"
#include "daemon/readings.h"
#include "daemon/regions.h"
#include "daemon/sender.h"
#include "daemon/usage.h"

#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:,@+"

static struct feed *find_feed(const struct sender *sender, uint32_t id)
{
	list_for_each(struct feed, feed, &sender->feeds, sender_link)
		if (feed->id == id)
			return feed;
	return NULL;
}

static int add_feed(struct sender *sender, uint32_t id, const struct device_info *info)
{
	struct feed *feed;

	/* An id ends up in paths. */
	if (info->id[strspn(info->id, ID_CHARACTERS)] || find_feed(sender, id))
		return -EPROTO;

	int r = feed_new(sender->core, info, sender->source,
			 sender->source ? NULL : &sender->program, &feed);

	if (r < 0)
		return r;
	feed->id = id;
	feed->connection = sender->connection;
	list_append(&sender->feeds, &feed->sender_link);
	return 0;
}

static int handle_probe_result(struct feed *feed, const struct message *message)
{
	switch (message->type) {
	case MESSAGE_READINGS:
		return readings_receive(feed, &message->readings);
	case MESSAGE_USAGE:
		usage_receive(feed, &message->usage);
		return 0;
	case MESSAGE_LOST:
		feed_mark_gap(feed);
		return 0;
	default:
		return -EPROTO;
	}
}

static int handle_program_result(struct feed *feed, const struct message *message)
{
	switch (message->type) {
	case MESSAGE_MEASURED_FRAME:
		return frames_receive(feed, &message->measured);
	case MESSAGE_REGIONS:
		return regions_receive(feed, &message->regions);
	case MESSAGE_LOST:
		frames_receive_loss(feed, &message->lost);
		return 0;
	default:
		return -EPROTO;
	}
}

int sender_handle(struct sender *sender, const struct message *message)
{
	if (message->type == MESSAGE_DEVICE)
		return add_feed(sender, message->id, &message->device);

	struct feed *feed = find_feed(sender, message->id);

	if (!feed)
		return -EPROTO;

	switch (message->type) {
	case MESSAGE_BLOCK:
		return feed_add_block(feed, &message->block);
	case MESSAGE_COUNTER:
		return feed->published ? question_answer(feed, &message->counter)
				       : feed_add_counter(feed, &message->counter);
	case MESSAGE_ERROR:
		return question_refuse(feed, message->error.text);
	case MESSAGE_DONE:
		return feed_publish(feed);
	case MESSAGE_RELEASE:
		lease_take_back(feed, message->slice);
		return 0;
	case MESSAGE_DEVICE_GONE:
		if (feed->source) {
			feed_free(feed);
			return 0;
		}
		/* A destroyed VkDevice has no work left for the next holder to wait for. */
		lease_take_back(feed, feed->device->lease.slice);
		feed_disconnect(feed);
		return 0;
	default:
		if (!feed->published)
			return -EPROTO;
		return feed->source ? handle_probe_result(feed, message)
				    : handle_program_result(feed, message);
	}
}

void sender_catch_up(struct sender *sender)
{
	list_for_each(struct feed, feed, &sender->feeds, sender_link)
		if (feed->has_news)
			readings_announce(feed);
	core_notice_suspend(sender->core);
}

void sender_disconnect(struct sender *sender)
{
	list_for_each_safe(struct feed, feed, &sender->feeds, sender_link)
		feed_disconnect(feed);
}
