/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "cli/base/decimal.h"

#define MILLION 1000000

static char *put_digits(char *text, uint64_t number, size_t least)
{
	size_t count = 1;

	for (uint64_t next = 10; count < least || number >= next; next *= 10)
		count++;
	for (size_t i = count; i-- > 0; number /= 10)
		text[i] = (char)('0' + number % 10);
	return text + count;
}

/* printf() would take most of an export's time. */
size_t format_decimal(char text[DECIMAL_SIZE], double number)
{
	double size = fabs(number);
	char *end = text;

	if (!(size < 1e18))
		return isfinite(number) ? snprintf(text, DECIMAL_SIZE, "%.17g", number) : 0;

	int64_t whole = (int64_t)size, millionths = lrint((size - (double)whole) * MILLION);

	if (size < 0.1 && (double)millionths / MILLION != size)
		return snprintf(text, DECIMAL_SIZE, "%.6g", number);
	if (number < 0)
		*end++ = '-';
	end = put_digits(end, whole + millionths / MILLION, 1);
	if (millionths % MILLION) {
		*end++ = '.';
		end = put_digits(end, millionths, 6);
		while (end[-1] == '0')
			end--;
	}
	*end = '\0';
	return end - text;
}
