/* SPDX-License-Identifier: MIT */
/* Small files of /sys and /proc. Paths are relative to a directory; errors are negative errnos. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

int sysfs_open_directory(int directory, const char *path);

/* Reads once, ends the text, and takes white space off its end. Returns the length. */
ssize_t sysfs_read_text(int directory, const char *path, char *text, size_t size);

/* Whether runtime power management has suspended the device. Asking does not wake it. */
bool sysfs_is_asleep(int device);
