/* SPDX-License-Identifier: MIT */
/* Writes JSON. Each value takes its key, which is NULL in an array. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct writer {
	struct yajl_gen_t *yajl;
	FILE *stream;
	bool in_page; /* no text may end the <script> element around it */
};

void writer_open(struct writer *writer, FILE *stream, bool in_page);
void writer_close(struct writer *writer);

void begin_object(struct writer *writer, const char *key);
void end_object(struct writer *writer);
void begin_array(struct writer *writer, const char *key);
void end_array(struct writer *writer);

/* Writes null for NULL and NaN. */
void write_text(struct writer *writer, const char *key, const char *text);
void write_number(struct writer *writer, const char *key, double number);
void write_boolean(struct writer *writer, const char *key, bool value);

/* For text that is JSON already. */
void write_verbatim(struct writer *writer, const char *key, const char *json);

/* To four digits, which is all that a plot can show. */
void write_rough(struct writer *writer, double number);
