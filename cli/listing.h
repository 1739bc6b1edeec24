/* SPDX-License-Identifier: MIT */
/* JSON for lists and for the header of a recording. */
#pragma once

#include <gpuc.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

/* Writes to the stream as it goes. listing_end() adds the newline and frees it. */
yajl_gen listing_begin(FILE *stream);
void listing_end(yajl_gen json, FILE *stream);

/* A key, or an item of an array. It is cleaned. */
void listing_string(yajl_gen json, const char *text);

/* Members of an object. */
void listing_text(yajl_gen json, const char *key, const char *text);
void listing_integer(yajl_gen json, const char *key, uint64_t number);
void listing_values(yajl_gen json, const struct gpuc_values *values);
void listing_open_array(yajl_gen json, const char *key);

/* A whole object. */
void listing_device(yajl_gen json, const struct gpuc_device *device);

/* The members that say what a counter's values mean. */
void listing_counter_members(yajl_gen json, const struct gpuc_counter *counter);
