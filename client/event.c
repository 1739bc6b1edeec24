/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "client/event.h"
#include "client/snapshot.h"

void event_release(struct gpuc_event *event)
{
	frame_release(&event->frame);
	free(event->usages.items);
}

static void load_value(struct gpuc_value *item, const char *name, const struct value *value)
{
	item->value = *value;
	memccpy(item->name, name, '\0', sizeof(item->name));
}

static int load_values(struct gpuc_event *event, const struct value *values)
{
	const struct gpuc_list *counters = gpuc_session_get_counters(event->facts.session);
	struct gpuc_values *named = &event->frame.values;

	if (reserve_items(named, counters->count) < 0)
		return -ENOMEM;
	named->count = counters->count;
	for (size_t i = 0; i < counters->count; i++)
		load_value(&named->items[i], counters->items[i].counter.name, &values[i]);
	return 1;
}

static int load_usage(struct gpuc_event *event, const struct usage *usage)
{
	struct gpuc_values *all = &event->frame.values;

	if (reserve_items(all, usage->value_count) < 0 ||
	    reserve_items(&event->usages, usage->process_count) < 0)
		return -ENOMEM;
	for (size_t i = 0; i < usage->process_count; i++)
		event->usages.items[i] = (struct gpuc_usage){ .process = &usage->processes[i] };
	for (size_t i = 0; i < usage->value_count; i++) {
		const struct usage_value *value = &usage->values[i];
		struct gpuc_values *own = &event->usages.items[value->process].values;

		load_value(&all->items[i], value->name, &value->value);
		if (own->count++ == 0)
			own->items = &all->items[i];
	}
	event->facts.device = usage->device;
	event->facts.time_ns = usage->time_ns;
	event->facts.duration_ns = usage->duration_ns;
	event->facts.usage_count = usage->process_count;
	return 1;
}

int event_load(struct gpuc_event *event, struct gpuc_session *session,
	       const struct message *message)
{
	struct event_facts *facts = &event->facts;

	*facts = (struct event_facts){ .session = session, .device = "" };
	switch (message->type) {
	case MESSAGE_FRAME:
		facts->type = GPUC_EVENT_FRAME;
		facts->device = message->frame.device;
		if (frame_load(&event->frame, &message->frame) < 0)
			return -ENOMEM;
		return load_values(event, message->frame.values);
	case MESSAGE_SAMPLE:
		facts->type = GPUC_EVENT_SAMPLE;
		facts->device = gpuc_session_get_device(session);
		facts->time_ns = message->sample.time_ns;
		facts->duration_ns = message->sample.duration_ns;
		return load_values(event, message->sample.values);
	case MESSAGE_USAGE:
		facts->type = GPUC_EVENT_USAGE;
		return load_usage(event, &message->usage);
	case MESSAGE_REGIONS:
		facts->type = GPUC_EVENT_REGIONS;
		facts->device = message->regions.device;
		facts->regions.wire = message->regions;
		return 1;
	case MESSAGE_LOST:
		facts->type = message->lost.reason == LOST_GAP ? GPUC_EVENT_GAP : GPUC_EVENT_LOST;
		facts->lost_count = message->lost.count;
		return 1;
	case MESSAGE_DEVICE:
		facts->type = GPUC_EVENT_DEVICES;
		return 1;
	default:
		facts->type = GPUC_EVENT_END;
		facts->error = message->type == MESSAGE_ERROR ? message->error.text : NULL;
		return 1;
	}
}

size_t gpuc_event_to_json(const struct gpuc_event *event, char *buffer, size_t size)
{
	const struct event_facts *facts = &event->facts;
	struct json json = { .buffer = buffer, .size = size };

	if (facts->type == GPUC_EVENT_FRAME)
		return gpuc_frame_to_json(&event->frame, buffer, size);
	if (facts->type == GPUC_EVENT_SAMPLE) {
		json_text(&json, "{\"type\":\"sample\",\"device\":", facts->device);
		json_integer(&json, ",\"timeNs\":", facts->time_ns);
		json_integer(&json, ",\"durationNs\":", facts->duration_ns);
		json_values(&json, ",\"values\":", &event->frame.values);
		json_raw(&json, "}");
	} else if (facts->type == GPUC_EVENT_REGIONS) {
		json_regions(&json, &facts->regions.wire);
	} else if (facts->type == GPUC_EVENT_LOST || facts->type == GPUC_EVENT_GAP) {
		json_text(&json, "{\"type\":\"lost\",\"reason\":",
			  facts->type == GPUC_EVENT_GAP ? "gap" : "overflow");
		json_integer(&json, ",\"count\":", facts->lost_count);
		json_raw(&json, "}");
	}
	return json_finish(&json);
}

const struct gpuc_values *gpuc_event_get_values(const struct gpuc_event *event)
{
	enum gpuc_event_type type = event->facts.type;

	return type == GPUC_EVENT_FRAME || type == GPUC_EVENT_SAMPLE ? &event->frame.values : NULL;
}

const struct gpuc_frame *gpuc_event_get_frame(const struct gpuc_event *event)
{
	return event->facts.type == GPUC_EVENT_FRAME ? &event->frame : NULL;
}

const struct gpuc_regions *gpuc_event_get_regions(const struct gpuc_event *event)
{
	return event->facts.type == GPUC_EVENT_REGIONS ? &event->facts.regions : NULL;
}

const struct gpuc_usage *gpuc_event_get_usage(const struct gpuc_event *event, size_t index)
{
	return index < event->facts.usage_count ? &event->usages.items[index] : NULL;
}

enum gpuc_event_type gpuc_event_get_type(const struct gpuc_event *event)
{
	return event->facts.type;
}

struct gpuc_session *gpuc_event_get_session(const struct gpuc_event *event)
{
	return event->facts.session;
}

const char *gpuc_event_get_device(const struct gpuc_event *event)
{
	return event->facts.device;
}

uint64_t gpuc_event_get_time_ns(const struct gpuc_event *event)
{
	return event->facts.time_ns;
}

uint64_t gpuc_event_get_duration_ns(const struct gpuc_event *event)
{
	return event->facts.duration_ns;
}

size_t gpuc_event_get_usage_count(const struct gpuc_event *event)
{
	return event->facts.usage_count;
}

uint64_t gpuc_event_get_lost_count(const struct gpuc_event *event)
{
	return event->facts.lost_count;
}

const char *gpuc_event_get_error(const struct gpuc_event *event)
{
	return event->facts.error;
}

uint32_t gpuc_usage_get_pid(const struct gpuc_usage *usage)
{
	return usage->process->pid;
}

uint32_t gpuc_usage_get_uid(const struct gpuc_usage *usage)
{
	return usage->process->uid;
}

const char *gpuc_usage_get_process(const struct gpuc_usage *usage)
{
	return usage->process->name;
}

const char *gpuc_usage_get_cgroup(const struct gpuc_usage *usage)
{
	return usage->process->cgroup;
}

const struct gpuc_values *gpuc_usage_get_values(const struct gpuc_usage *usage)
{
	return &usage->values;
}
