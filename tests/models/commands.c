/* SPDX-License-Identifier: MIT */
/* Command buffers as lists of ops, and the sizes of buffers. */
#include "tests/models/model.h"

void ops_append(struct ops *ops, struct op op)
{
	if (ops->count == ops->capacity) {
		ops->capacity = 2 * ops->capacity + 8;
		ops->items = grow(ops->items, ops->capacity, sizeof(op));
	}
	ops->items[ops->count++] = op;
}

void record(VkCommandBuffer handle, struct op op)
{
	LOCKED;

	ops_append(&commands_of(handle)->ops, op);
}

static void clear(struct commands *commands)
{
	LOCKED;

	for (size_t i = 0; i < commands->ops.count; i++) {
		const struct op *op = &commands->ops.items[i];

		require(op->type->is_work || !is_pending(commands->device, commands->last_batch),
			"pending-commands", "a command buffer was reset or freed while it ran");
		if (op->type->forget)
			op->type->forget(op);
	}
	commands->ops.count = 0;
	commands->capture = 0;
}

static void release(struct commands *commands)
{
	if (!commands)
		return;
	clear(commands);
	free(commands->ops.items);
	object_free(commands);
}

static VkResult allocate_commands(VkDevice handle, const VkCommandBufferAllocateInfo *info,
				  VkCommandBuffer *ret)
{
	struct device *device = device_of(handle);
	VkResult result = device->next.AllocateCommandBuffers(handle, info, ret);
	LOCKED;

	for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
		struct commands *commands =
			object_new(KIND_COMMANDS, (uintptr_t)ret[i], sizeof(*commands));

		commands->device = device;
		commands->pool = info->commandPool;
		commands->is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
	}
	return result;
}

static void free_commands(VkDevice device, VkCommandPool pool, uint32_t count,
			  const VkCommandBuffer *handles)
{
	for (uint32_t i = 0; i < count; i++)
		release(commands_of(handles[i]));
	device_of(device)->next.FreeCommandBuffers(device, pool, count, handles);
}

static void clear_if_in_pool(void *object, void *pool)
{
	struct commands *commands = object;

	if (commands->pool == *(VkCommandPool *)pool)
		clear(commands);
}

static void release_if_in_pool(void *object, void *pool)
{
	struct commands *commands = object;

	if (commands->pool == *(VkCommandPool *)pool)
		release(commands);
}

static VkResult reset_pool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
	objects_visit(KIND_COMMANDS, clear_if_in_pool, &pool);
	return device_of(device)->next.ResetCommandPool(device, pool, flags);
}

static void destroy_pool(VkDevice device, VkCommandPool pool,
			 const VkAllocationCallbacks *allocator)
{
	objects_visit(KIND_COMMANDS, release_if_in_pool, &pool);
	device_of(device)->next.DestroyCommandPool(device, pool, allocator);
}

static VkResult reset_commands(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
	clear(commands_of(handle));
	return device_of(handle)->next.ResetCommandBuffer(handle, flags);
}

VkResult begin_commands(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
	LOCKED;
	struct commands *commands = commands_of(handle);

	clear(commands);
	commands->recording = unique_number();
	commands->profiling_lock = commands->device->profiling_lock;
	return commands->device->next.BeginCommandBuffer(handle, info);
}

static void submit_secondary(struct batch *batch, const struct op *op)
{
	struct commands *secondary = object_find(KIND_COMMANDS, op->handle);

	if (require(secondary && secondary->recording == op->index, "stale-secondary",
		    "a secondary command buffer changed after it was recorded into a primary"))
		queue_run(batch, secondary);
}

static const struct op_type secondary_op = { .submit = submit_secondary, .is_work = true };

void execute_commands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
	for (uint32_t i = 0; i < count; i++)
		record(handle, (struct op){ &secondary_op, (uintptr_t)secondaries[i],
					    commands_of(secondaries[i])->recording, 0 });
	device_of(handle)->next.CmdExecuteCommands(handle, count, secondaries);
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
			      const VkAllocationCallbacks *allocator, VkBuffer *ret)
{
	VkResult result = device_of(device)->next.CreateBuffer(device, info, allocator, ret);
	LOCKED;

	if (result == VK_SUCCESS) {
		struct buffer *buffer = object_new(KIND_BUFFER, HANDLE(*ret), sizeof(*buffer));

		buffer->size = info->size;
		buffer->usage = info->usage;
	}
	return result;
}

static void destroy_buffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
	LOCKED;
	struct buffer *known = object_find(KIND_BUFFER, HANDLE(buffer));

	require(!known || !is_pending(device_of(device), known->last_batch), "buffer-freed",
		"a counter buffer was destroyed before its submissions were seen to finish");
	object_free(known);
	device_of(device)->next.DestroyBuffer(device, buffer, allocator);
}

const struct hook command_hooks[] = {
	HOOK(AllocateCommandBuffers, allocate_commands),
	HOOK(FreeCommandBuffers, free_commands),
	HOOK(ResetCommandPool, reset_pool),
	HOOK(DestroyCommandPool, destroy_pool),
	HOOK(ResetCommandBuffer, reset_commands),
	HOOK(BeginCommandBuffer, begin_commands),
	HOOK(CmdExecuteCommands, execute_commands),
	HOOK(CreateBuffer, create_buffer),
	HOOK(DestroyBuffer, destroy_buffer),
	{ 0 },
};
