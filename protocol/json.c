/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "protocol/json.h"

#define MILLION 1000000
#define EXACT_LIMIT 0x1p53

/* Clean text has no control character, which leaves two to escape. */
void json_put_text(struct json *json, const char *clean_text)
{
	json_raw(json, "\"");
	for (const char *rest = clean_text;; rest++) {
		size_t plain = strcspn(rest, "\"\\");

		json_bytes(json, rest, plain);
		rest += plain;
		if (!*rest)
			break;
		json_raw(json, *rest == '"' ? "\\\"" : "\\\\");
	}
	json_raw(json, "\"");
}

/* Writes backwards from `end`, and returns the first digit. */
static char *write_digits(char *end, uint64_t number)
{
	do
		*--end = (char)('0' + number % 10);
	while (number /= 10);
	return end;
}

void json_put_integer(struct json *json, uint64_t number)
{
	char text[20], *end = text + sizeof(text);
	const char *start = write_digits(end, number);

	json_bytes(json, start, (size_t)(end - start));
}

static void put_millionths(struct json *json, uint64_t millionths)
{
	char text[32], *end = text + sizeof(text);
	char *point = write_digits(end, MILLION + millionths % MILLION);
	const char *start = write_digits(point, millionths / MILLION);

	*point = '.';
	while (end[-1] == '0')
		end--;
	json_bytes(json, start, (size_t)(end - start) - (end[-1] == '.'));
}

/* printf() writes the locale's decimal point, which may take several bytes. */
static void put_any_number(struct json *json, double number)
{
	static const char portable[] = "0123456789e+-";
	char text[64];

	snprintf(text, sizeof(text), "%.15g", number);
	if (strtod(text, NULL) != number)
		snprintf(text, sizeof(text), "%.17g", number);

	size_t whole = strspn(text, portable);

	json_bytes(json, text, whole);
	if (text[whole]) {
		json_raw(json, ".");
		json_raw(json, text + whole + strcspn(text + whole, portable));
	}
}

/* Nearly every number is a count, or whole nanoseconds given in milliseconds. */
void json_put_number(struct json *json, double number)
{
	if (!isfinite(number))
		return json_raw(json, "null");
	if (number >= 0 && number < EXACT_LIMIT && number == (double)(int64_t)number)
		return json_put_integer(json, (uint64_t)number);

	bool small = number > 0 && number < EXACT_LIMIT / MILLION;
	int64_t millionths = small ? (int64_t)(number * MILLION + 0x1p-1) : 0;

	if ((double)millionths / MILLION == number)
		put_millionths(json, (uint64_t)millionths);
	else
		put_any_number(json, number);
}

void json_flags(struct json *json, const char *before, uint32_t flags,
		const char *(*name_of)(unsigned flag))
{
	const char *separator = "";

	json_raw(json, before);
	json_raw(json, "[");
	for (; flags; flags &= flags - 1) {
		const char *name = name_of(flags & -flags);

		if (name) {
			json_text(json, separator, name);
			separator = ",";
		}
	}
	json_raw(json, "]");
}

size_t json_finish(struct json *json)
{
	if (json->size > 0)
		json->buffer[MIN(json->length, json->size - 1)] = '\0';
	return json->length;
}
