/* SPDX-License-Identifier: MIT */
#include "cli/base/writer.h"

#include <math.h>
#include <yajl/yajl_gen.h>

#include "cli/base/decimal.h"
#include "cli/base/memory.h"
#include "protocol/util.h"

#define FLUSH_SIZE ((size_t)64 << 10)

void writer_open(struct writer *writer, FILE *stream, bool in_page)
{
	*writer = (struct writer){ must(yajl_gen_alloc(NULL)), stream, in_page };
}

static void flush(struct writer *writer, size_t least)
{
	const unsigned char *text;
	size_t length;

	yajl_gen_get_buf(writer->yajl, &text, &length);
	if (length < least)
		return;
	if (writer->in_page)
		for (size_t i = 0; i < length; i++)
			text[i] == '<' ? fputs("\\u003c", writer->stream)
				       : putc(text[i], writer->stream);
	else
		fwrite(text, 1, length, writer->stream);
	yajl_gen_clear(writer->yajl);
}

void writer_close(struct writer *writer)
{
	flush(writer, 1);
	putc('\n', writer->stream);
	yajl_gen_free(writer->yajl);
}

static void write_key(struct writer *writer, const char *key)
{
	if (key)
		yajl_gen_string(writer->yajl, (const unsigned char *)key, strlen(key));
}

void begin_object(struct writer *writer, const char *key)
{
	write_key(writer, key);
	yajl_gen_map_open(writer->yajl);
}

void end_object(struct writer *writer)
{
	yajl_gen_map_close(writer->yajl);
	flush(writer, FLUSH_SIZE);
}

void begin_array(struct writer *writer, const char *key)
{
	write_key(writer, key);
	yajl_gen_array_open(writer->yajl);
}

void end_array(struct writer *writer)
{
	yajl_gen_array_close(writer->yajl);
}

void write_text(struct writer *writer, const char *key, const char *text)
{
	write_key(writer, key);
	if (text)
		write_key(writer, text);
	else
		yajl_gen_null(writer->yajl);
}

static void write_digits(struct writer *writer, const char *digits, size_t length)
{
	if (length)
		yajl_gen_number(writer->yajl, digits, length);
	else
		yajl_gen_null(writer->yajl);
}

void write_number(struct writer *writer, const char *key, double number)
{
	char digits[DECIMAL_SIZE];

	write_key(writer, key);
	write_digits(writer, digits, format_decimal(digits, number));
}

void write_boolean(struct writer *writer, const char *key, bool value)
{
	write_key(writer, key);
	yajl_gen_bool(writer->yajl, value);
}

void write_verbatim(struct writer *writer, const char *key, const char *json)
{
	write_key(writer, key);
	write_digits(writer, json, strlen(json));
}

void write_rough(struct writer *writer, double number)
{
	char digits[DECIMAL_SIZE];

	write_digits(writer, digits,
		     isfinite(number) ? snprintf(digits, sizeof(digits), "%.4g", number) : 0);
}
