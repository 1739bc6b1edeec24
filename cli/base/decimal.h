/* SPDX-License-Identifier: MIT */
#pragma once

#include <stddef.h>

#define DECIMAL_SIZE 48

/* To six decimals, or six digits below 1, with no trailing zeros. Returns the length: 0 for NaN. */
size_t format_decimal(char text[DECIMAL_SIZE], double number);
