/* SPDX-License-Identifier: MIT */
/*
 * For LD_PRELOAD. Appends a byte to the file $ALLOCATIONS for each allocation that the layer's own
 * code makes. The driver's are left out, since lavapipe allocates for every command.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

#include "protocol/util.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own, which dlsym() could not find this early
 */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static void note(void *caller)
{
	struct dl_find_object object;

	if (_dl_find_object(caller, &object) < 0 ||
	    !strstr(object.dlfo_link_map->l_name, "libVkLayer_gpuc"))
		return;

	const char *path = getenv("ALLOCATIONS");
	autoclose int fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;

	if (fd < 0 || write(fd, ".", 1) != 1)
		abort();
}

#pragma GCC visibility push(default)

void *malloc(size_t size)
{
	note(__builtin_return_address(0));
	return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	note(__builtin_return_address(0));
	return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	note(__builtin_return_address(0));
	return __libc_realloc(ptr, size);
}
