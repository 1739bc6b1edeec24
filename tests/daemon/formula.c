/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <math.h>

#include "counters/formula.h"
#include "tests/suite.h"

static const struct {
	const char *name, *formula;
	double number;
} counters[] = {
	{ "amd.hits", "", 30 }, { "amd.misses", "", 10 },           { "zero", "", 0 },
	{ "absent", "", NAN },  { "all", "amd.hits + amd.misses" }, { "loop", "1 + loop" },
};

static int look_up(void *data, const char *name, const char **formula)
{
	for (size_t i = 0; i < ARRAY_LENGTH(counters); i++) {
		*formula = counters[i].formula;
		if (streq(name, counters[i].name))
			return (int)i;
	}
	return -1;
}

static double evaluate(const char *text)
{
	autofree struct formula *formula = NULL;
	double numbers[FORMULA_OPERANDS_MAX];
	const uint32_t *operands;

	ck_assert_int_eq(formula_compile(text, look_up, NULL, &formula), 0);
	for (size_t i = formula_operands(formula, &operands); i-- > 0;)
		numbers[i] = counters[operands[i]].number;
	return formula_evaluate(formula, numbers, 0.5);
}

START_TEST(arithmetic_is_as_written)
{
	ck_assert_double_eq(evaluate("2 + 3 * 4 - 6 / 4"), 12.5);
	ck_assert_double_eq(evaluate("10 - 3 - 2"), 5);
	ck_assert_double_eq(evaluate("0.25*(amd.hits-amd.misses)/seconds"), 10);
	ck_assert_double_eq(evaluate("max(1, amd.misses, 3) - min(amd.hits, 4)"), 6);
	ck_assert_double_eq(evaluate("100 * amd.hits / all"), 75);
}
END_TEST

START_TEST(no_number_comes_from_nothing)
{
	ck_assert_double_nan(evaluate("amd.hits / zero"));
	ck_assert_double_nan(evaluate("max(1, absent)"));
	ck_assert_double_nan(evaluate("min(100, 1 / zero)"));
}
END_TEST

START_TEST(mistakes_are_refused)
{
	static const struct {
		const char *text;
		int error;
	} cases[] = {
		{ "", -EINVAL },    { "1 +", -EINVAL },   { "(1", -EINVAL },
		{ "1 2", -EINVAL }, { "max 1", -EINVAL }, { "unknown", -ENOENT },
		{ "loop", -E2BIG },
	};
	struct formula *formula;

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
		ck_assert_int_eq(formula_compile(cases[i].text, look_up, NULL, &formula),
				 cases[i].error);
}
END_TEST

TEST_MAIN("formula", arithmetic_is_as_written, no_number_comes_from_nothing, mistakes_are_refused)
