/* SPDX-License-Identifier: MIT */
/* Small files of /sys and /proc. Paths are relative to a directory; errors are negative errnos. */
#pragma once

#include <dirent.h>
#include <glob.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define autoglob __attribute__((cleanup(globfree)))

/* A new string, which the caller frees. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* What matches `pattern`, which may hold braces, below `directory`, which is taken literally. */
glob_t sysfs_glob(const char *directory, const char *pattern);

int sysfs_open_directory(int directory, const char *path);
DIR *sysfs_open_listing(int directory, const char *path); /* or NULL */

/* Reads once, ends the text, and takes white space off its end. Returns the length. */
ssize_t sysfs_read_text(int directory, const char *path, char *text, size_t size);

/* The same, for a file below a directory that is not open. */
ssize_t sysfs_read_below(const char *directory, const char *path, char *text, size_t size);

/* A file that holds one integer, decimal or with 0x, and is not negative. */
int64_t sysfs_read_number(const char *directory, const char *path);

/* Copies the rest of the line that starts with `key`. Returns false if there is none. */
bool text_find_line(const char *text, const char *key, char *value, size_t size);

/* Whether runtime power management has suspended the device. Asking does not wake it. */
bool sysfs_is_asleep(int device);

#define RUNTIME_STATUS "power/runtime_status"
bool runtime_status_is_asleep(const char *status);
