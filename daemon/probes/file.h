/* SPDX-License-Identifier: MIT */
/* A sensor's file, which is read at most once a tick however many counters come from it. */
#pragma once

#include "protocol/value.h"

struct file {
	char *path;
	int fd;
	bool is_live; /* in sysfs itself, where it is kept open */
	uint64_t tick;
	enum gpuc_status status;
	char *bytes; /* with a NUL beyond `size` */
	size_t size, capacity;
};

struct file *file_new(const char *path);
void file_free(struct file *file);

/* `tick` is any number that differs from the last tick's, and is not 0. */
enum gpuc_status file_read(struct file *file, uint64_t tick);
void file_close(struct file *file);

/* What a driver means by refusing a read with this errno. */
enum gpuc_status status_of_refusal(int error);
