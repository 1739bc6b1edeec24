/* SPDX-License-Identifier: MIT */
/*
 * The core of the driver models: a Vulkan layer that follows what a program records and submits.
 * Commands become ops, which run when they are submitted and finish when the program has seen
 * lavapipe finish them. One mutex guards everything. Running out of memory aborts.
 */
#pragma once

#include <vulkan/vk_layer.h>

#include "counters/vulkan-ext.h"
#include "protocol/list.h"
#include "tests/models/choice.h"

/* clang-format off */
#define INSTANCE_FUNCTIONS(X)                                                                      \
	X(DestroyInstance)                                                                         \
	X(CreateDevice)                                                                            \
	X(EnumerateDeviceExtensionProperties)                                                      \
	X(GetPhysicalDeviceFeatures2)                                                              \
	X(GetPhysicalDeviceProperties)                                                             \
	X(GetPhysicalDeviceProperties2)

#define DEVICE_FUNCTIONS(X)                                                                        \
	X(DestroyDevice) X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) X(DeviceWaitIdle)         \
	X(WaitForFences) X(GetFenceStatus) X(WaitSemaphores) X(GetSemaphoreCounterValue)           \
	X(CreateEvent) X(DestroyEvent) X(GetEventStatus) X(ResetEvent) X(CmdSetEvent)              \
	X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool) X(AllocateCommandBuffers)   \
	X(FreeCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) X(ResetCommandBuffer)      \
	X(CmdExecuteCommands) X(CmdPipelineBarrier) X(CreateBuffer) X(DestroyBuffer)               \
	X(CmdCopyBuffer) X(CmdCopyBuffer2) X(CmdFillBuffer) X(CmdUpdateBuffer) X(CmdDraw)          \
	X(CmdDrawIndexed) X(CmdDispatch) X(CreateQueryPool) X(DestroyQueryPool) X(ResetQueryPool)  \
	X(GetQueryPoolResults) X(CmdResetQueryPool) X(CmdBeginQuery) X(CmdEndQuery)                \
	X(CmdCopyQueryPoolResults) X(AllocateMemory) X(FreeMemory) X(MapMemory)                    \
	X(BindBufferMemory) X(BindBufferMemory2) X(GetBufferDeviceAddress) X(CreateShaderModule)   \
	X(CreateRenderPass) X(CreateRenderPass2) X(DestroyRenderPass) X(CreateFramebuffer)         \
	X(DestroyFramebuffer) X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdNextSubpass)       \
	X(CmdNextSubpass2) X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdBeginRendering)           \
	X(CmdEndRendering) X(CmdDrawMultiEXT) X(CmdDrawMultiIndexedEXT)
/* clang-format on */

#define DECLARE_FUNCTION(name) PFN_vk##name name;

enum kind {
	KIND_INSTANCE,
	KIND_DEVICE,
	KIND_COMMANDS,
	KIND_BUFFER,
	KIND_SESSION,
	KIND_QUERY_POOL,
	KIND_MEMORY,
	KIND_RENDER_PASS,
	KIND_FRAMEBUFFER,
	KIND_CAPTURE,
};

/* The first member of everything that a handle leads to. */
struct object {
	enum kind kind;
	uint64_t handle;
};

/* A buffer of the model's own. */
struct scratch {
	VkBuffer buffer;
	VkDeviceMemory memory;
	uint32_t *words;
};

struct device {
	struct object object;
	VkDevice handle;
	PFN_vkGetDeviceProcAddr get_proc_address;
	PFN_vkSetDeviceLoaderData set_loader_data;
	struct {
		DEVICE_FUNCTIONS(DECLARE_FUNCTION)
	} next;

	bool has_extension, is_lost;
	VkPhysicalDeviceGpaFeaturesAMD gpa;
	VkPhysicalDevicePerformanceQueryFeaturesKHR query;
	uint64_t profiling_lock; /* Differs each time that it is acquired; 0 when it is not held. */
	uint32_t profiling_holds;
	bool has_regions, has_addresses;
	struct scratch fragments;

	int claims;      /* See gpu.h. */
	uint64_t number; /* Among all devices of the GPU. */
	uint64_t last_sample;

	VkCommandPool marker_pool;
	struct list pending, spare;   /* Of struct batch. */
	uint64_t submitted, finished; /* Serial numbers of batches. */
};

struct ops {
	struct op *items;
	size_t count, capacity;
};

struct commands {
	struct object object;
	struct device *device;
	VkCommandPool pool;
	bool is_secondary;
	uint64_t recording;      /* Differs for each vkBeginCommandBuffer. */
	uint64_t profiling_lock; /* The device's, at that moment. */
	uint64_t last_batch;
	uint64_t capture; /* Of the render pass that is being recorded, or 0. */
	struct ops ops;
};

/* One VkSubmitInfo. */
struct batch {
	struct list link;
	struct device *device;
	uint64_t serial;
	const void *chain; /* These two are valid while its ops are being submitted. */
	struct commands *commands;
	bool is_watched;
	struct ops to_finish;
	VkCommandBuffer marker; /* Runs last, and sets the event. */
	VkEvent event;
};

struct op_type {
	void (*submit)(struct batch *batch, const struct op *op);
	void (*finish)(struct batch *batch, const struct op *op);
	void (*forget)(const struct op *op); /* Its command buffer is reset or freed. */
	bool is_work;                        /* Plain work, whose end nobody needs to see. */
};

struct op {
	const struct op_type *type;
	uint64_t handle, index, count;
};

struct hook {
	const char *name;
	PFN_vkVoidFunction function;
};

#define HOOK(name, function)                                                                       \
	{                                                                                          \
		"vk" #name, (PFN_vkVoidFunction)(1 ? (function) : (PFN_vk##name)NULL)              \
	}

/* Lists end with an empty item. */
struct driver {
	const char *const *extensions;      /* The first is the one that is modelled. */
	const struct hook *const *wrappers; /* Of device functions that lavapipe has. */
	const struct hook *device_functions, *physical_device_functions; /* Of the extension. */
	void (*identify)(VkPhysicalDeviceProperties *properties);
	void (*describe)(VkBaseOutStructure *features_or_properties);
	/* May change `info`, which is a copy, before lavapipe sees it. */
	void (*enable)(struct device *device, VkDeviceCreateInfo *info);
	void (*detach)(struct device *device); /* Optional. */
};

extern const struct driver gpa_driver, radv_driver, mali_driver;
extern const struct hook command_hooks[], queue_hooks[];
extern struct choice choice;

/* layer.c */
void describe_driver(VkBaseOutStructure *item, VkDriverId id, const char *name);

/* state.c */
#define LOCKED __attribute__((cleanup(model_unlock), unused)) int locked = model_lock()
int model_lock(void);
void model_unlock(const int *unused);

bool has_variant(enum variant variant);
/* Returns `holds`. If it is false, tests/with-model will fail and name the rule. */
__attribute__((format(printf, 3, 4))) bool require(bool holds, const char *rule, const char *format,
						   ...);
void *allocate(size_t count, size_t size);
void *grow(void *items, size_t count, size_t size);
uint64_t unique_number(void);
const void *find_in_chain(const void *chain, VkStructureType type);

#define HANDLE(handle) ((uint64_t)(handle))
#define DISPATCH_KEY(handle) ((uint64_t)(uintptr_t) * (void **)(handle))
void *object_new(enum kind kind, uint64_t handle, size_t size);
void *object_find(enum kind kind, uint64_t handle);
void object_free(void *object);
/* `visit` may free the object that it is given. */
void objects_visit(enum kind kind, void (*visit)(void *object, void *data), void *data);
/* These two take the mutex, which is recursive. */
struct device *device_of(const void *dispatchable);
struct commands *commands_of(VkCommandBuffer handle);

/* commands.c */
struct buffer {
	struct object object;
	VkDeviceSize size;
	VkBufferUsageFlags usage;
	uint64_t memory;
	VkDeviceAddress address; /* 0 until the program has asked for it. */
	uint64_t last_batch;
};

void ops_append(struct ops *ops, struct op op);
void record(VkCommandBuffer handle, struct op op);
VkResult begin_commands(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info);
void execute_commands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries);

/* queue.c */
void queue_run(struct batch *batch, struct commands *commands);
VkResult get_query_results(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
			   size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags);
void queue_destroy(struct device *device);
/* Called whenever the program may learn that work has finished. Returns what it is to be told. */
VkResult queue_observed(struct device *device, VkResult result);

static inline bool is_pending(const struct device *device, uint64_t batch)
{
	return batch > device->finished && !device->is_lost;
}
