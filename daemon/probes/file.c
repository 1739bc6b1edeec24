/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "daemon/probes/file.h"
#include "daemon/probes/probe.h"

#define FILE_SIZE_MAX 4096 /* sysfs gives a page at most */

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
	free(file->bytes);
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
static ssize_t read_whole(struct file *file, char bytes[FILE_SIZE_MAX])
{
	struct statfs system;

	if (file->fd >= 0)
		return pread(file->fd, bytes, FILE_SIZE_MAX, 0);
	file->fd = open(file->path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0)
		return -1;
	if (file->tick == 0)
		file->is_live = fstatfs(file->fd, &system) == 0 && system.f_type == SYSFS_MAGIC;
	return read(file->fd, bytes, FILE_SIZE_MAX);
}

/* Most files hold a few bytes. A page for each would be cold at every tick. */
static void keep(struct file *file, const char *bytes, size_t size)
{
	if (size >= file->capacity) {
		file->capacity = size + 1;
		file->bytes = must(realloc(file->bytes, file->capacity));
	}
	memcpy(file->bytes, bytes, size);
	file->bytes[size] = '\0';
	file->size = size;
}

enum gpuc_status file_read(struct file *file, uint64_t tick)
{
	if (file->tick == tick)
		return file->status;

	char bytes[FILE_SIZE_MAX];
	ssize_t size = read_whole(file, bytes);

	file->tick = tick;
	file->status = size < 0 ? status_of_refusal(errno) : GPUC_STATUS_OK;
	keep(file, bytes, MAX(size, 0));
	if (size < 0 || !file->is_live)
		file_close(file);
	return file->status;
}
