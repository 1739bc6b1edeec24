/* SPDX-License-Identifier: MIT */
/* The quick ways of reading and writing numbers must agree with libc's. */
#include <stdio.h>

#include "cli/base/decimal.h"
#include "cli/recordings/parser.h"
#include "tests/suite.h"

#define TRIALS 20000

static double random_number(void)
{
	return (random_below(1000000000) * 1e9 + random_below(1000000000)) *
	       pow(10, (double)random_below(30) - 28) * (random_below(4) ? 1 : -1);
}

START_TEST(reading_matches_strtod)
{
	struct parser *parser = parser_new();
	char line[80];

	for (int i = 0; i < TRIALS; i++) {
		int length = snprintf(line, sizeof(line), i % 4 ? "{\"n\":%.*f}" : "{\"n\":%.*e}",
				      (int)random_below(18), random_number());

		ck_assert_double_eq(node_get_number(parser_parse(parser, line, length), "n"),
				    strtod(line + strlen("{\"n\":"), NULL));
	}
	parser_free(parser);
}
END_TEST

START_TEST(writing_keeps_six_decimals_and_six_digits)
{
	char text[DECIMAL_SIZE];

	for (int i = 0; i < TRIALS; i++) {
		double number = random_number();

		text[format_decimal(text, number)] = '\0';
		ck_assert_msg(fabs(strtod(text, NULL) - number) <= fmin(1e-6, 5e-6 * fabs(number)),
			      "%.17g became %s", number, text);
	}
	text[format_decimal(text, 9.9999999)] = '\0';
	ck_assert_str_eq(text, "10");
	ck_assert_uint_eq(format_decimal(text, NAN), 0);
}
END_TEST

TEST_MAIN("numbers", reading_matches_strtod, writing_keeps_six_decimals_and_six_digits)
