/* SPDX-License-Identifier: MIT */
/*
 * Derived counters. A formula has counter names, numbers, + - * /, parentheses, max(), min(), and
 * `seconds` for the length of what was measured. A name may be that of another derived counter.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FORMULA_OPERANDS_MAX 32

struct formula;

/*
 * Finds a name for the compiler. Returns its number, or -1. For a derived counter it also sets
 * *formula, which is then compiled in its place.
 */
typedef int formula_lookup(void *data, const char *name, const char **formula);

/* Returns 0, -ENOENT for an unknown name, -EINVAL for bad syntax, or -E2BIG. Free with free(). */
int formula_compile(const char *text, formula_lookup *lookup, void *data, struct formula **ret);

/* The distinct, directly read counters that it needs, by the numbers that the lookup gave. */
size_t formula_operands(const struct formula *formula, const uint32_t **ret);

/* `operands` is in that order. NaN if one of them is NaN, or it divides by zero. */
double formula_evaluate(const struct formula *formula, const double *operands, double seconds);
