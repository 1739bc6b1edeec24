/* SPDX-License-Identifier: MIT */
#include "cli/recordings/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/base/memory.h"
#include "cli/base/units.h"
#include "protocol/util.h"

#define READ_SIZE ((size_t)128 << 10)
#define BAR_WIDTH 24
#define BAR_DELAY_NS (400 * NS_PER_MS)
#define BAR_PERIOD_NS (100 * NS_PER_MS)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int lines_open(struct lines *lines, const char *path)
{
	bool standard = streq(path, "-");
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return -errno;
	*lines = (struct lines){
		.name = standard ? "standard input" : path,
		.fd = fd,
		.size = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0,
		.next_bar_ns = isatty(STDERR_FILENO) ? now_ns() + BAR_DELAY_NS : UINT64_MAX,
	};
	array_reach(lines->buffer, &lines->capacity, 2 * READ_SIZE);
	return 0;
}

void lines_hide_bar(struct lines *lines)
{
	if (lines->shows_bar)
		fprintf(stderr, "\r%*s\r", BAR_WIDTH + 16, "");
	lines->shows_bar = false;
}

void lines_close(struct lines *lines)
{
	lines_hide_bar(lines);
	close(lines->fd);
	free(lines->buffer);
}

static void show_bar(struct lines *lines)
{
	char bar[BAR_WIDTH + 1] = "";

	if (now_ns() < lines->next_bar_ns)
		return;
	if (lines->bytes_read <= lines->size) {
		double share = (double)lines->bytes_read / (double)lines->size;

		memset(bar, '=', (size_t)(share * BAR_WIDTH));
		fprintf(stderr, "\rReading [%-*s] %3.0f%%", BAR_WIDTH, bar, 100 * share);
	} else {
		fprintf(stderr, "\rReading: %-*s", BAR_WIDTH + 7,
			format_quantity((double)lines->bytes_read, GPUC_UNIT_BYTES).text);
	}
	lines->shows_bar = true;
	lines->next_bar_ns = now_ns() + BAR_PERIOD_NS;
}

static int read_more(struct lines *lines)
{
	lines->end -= lines->start;
	if (lines->end > (size_t)LINE_MAX_MIB << 20)
		return -EMSGSIZE;
	if (lines->start > 0)
		memmove(lines->buffer, lines->buffer + lines->start, lines->end);
	lines->start = 0;
	array_reach(lines->buffer, &lines->capacity, lines->end + READ_SIZE);

	ssize_t size = TEMP_FAILURE_RETRY(read(lines->fd, lines->buffer + lines->end, READ_SIZE));

	if (size < 0)
		return -errno;
	lines->exhausted = size == 0;
	lines->end += size;
	lines->bytes_read += size;
	if (size > 0)
		show_bar(lines);
	return 0;
}

/* Returns the length of the line at the buffer's start, with its newline if it has one. */
static ssize_t find_line(struct lines *lines)
{
	for (size_t searched = 0;;) {
		const char *line = lines->buffer + lines->start;
		size_t size = lines->end - lines->start;
		const char *newline = memchr(line + searched, '\n', size - searched);

		lines->unended = !newline;
		if (newline || lines->exhausted)
			return newline ? newline + 1 - line : (ssize_t)size;
		searched = size;

		int r = read_more(lines);

		if (r < 0)
			return r;
	}
}

ssize_t lines_next(struct lines *lines, const char **ret)
{
	ssize_t length;

	while (lines->number++, (length = find_line(lines)) > 0) {
		const char *line = lines->buffer + lines->start, *end = line + length;

		lines->start += length;
		if (length >= 3 && memcmp(line, BYTE_ORDER_MARK, 3) == 0)
			line += 3;
		while (line < end && isspace((unsigned char)*line))
			line++;
		while (line < end && isspace((unsigned char)end[-1]))
			end--;
		*ret = line;
		if (line < end)
			return end - line;
	}
	return length;
}
