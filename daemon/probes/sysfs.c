/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "daemon/probes/probe.h"
#include "daemon/probes/sysfs.h"

char *format_text(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return must(text);
}

static int compare_paths(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

glob_t sysfs_glob(const char *directory, const char *pattern)
{
	autofree char *whole = must(malloc(2 * strlen(directory) + strlen(pattern) + 2));
	char *end = whole;
	glob_t found = { 0 };

	for (; *directory; directory++) {
		if (strchr("\\*?[]{},", *directory))
			*end++ = '\\';
		*end++ = *directory;
	}
	sprintf(end, "/%s", pattern);
	if (glob(whole, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0)
		qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), compare_paths);
	return found;
}

int sysfs_open_directory(int directory, const char *path)
{
	int fd = openat(directory, path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

DIR *sysfs_open_listing(int directory, const char *path)
{
	int fd = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? NULL : must(fdopendir(fd));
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

ssize_t sysfs_read_below(const char *directory, const char *path, char *text, size_t size)
{
	char whole[PATH_MAX];

	if ((size_t)snprintf(whole, sizeof(whole), "%s/%s", directory, path) >= sizeof(whole))
		return -ENAMETOOLONG;
	return sysfs_read_text(AT_FDCWD, whole, text, size);
}

int64_t sysfs_read_number(const char *directory, const char *path)
{
	char text[32], *end;
	ssize_t length = sysfs_read_below(directory, path, text, sizeof(text));

	if (length < 0)
		return length;

	long long number = strtoll(text, &end, has_prefix(text, "0x") ? 16 : 10);

	return end == text || *end || number < 0 ? -EINVAL : number;
}

bool text_find_line(const char *text, const char *key, char *value, size_t size)
{
	while (!has_prefix(text, key)) {
		text = strchr(text, '\n');
		if (!text)
			return false;
		text++;
	}
	text += strlen(key);
	snprintf(value, size, "%.*s", (int)strcspn(text, "\r\n"), text);
	return true;
}

bool runtime_status_is_asleep(const char *status)
{
	return has_prefix(status, "suspend"); /* "suspended" or "suspending" */
}

bool sysfs_is_asleep(int device)
{
	char status[16];

	return sysfs_read_text(device, RUNTIME_STATUS, status, sizeof(status)) > 0 &&
	       runtime_status_is_asleep(status);
}
