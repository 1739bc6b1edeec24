/* SPDX-License-Identifier: MIT */
/* Where the Vulkan loader looks for the layer. */
#pragma once

/* Adds this installation to $XDG_DATA_DIRS, after what is there or the defaults. */
void manifest_make_findable(void);

#define NATIVE_BITS (8 * (int)sizeof(void *))

/* The path of the manifest that the loader would find for such programs, or NULL. Free it. */
char *manifest_find(int bits);

/* The path of the library that a manifest names, or NULL. Free it. */
char *manifest_read_library(const char *manifest);
