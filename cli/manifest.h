/* SPDX-License-Identifier: MIT */
/* Where the Vulkan loader looks for the layer. */
#pragma once

/* Adds this installation to $XDG_DATA_DIRS, after what is there or the defaults. */
void manifest_make_findable(void);

/* The path of the manifest that the loader would find, for the caller to free, or NULL. */
char *manifest_find(void);
