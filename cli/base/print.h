/* SPDX-License-Identifier: MIT */
/* Messages, and text for a terminal. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

/* Prints "gpuc: " and one clean line on stderr, whatever the arguments hold. Returns 1. */
PRINTF_LIKE(1) int print_error(const char *format, ...);

/* The caller frees the result. */
PRINTF_LIKE(1) char *text_printf(const char *format, ...);

/* A copy that is safe to show, for the caller to free. */
char *text_cleaned(const char *text);

/* How many columns clean text takes. */
int text_width(const char *text);

/* Whether the stream is a terminal whose user has not set NO_COLOR. */
bool wants_color(FILE *stream);
