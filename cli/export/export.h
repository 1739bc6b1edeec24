/* SPDX-License-Identifier: MIT */
/* Each format reads a recording and writes it out. It returns 0, or -1 once it has said why not. */
#pragma once

#include <stdio.h>

#include "cli/recordings/recording.h"

struct export
{
	const char *path;
	struct filter filter;
	FILE *stream;
};

int export_csv(const struct export *export);
int export_presentmon(const struct export *export);
int export_presentmon_v2(const struct export *export);
int export_trace(const struct export *export);

/* A CSV cell, then `end` unless that is 0. Text need not be clean. NaN is an empty cell. */
void put_text_cell(FILE *stream, const char *text, char end);
void put_number_cell(FILE *stream, double number, char end);
