/* SPDX-License-Identifier: MIT */
/* Preloaded: CUPTI opens its helper library with RTLD_DEEPBIND, at which the sanitizers abort. */
#include <dlfcn.h>

__attribute__((visibility("default"))) void *dlopen(const char *file, int mode)
{
	__typeof__(dlopen) *next = dlsym(RTLD_NEXT, "dlopen");

	return next(file, mode & ~RTLD_DEEPBIND);
}
