/* SPDX-License-Identifier: MIT */
/*
 * A descriptor that the layer keeps. The program may close it, as closefrom() does, and get its
 * number for a file of its own, so it is only used while it still names the same file.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Zero is closed. */
struct descriptor {
	int fd;
	dev_t device;
	ino_t inode;
};

/* For a socket or a memory file. An eventfd has no inode of its own. */
static inline struct descriptor descriptor_keep(int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return (struct descriptor){ 0 };
	return (struct descriptor){ fd, status.st_dev, status.st_ino };
}

static inline bool descriptor_is_ours(const struct descriptor *kept)
{
	if (!kept->inode)
		return false;

	struct descriptor now = descriptor_keep(kept->fd);

	return now.device == kept->device && now.inode == kept->inode;
}

static inline void descriptor_close(struct descriptor *kept)
{
	if (descriptor_is_ours(kept))
		close(kept->fd);
	*kept = (struct descriptor){ 0 };
}
