/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "layer/feed.h"

static struct device *device_with(struct feed *feed)
{
	return container_of(feed, struct device, feed);
}

static void send_device(struct device *device, enum message_type type)
{
	link_send(&device->feed,
		  (struct message){ .type = type,
				    .device = { .id = device->identity.id,
						.name = device->identity.name,
						.driver = device->identity.driver,
						.source = "layer",
						.resolves = device->capture
								    ? device->capture->resolves
								    : "" } });
}

static void send_counter(struct feed *feed, const struct counter_info *counter)
{
	link_send(feed, (struct message){ .type = MESSAGE_COUNTER, .counter = *counter });
}

/* Hardware counters come after the pipeline statistics. */
static void announce(struct feed *feed)
{
	struct device *device = device_with(feed);
	struct offer offer = device->capture ? device->capture->offer : (struct offer){ 0 };

	send_device(device, MESSAGE_DEVICE);
	for (uint32_t i = 0; i < offer.block_count; i++)
		link_send(feed,
			  (struct message){ .type = MESSAGE_BLOCK, .block = offer.blocks[i] });
	for (uint32_t i = 0; i < PIPELINE_COUNTER_COUNT; i++)
		send_counter(feed, &pipeline_counters[i]);
	for (uint32_t i = 0; i < offer.counter_count; i++)
		send_counter(feed, &offer.counters[i]);
	link_send(feed, (struct message){ .type = MESSAGE_DONE });
}

static void resolve(struct device *device, const char *name)
{
	char why[TEXT_SIZE] = "this program's device has no hardware counters";
	int r = device->capture ? capture_resolve(device->capture, name, why) : -ENOENT;

	if (r >= 0)
		send_counter(&device->feed, &device->capture->offer.counters[r]);
	else
		link_send(&device->feed, (struct message){ .type = MESSAGE_ERROR,
							   .error = { (uint32_t)-r, why } });
}

static void follow_plan(struct device *device, const struct plan *plan)
{
	unsigned statistics = 0;

	for (uint32_t i = 0; i < plan->entry_count; i++)
		if (plan->entries[i].counter < PIPELINE_COUNTER_COUNT)
			statistics |= 1U << plan->entries[i].counter;

	if (device->capture)
		capture_plan(device->capture, plan, PIPELINE_COUNTER_COUNT);
	pthread_mutex_lock(&device->lock);

	bool is_on = plan->flags & PLAN_FRAMES && !device->is_lost;

	device_set_plan(device, is_on ? plan->flags : 0, is_on ? statistics : 0);
	device->latency_ns = is_on ? plan->latency_ns : DEFAULT_LATENCY_NS;
	regions_follow_plan(device, is_on ? plan->capture_interval : 0);
	collector_follow_plan(device);
	pthread_mutex_unlock(&device->lock);
}

static void receive(struct feed *feed, const struct message *message)
{
	if (message->type == MESSAGE_PLAN)
		follow_plan(device_with(feed), &message->plan);
	else if (message->type == MESSAGE_LEASE)
		lease_receive(device_with(feed), message->slice);
	else if (message->type == MESSAGE_RESOLVE)
		resolve(device_with(feed), message->name);
}

static void disconnected(struct feed *feed)
{
	follow_plan(device_with(feed), &(struct plan){ 0 });
	lease_disconnect(device_with(feed));
}

static void exiting(struct feed *feed)
{
	collector_finish_at_exit(device_with(feed));
}

static void forked(struct feed *feed)
{
	struct device *device = device_with(feed);

	device_set_plan(device, 0, 0);
	worker_forget(&device->collector.worker);
}

static const struct feed_handlers handlers = { announce, receive, disconnected, exiting, forked };

void feed_start(struct device *device)
{
	link_add(&device->feed, &handlers);
}

void feed_stop(struct device *device)
{
	link_remove(&device->feed);
	collector_finish(device);
}

void feed_end(struct device *device)
{
	send_device(device, MESSAGE_DEVICE_GONE);
	channel_flush();
}
