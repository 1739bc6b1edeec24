/* SPDX-License-Identifier: MIT */
#pragma once

#include "daemon/catalogue.h"

/* Writes the names that are nearest to a mistyped one, separated by commas. */
void suggest_counters(const struct catalogue *catalogue, const char *typed, char *text,
		      size_t size);
