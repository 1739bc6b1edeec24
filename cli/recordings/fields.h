/* SPDX-License-Identifier: MIT */
/* Turns the JSON of a line into its record. Each function that can fail returns false. */
#pragma once

#include "cli/recordings/parser.h"
#include "cli/recordings/recording.h"

/* A whole number that fits, or else 0. */
uint32_t read_whole(const struct node *object, const char *key);

/* From a header's entry, or else from the counter's first value. Later calls change nothing. */
void describe_counter(struct counter *counter, const struct node *node);

void read_reading(const struct node *node, struct reading *reading);
void read_range(const struct node *node, struct range *range);

/* Leaves the ranges to the caller, who has room for them. */
bool read_frame(const struct node *line, struct frame *frame);
bool read_sample(const struct node *line, struct sample *sample);

/* Leaves the counter and the values to the caller. */
bool read_grid(const struct node *line, struct grid *grid);
