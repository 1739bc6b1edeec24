/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "counters/formula.h"
#include "protocol/message.h"
#include "protocol/util.h"

#define STEPS_MAX 192
#define NESTING_MAX 32

enum operation {
	PUSH_NUMBER,
	PUSH_OPERAND,
	PUSH_SECONDS,
	ADD,
	SUBTRACT,
	MULTIPLY,
	DIVIDE,
	LARGER,
	SMALLER,
};

struct step {
	enum operation operation;
	double argument;
};

struct formula {
	uint32_t operands[FORMULA_OPERANDS_MAX];
	size_t operand_count, step_count;
	struct step steps[]; /* in postfix order */
};

struct compiler {
	const char *text;
	formula_lookup *lookup;
	void *data;
	struct formula *formula;
	unsigned nesting;
	int error; /* the first one sticks */
};

static void compile_sum(struct compiler *compiler);

static void fail(struct compiler *compiler, int error)
{
	if (!compiler->error)
		compiler->error = error;
}

static void emit(struct compiler *compiler, enum operation operation, double argument)
{
	struct formula *formula = compiler->formula;

	if (formula->step_count == STEPS_MAX)
		return fail(compiler, -E2BIG);
	formula->steps[formula->step_count++] = (struct step){ operation, argument };
}

static bool accept(struct compiler *compiler, char symbol)
{
	compiler->text += strspn(compiler->text, " ");
	if (compiler->error || *compiler->text != symbol)
		return false;
	compiler->text += symbol != '\0';
	return true;
}

static void expect(struct compiler *compiler, char symbol)
{
	if (!accept(compiler, symbol))
		fail(compiler, -EINVAL);
}

/* By hand, since strtod() follows the locale. */
static void compile_number(struct compiler *compiler)
{
	double digits = 0, scale = 1;

	while (isdigit((unsigned char)*compiler->text))
		digits = 10 * digits + (*compiler->text++ - '0');
	if (*compiler->text == '.') {
		while (isdigit((unsigned char)*++compiler->text)) {
			digits = 10 * digits + (*compiler->text - '0');
			scale *= 10;
		}
	}
	emit(compiler, PUSH_NUMBER, digits / scale);
}

static void compile_arguments(struct compiler *compiler, enum operation operation)
{
	expect(compiler, '(');
	compile_sum(compiler);
	while (accept(compiler, ',')) {
		compile_sum(compiler);
		emit(compiler, operation, 0);
	}
	expect(compiler, ')');
}

static void compile_text(struct compiler *compiler, const char *text)
{
	const char *outer = compiler->text;

	compiler->text = text;
	compile_sum(compiler);
	expect(compiler, '\0');
	compiler->text = outer;
}

static void compile_counter(struct compiler *compiler, const char *name)
{
	struct formula *formula = compiler->formula;
	const char *nested = NULL;
	int counter = compiler->lookup(compiler->data, name, &nested);
	size_t i = 0;

	if (counter < 0)
		return fail(compiler, -ENOENT);
	if (nested && *nested)
		return compile_text(compiler, nested);

	while (i < formula->operand_count && formula->operands[i] != (uint32_t)counter)
		i++;
	if (i == FORMULA_OPERANDS_MAX)
		return fail(compiler, -E2BIG);
	if (i == formula->operand_count)
		formula->operands[formula->operand_count++] = (uint32_t)counter;
	emit(compiler, PUSH_OPERAND, (double)i);
}

static void compile_name(struct compiler *compiler)
{
	size_t length = strcspn(compiler->text, " +-*/(),");
	char name[NAME_SIZE] = { 0 };

	if (length == 0 || length >= sizeof(name))
		return fail(compiler, -EINVAL);
	memcpy(name, compiler->text, length);
	compiler->text += length;

	if (streq(name, "max"))
		compile_arguments(compiler, LARGER);
	else if (streq(name, "min"))
		compile_arguments(compiler, SMALLER);
	else if (streq(name, "seconds"))
		emit(compiler, PUSH_SECONDS, 0);
	else
		compile_counter(compiler, name);
}

static void compile_factor(struct compiler *compiler)
{
	if (accept(compiler, '(')) {
		compile_sum(compiler);
		expect(compiler, ')');
	} else if (isdigit((unsigned char)*compiler->text)) {
		compile_number(compiler);
	} else {
		compile_name(compiler);
	}
}

static void compile_product(struct compiler *compiler)
{
	compile_factor(compiler);
	for (bool times; (times = accept(compiler, '*')) || accept(compiler, '/');) {
		compile_factor(compiler);
		emit(compiler, times ? MULTIPLY : DIVIDE, 0);
	}
}

static void compile_sum(struct compiler *compiler)
{
	if (compiler->error || compiler->nesting == NESTING_MAX)
		return fail(compiler, -E2BIG);

	compiler->nesting++;
	compile_product(compiler);
	for (bool plus; (plus = accept(compiler, '+')) || accept(compiler, '-');) {
		compile_product(compiler);
		emit(compiler, plus ? ADD : SUBTRACT, 0);
	}
	compiler->nesting--;
}

static size_t formula_size(size_t step_count)
{
	return sizeof(struct formula) + step_count * sizeof(struct step);
}

int formula_compile(const char *text, formula_lookup *lookup, void *data, struct formula **ret)
{
	autofree struct formula *draft = calloc(1, formula_size(STEPS_MAX));
	struct compiler compiler = { .lookup = lookup, .data = data, .formula = draft };

	if (!draft)
		return -ENOMEM;
	compile_text(&compiler, text);
	if (compiler.error)
		return compiler.error;

	struct formula *formula = malloc(formula_size(draft->step_count));

	if (!formula)
		return -ENOMEM;
	*ret = memcpy(formula, draft, formula_size(draft->step_count));
	return 0;
}

size_t formula_operands(const struct formula *formula, const uint32_t **ret)
{
	*ret = formula->operands;
	return formula->operand_count;
}

static double apply(enum operation operation, double left, double right)
{
	if (isnan(left) || isnan(right))
		return NAN;

	switch (operation) {
	case ADD:
		return left + right;
	case SUBTRACT:
		return left - right;
	case MULTIPLY:
		return left * right;
	case DIVIDE:
		return right != 0 ? left / right : NAN;
	case LARGER:
		return MAX(left, right);
	default:
		return MIN(left, right);
	}
}

double formula_evaluate(const struct formula *formula, const double *operands, double seconds)
{
	double below[STEPS_MAX], top = NAN;
	size_t depth = 0;

	for (size_t i = 0; i < formula->step_count; i++) {
		const struct step *step = &formula->steps[i];

		if (step->operation >= ADD) {
			/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): pushes come first */
			top = apply(step->operation, below[--depth], top);
			continue;
		}
		below[depth++] = top;
		if (step->operation == PUSH_OPERAND)
			top = operands[(size_t)step->argument];
		else
			top = step->operation == PUSH_SECONDS ? seconds : step->argument;
	}
	return top;
}
