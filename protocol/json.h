/* SPDX-License-Identifier: MIT */
/* Writes JSON into a fixed buffer, in any locale. Past the end it only counts, like snprintf(). */
#pragma once

#include "protocol/util.h"

struct json {
	char *buffer;
	size_t size;
	size_t length; /* of the whole text, written or not */
};

static inline void json_bytes(struct json *json, const char *bytes, size_t count)
{
	if (json->length + count < json->size)
		memcpy(json->buffer + json->length, bytes, count);
	else if (json->length < json->size)
		memcpy(json->buffer + json->length, bytes, json->size - json->length);
	json->length += count;
}

/* Punctuation and keys, as they are. */
static inline void json_raw(struct json *json, const char *text)
{
	json_bytes(json, text, strlen(text));
}

void json_put_text(struct json *json, const char *clean_text);
void json_put_integer(struct json *json, uint64_t number);
void json_put_number(struct json *json, double number);

/* Each writes `before` as it is, and then a value. */
static inline void json_text(struct json *json, const char *before, const char *clean_text)
{
	json_raw(json, before);
	json_put_text(json, clean_text);
}

static inline void json_integer(struct json *json, const char *before, uint64_t number)
{
	json_raw(json, before);
	json_put_integer(json, number);
}

/* It reads back as the same number. One that is not finite is null. */
static inline void json_number(struct json *json, const char *before, double number)
{
	json_raw(json, before);
	json_put_number(json, number);
}

/* An array of the names of the bits that are set. */
void json_flags(struct json *json, const char *before, uint32_t flags,
		const char *(*name_of)(unsigned flag));

/* Ends the text with a NUL, and returns its whole length. */
size_t json_finish(struct json *json);
