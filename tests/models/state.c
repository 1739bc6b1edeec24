/* SPDX-License-Identifier: MIT */
/* The mutex, the table of objects, and the log of broken rules. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>

#include "tests/models/gpu.h"
#include "tests/models/model.h"

struct choice choice;

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static void *objects;

int model_lock(void)
{
	return pthread_mutex_lock(&mutex);
}

void model_unlock(const int *unused)
{
	pthread_mutex_unlock(&mutex);
}

bool has_variant(enum variant variant)
{
	return (choice.variants | gpu->variants) & BIT(variant);
}

static bool is_first_break(const char *rule)
{
	static const char *broken[128];

	for (size_t i = 0; i < ARRAY_LENGTH(broken); i++) {
		if (!broken[i]) {
			broken[i] = rule;
			return true;
		}
		if (streq(broken[i], rule))
			break;
	}
	return false;
}

static void log_break(const char *rule, const char *detail)
{
	const char *logs = getenv(MODEL_LOGS_VARIABLE);
	autofree char *paths = strdup(logs ? logs : "");

	for (char *rest = paths, *path; (path = strsep(&rest, ":"));) {
		autoclose int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

		dprintf(fd < 0 ? STDERR_FILENO : fd, "%s (pid %d) broke rule %s: %s\n",
			program_invocation_short_name, getpid(), rule, detail);
	}
}

bool require(bool holds, const char *rule, const char *format, ...)
{
	LOCKED;
	char detail[256];
	va_list arguments;

	if (holds || !is_first_break(rule))
		return holds;
	va_start(arguments, format);
	vsnprintf(detail, sizeof(detail), format, arguments);
	va_end(arguments);
	log_break(rule, detail);
	return false;
}

void *allocate(size_t count, size_t size)
{
	void *items = calloc(MAX(count, 1), size);

	if (!items)
		abort();
	return items;
}

void *grow(void *items, size_t count, size_t size)
{
	items = reallocarray(items, count, size);
	if (!items)
		abort();
	return items;
}

uint64_t unique_number(void)
{
	static _Atomic uint64_t last;

	return ++last;
}

const void *find_in_chain(const void *chain, VkStructureType type)
{
	const VkBaseInStructure *item = chain;

	while (item && item->sType != type)
		item = item->pNext;
	return item;
}

static int compare_objects(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->handle > b->handle) - (a->handle < b->handle);
}

void *object_new(enum kind kind, uint64_t handle, size_t size)
{
	LOCKED;
	struct object *object = allocate(1, size);

	/* A program may leave objects behind when it destroys their device. */
	object_free(object_find(kind, handle));
	*object = (struct object){ kind, handle };
	if (!tsearch(object, &objects, compare_objects))
		abort();
	return object;
}

void *object_find(enum kind kind, uint64_t handle)
{
	LOCKED;
	void **found = tfind(&(struct object){ kind, handle }, &objects, compare_objects);

	return found ? *found : NULL;
}

void object_free(void *object)
{
	LOCKED;

	if (object)
		tdelete(object, &objects, compare_objects);
	free(object);
}

struct handles {
	enum kind kind;
	uint64_t *items;
	size_t count;
};

static void collect_handle(const void *node, VISIT order, void *data)
{
	const struct object *object = *(void *const *)node;
	struct handles *handles = data;

	if ((order != postorder && order != leaf) || object->kind != handles->kind)
		return;
	handles->items = grow(handles->items, handles->count + 1, sizeof(*handles->items));
	handles->items[handles->count++] = object->handle;
}

void objects_visit(enum kind kind, void (*visit)(void *object, void *data), void *data)
{
	LOCKED;
	struct handles handles = { .kind = kind };

	twalk_r(objects, collect_handle, &handles);
	for (size_t i = 0; i < handles.count; i++)
		visit(object_find(kind, handles.items[i]), data);
	free(handles.items);
}

struct device *device_of(const void *dispatchable)
{
	return object_find(KIND_DEVICE, DISPATCH_KEY(dispatchable));
}

struct commands *commands_of(VkCommandBuffer handle)
{
	return object_find(KIND_COMMANDS, (uintptr_t)handle);
}
