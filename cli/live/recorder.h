/* SPDX-License-Identifier: MIT */
/* Writes a stream as JSON Lines. A zeroed recorder writes nothing. */
#pragma once

#include <gpuc.h>
#include <stdio.h>

struct recorder {
	FILE *stream;
	const char *path; /* NULL for plain --json, which has no header */
	bool created, started;
	int error; /* the errno of the first write that failed */
	char *line;
	size_t line_size;
};

/*
 * Checks that the file can be written, but leaves an earlier recording in it until
 * recorder_start(). "-" and NULL are standard output. Returns an exit status.
 */
int recorder_open(struct recorder *recorder, const char *path);

void recorder_start(struct recorder *recorder, char **command, const struct gpuc_list *devices,
		    struct gpuc_session *const *sessions, size_t session_count);
void recorder_write(struct recorder *recorder, const struct gpuc_event *event);
void recorder_flush(struct recorder *recorder);

/* Says so if anything could not be written. Returns an exit status. */
int recorder_close(struct recorder *recorder);
