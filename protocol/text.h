/* SPDX-License-Identifier: MIT */
/*
 * Process names and labels are chosen by strangers. Clean text is UTF-8 with no control character,
 * no noncharacter and no change of writing direction, so terminals and D-Bus take it as it is.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool text_is_clean(const char *text);

/*
 * Copies as many whole characters as fit, with white space as ' ' and anything else unclean as '?'.
 * The rest of the destination is zeroed, so that no stale byte is sent along with it.
 */
void text_clean(char *destination, size_t size, const char *source);
