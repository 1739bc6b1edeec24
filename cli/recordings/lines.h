/* SPDX-License-Identifier: MIT */
/* Reads a file line by line in bounded memory, with a progress bar once that takes a while. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define LINE_MAX_MIB 32

struct lines {
	const char *name;
	uint64_t number; /* of the latest line, from 1 */
	bool unended;    /* the file stopped before that line's newline */

	int fd;
	char *buffer;
	size_t start, end, capacity;
	uint64_t size, bytes_read, next_bar_ns;
	bool exhausted, shows_bar;
};

/* "-" is standard input. Returns 0 or a negative errno. */
int lines_open(struct lines *lines, const char *path);
void lines_close(struct lines *lines);

/*
 * Gives the next line that is not blank, without a byte-order mark or white space around it.
 * Returns its length, 0 at the end, or a negative errno: -EMSGSIZE past LINE_MAX_MIB.
 */
ssize_t lines_next(struct lines *lines, const char **ret);

/* Call it before printing. */
void lines_hide_bar(struct lines *lines);
