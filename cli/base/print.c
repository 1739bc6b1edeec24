/* SPDX-License-Identifier: MIT */
#include <gpuc.h>
#include <stdarg.h>
#include <wchar.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "protocol/util.h"

int print_error(const char *format, ...)
{
	char raw[4096], clean[sizeof(raw)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	gpuc_clean_text(clean, sizeof(clean), raw);
	fprintf(stderr, "gpuc: %s\n", clean);
	return EXIT_FAILURE;
}

char *text_printf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);

	va_end(arguments);
	return must(length < 0 ? NULL : text);
}

char *text_cleaned(const char *text)
{
	size_t size = strlen(text) + 1;
	char *clean = must(malloc(size));

	gpuc_clean_text(clean, size, text);
	return clean;
}

int text_width(const char *text)
{
	wchar_t character;
	int width = 0, size;

	while ((size = mbtowc(&character, text, MB_CUR_MAX)) != 0) {
		width += size > 0 && wcwidth(character) >= 0 ? wcwidth(character) : 1;
		text += MAX(size, 1);
	}
	return width;
}

bool wants_color(FILE *stream)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return !(refusal && *refusal) && terminal && !streq(terminal, "dumb") &&
	       isatty(fileno(stream));
}
