/* SPDX-License-Identifier: MIT */
#include <stdint.h>
#include <string.h>

#include "protocol/text.h"

static bool is_harmless(uint32_t code)
{
	bool control = code < 0xa0;
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	bool noncharacter = (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
	bool layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

	return !control && !surrogate && !noncharacter && !layout && code <= 0x10ffff;
}

/* The size of the first character, or 0 if it is unclean. mbrtowc() would follow the locale. */
static size_t clean_size(const char *text)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;

	if (bytes[0] < 0x80)
		return bytes[0] >= ' ' && bytes[0] != 0x7f;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;

	size_t size = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	uint32_t code = bytes[0] & (0x7fU >> size);

	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code >= smallest[size] && is_harmless(code) ? size : 0;
}

bool text_is_clean(const char *text)
{
	size_t size;

	while ((size = clean_size(text)))
		text += size;
	return *text == '\0';
}

void text_clean(char *destination, size_t size, const char *source)
{
	size_t used = 0;

	while (*source && used + 1 < size) {
		size_t clean = clean_size(source);

		if (clean == 0) {
			destination[used++] = strchr("\t\n\v\f\r", *source++) ? ' ' : '?';
			continue;
		}
		if (used + clean >= size)
			break;
		while (clean--)
			destination[used++] = *source++;
	}
	memset(destination + used, 0, size - used);
}
