/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "daemon/probes/file.h"
#include "daemon/probes/probe.h"

struct file *file_new(const char *path)
{
	struct file *file = must(calloc(1, sizeof(*file)));

	file->path = must(strdup(path));
	file->fd = -1;
	return file;
}

void file_close(struct file *file)
{
	if (file->fd >= 0)
		close(take_fd(&file->fd));
}

void file_free(struct file *file)
{
	file_close(file);
	free(file->path);
	free(file);
}

enum gpuc_status status_of_refusal(int error)
{
	switch (error) {
	case EPERM: /* both are how amdgpu declines to resume a GPU */
	case EBUSY:
		return GPUC_STATUS_ASLEEP;
	case EINVAL:
	case ENODATA:
	case EOPNOTSUPP:
		return GPUC_STATUS_UNSUPPORTED;
	default:
		return GPUC_STATUS_FAILED;
	}
}

/* sysfs makes a file anew for each read from its start. A copy of it may have been replaced. */
static ssize_t read_whole(struct file *file)
{
	struct statfs system;

	if (file->fd >= 0)
		return pread(file->fd, file->bytes, FILE_SIZE_MAX, 0);
	file->fd = open(file->path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0)
		return -1;
	if (file->tick == 0)
		file->is_live = fstatfs(file->fd, &system) == 0 && system.f_type == SYSFS_MAGIC;
	return read(file->fd, file->bytes, FILE_SIZE_MAX);
}

enum gpuc_status file_read(struct file *file, uint64_t tick)
{
	if (file->tick == tick)
		return file->status;

	ssize_t size = read_whole(file);

	file->tick = tick;
	file->status = size < 0 ? status_of_refusal(errno) : GPUC_STATUS_OK;
	file->size = MAX(size, 0);
	file->bytes[file->size] = '\0';
	if (size < 0 || !file->is_live)
		file_close(file);
	return file->status;
}
