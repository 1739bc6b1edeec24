/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <sys/syscall.h>
#include <vulkan/vk_layer.h>

#include "counters/vulkan-ext.h"
#include "layer/chain.h"
#include "protocol/util.h"

/* Several times the largest structure that extends a device or a batch today. */
#define UNKNOWN_SIZE_MAX 1024
#define SMALLEST_PAGE 4096

static size_t known_size(VkStructureType type)
{
	if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
		return sizeof(VkLayerDeviceCreateInfo);
	if (type == VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT)
		return sizeof(VkFrameBoundaryEXT);

	switch (type) {
#include "layer/structure-sizes.inc"
	default:
		return 0;
	}
}

/*
 * A structure newer than our headers has no known size, so take more than it can have. The kernel
 * does the reading, since it stops at the end of readable memory where we would crash. It is called
 * directly so that a sanitizer in the program does not take this for a bug.
 */
static void *copy_unknown(const void *structure, struct arena *arena)
{
	size_t in_page = SMALLEST_PAGE - (uintptr_t)structure % SMALLEST_PAGE;
	void *copy = arena_take(arena, UNKNOWN_SIZE_MAX);
	int ends[2];

	if (!copy || pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return NULL;

	autoclose int from = ends[0];
	autoclose int to = ends[1];

	if (syscall(SYS_write, to, structure, MIN(in_page, UNKNOWN_SIZE_MAX)) < 0)
		return NULL;
	if (in_page < UNKNOWN_SIZE_MAX)
		syscall(SYS_write, to, (const char *)structure + in_page,
			UNKNOWN_SIZE_MAX - in_page);
	return read(from, copy, UNKNOWN_SIZE_MAX) > 0 ? copy : NULL;
}

const void *chain_find(const void *head, VkStructureType type)
{
	const VkBaseInStructure *link = ((const VkBaseInStructure *)head)->pNext;

	while (link && link->sType != type)
		link = link->pNext;
	return link;
}

/* Copies all that comes before a link of the chain, and returns what now points to it. */
static VkBaseOutStructure *copy_up_to(void *head, const void *link, struct arena *arena)
{
	VkBaseOutStructure *last = head;

	while (last->pNext != link) {
		size_t size = known_size(last->pNext->sType);
		void *copy = size ? arena_copy(arena, last->pNext, size)
				  : copy_unknown(last->pNext, arena);

		if (!copy)
			return NULL;
		last = last->pNext = copy;
	}
	return last;
}

void *chain_edit(void *head, VkStructureType type, size_t size, struct arena *arena)
{
	const void *found = chain_find(head, type);
	VkBaseOutStructure *before = found ? copy_up_to(head, found, arena) : head;
	VkBaseOutStructure *edited = arena_take(arena, size);

	if (!before || !edited)
		return NULL;
	if (found) {
		memcpy(edited, found, size);
	} else {
		memset(edited, 0, size);
		edited->sType = type;
		edited->pNext = before->pNext;
	}
	return before->pNext = edited;
}

bool chain_remove(void *head, VkStructureType type, struct arena *arena)
{
	const VkBaseOutStructure *found = chain_find(head, type);
	VkBaseOutStructure *before = found ? copy_up_to(head, found, arena) : NULL;

	if (before)
		before->pNext = found->pNext;
	return before || !found;
}
