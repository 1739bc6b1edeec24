/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "daemon/probes/sysfs.h"
#include "protocol/util.h"

int sysfs_open_directory(int directory, const char *path)
{
	int fd = openat(directory, path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

ssize_t sysfs_read_text(int directory, const char *path, char *text, size_t size)
{
	autoclose int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

	if (length < 0)
		return -errno;
	while (length > 0 && (isspace((unsigned char)text[length - 1]) || !text[length - 1]))
		length--;
	text[length] = '\0';
	return length;
}

bool sysfs_is_asleep(int device)
{
	char status[16];

	/* "suspended" or "suspending" */
	return sysfs_read_text(device, "power/runtime_status", status, sizeof(status)) > 0 &&
	       has_prefix(status, "suspend");
}
