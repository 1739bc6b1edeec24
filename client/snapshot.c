/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "client/snapshot.h"
#include "protocol/util.h"

struct gpuc_device {
	struct device_info info;
};

struct gpuc_counter {
	struct counter_info info;
};

struct gpuc_block {
	struct block_info info;
};

struct gpuc_program {
	struct program_info info;
};

struct gpuc_list *snapshot_new(enum message_type type)
{
	struct gpuc_list *list = calloc(1, sizeof(*list));

	if (list)
		list->type = type;
	return list;
}

int snapshot_add(struct gpuc_list *list, const struct message *message)
{
	if (message->type != list->type)
		return 0;

	int r = message_write(&list->bytes, message);

	list->count += r == 0;
	return r;
}

int snapshot_finish(struct gpuc_list *list)
{
	list->items = calloc(list->count + 1, sizeof(*list->items));
	if (!list->items)
		return -ENOMEM;
	for (size_t i = 0; i < list->count; i++)
		if (message_read(&list->bytes, MESSAGE_SIZE_MAX, &list->items[i]) <= 0)
			return -EBADMSG;
	return 0;
}

void gpuc_list_free(struct gpuc_list *list)
{
	if (!list)
		return;
	buffer_release(&list->bytes);
	free(list->items);
	free(list);
}

/* Every kind of description starts where the message's union does. */
static const void *get_item(const struct gpuc_list *list, enum message_type type, size_t index)
{
	return list->type == type && index < list->count ? &list->items[index].device : NULL;
}

size_t gpuc_list_get_count(const struct gpuc_list *list)
{
	return list->count;
}

const struct gpuc_device *gpuc_list_get_device(const struct gpuc_list *list, size_t index)
{
	return get_item(list, MESSAGE_DEVICE, index);
}

const struct gpuc_counter *gpuc_list_get_counter(const struct gpuc_list *list, size_t index)
{
	return get_item(list, MESSAGE_COUNTER, index);
}

const struct gpuc_block *gpuc_list_get_block(const struct gpuc_list *list, size_t index)
{
	return get_item(list, MESSAGE_BLOCK, index);
}

const struct gpuc_program *gpuc_list_get_program(const struct gpuc_list *list, size_t index)
{
	return get_item(list, MESSAGE_PROGRAM, index);
}

const char *gpuc_device_get_id(const struct gpuc_device *device)
{
	return device->info.id;
}

const char *gpuc_device_get_name(const struct gpuc_device *device)
{
	return device->info.name;
}

const char *gpuc_device_get_driver(const struct gpuc_device *device)
{
	return device->info.driver;
}

const char *gpuc_counter_get_name(const struct gpuc_counter *counter)
{
	return counter->info.name;
}

const char *gpuc_counter_get_description(const struct gpuc_counter *counter)
{
	return counter->info.description;
}

const char *gpuc_counter_get_device(const struct gpuc_counter *counter)
{
	return counter->info.device;
}

const char *gpuc_counter_get_source(const struct gpuc_counter *counter)
{
	return counter->info.source;
}

const char *gpuc_counter_get_formula(const struct gpuc_counter *counter)
{
	return counter->info.formula;
}

enum gpuc_unit gpuc_counter_get_unit(const struct gpuc_counter *counter)
{
	return counter->info.unit;
}

enum gpuc_scope gpuc_counter_get_scope(const struct gpuc_counter *counter)
{
	return counter->info.scope;
}

enum gpuc_combine gpuc_counter_get_combine(const struct gpuc_counter *counter)
{
	return counter->info.combine;
}

uint32_t gpuc_counter_get_flags(const struct gpuc_counter *counter)
{
	return counter->info.flags;
}

uint64_t gpuc_counter_get_shortest_period_ns(const struct gpuc_counter *counter)
{
	return counter->info.shortest_period_ns;
}

const char *gpuc_block_get_name(const struct gpuc_block *block)
{
	return block->info.name;
}

const char *gpuc_block_get_device(const struct gpuc_block *block)
{
	return block->info.device;
}

uint32_t gpuc_block_get_instance_count(const struct gpuc_block *block)
{
	return block->info.instances;
}

uint32_t gpuc_block_get_highest_event(const struct gpuc_block *block)
{
	return block->info.highest_event;
}

uint32_t gpuc_block_get_slot_count(const struct gpuc_block *block)
{
	return block->info.slots;
}

uint32_t gpuc_block_get_global_only_slot_count(const struct gpuc_block *block)
{
	return block->info.global_only_slots;
}

uint32_t gpuc_block_get_streaming_slot_count(const struct gpuc_block *block)
{
	return block->info.streaming_slots;
}

uint32_t gpuc_block_get_type(const struct gpuc_block *block)
{
	return block->info.type;
}

uint32_t gpuc_block_get_flags(const struct gpuc_block *block)
{
	return block->info.flags;
}

uint32_t gpuc_program_get_pid(const struct gpuc_program *program)
{
	return program->info.pid;
}

const char *gpuc_program_get_process(const struct gpuc_program *program)
{
	return program->info.process;
}

const char *gpuc_program_get_device(const struct gpuc_program *program)
{
	return program->info.device;
}
