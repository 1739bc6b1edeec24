/* SPDX-License-Identifier: MIT */
#include "counters/formula.h"
#include "tests/fuzz/fuzz.h"

/* "self" is derived from the input itself, and so never ends. */
static int look_up(void *data, const char *name, const char **formula)
{
	if (streq(name, "self"))
		*formula = data;
	else if (streq(name, "ratio"))
		*formula = "a / b";
	return strlen(name) > 5 ? -1 : (uint8_t)name[0];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const double operands[FORMULA_OPERANDS_MAX] = { 1, 0, -3, 1e308 };
	autofree char *text = fuzz_text(data, size);
	autofree struct formula *formula = NULL;
	const uint32_t *numbers;

	if (formula_compile(text, look_up, text, &formula) < 0)
		return 0;
	assert(formula_operands(formula, &numbers) <= FORMULA_OPERANDS_MAX);
	formula_evaluate(formula, operands, 0.5);
	return 0;
}
