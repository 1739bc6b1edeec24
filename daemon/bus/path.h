/* SPDX-License-Identifier: MIT */
/* Object paths. */
#pragma once

#include <stddef.h>

/* Writes PARENT/NAME, with '_' for each character of the name that a path cannot hold. */
void path_join(char *path, size_t size, const char *parent, const char *name);
