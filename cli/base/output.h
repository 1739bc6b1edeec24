/* SPDX-License-Identifier: MIT */
/* An output file that takes its place only once it is whole. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct output {
	FILE *stream;
	const char *path;
	char *target, *temporary; /* NULL when it is no regular file */
};

/*
 * NULL and "-" are standard output. Refuses the input itself, and any other recording.
 * Both functions return 0, or -1 once they have told the user why not.
 */
int output_open(struct output *output, const char *path, const char *input);

/* Puts the file in place if `result` is 0, and otherwise discards it and passes the result on. */
int output_close(struct output *output, int result);
