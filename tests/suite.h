/* SPDX-License-Identifier: MIT */
/* What every Check program shares. */
#pragma once

#include <check.h>
#include <stdint.h>
#include <stdlib.h>

#include "protocol/util.h"

/* Defines main() from a list of START_TEST names. */
#define TEST_MAIN(name, ...)                                                                       \
	int main(void)                                                                             \
	{                                                                                          \
		const TTest *tests[] = { __VA_ARGS__ };                                            \
		return run_tests(name, tests, ARRAY_LENGTH(tests));                                \
	}

static inline int run_tests(const char *name, const TTest *const *tests, size_t count)
{
	Suite *suite = suite_create(name);
	TCase *all = tcase_create(name);

	tcase_set_timeout(all, 120);
	for (size_t i = 0; i < count; i++)
		tcase_add_test(all, tests[i]);
	suite_add_tcase(suite, all);

	SRunner *runner = srunner_create(suite);

	srunner_run_all(runner, CK_ENV);

	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A number below `bound`. The seed is fixed, so a failure repeats. */
static inline uint32_t random_below(uint32_t bound)
{
	static unsigned short state[3] = { 0x6770, 0x7563, 0x6421 };

	return (uint32_t)(erand48(state) * bound);
}
