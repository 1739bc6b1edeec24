/* SPDX-License-Identifier: MIT */
/* The socket front: one accepted connection, which turns out to be a client or a program. */
#pragma once

#include "protocol/list.h"

struct core;

/* Takes the descriptor, and adds the caller to the list for as long as it stays. */
void caller_add(struct core *core, struct list *callers, int fd);
/* Says why, and closes the descriptor. */
void caller_refuse(int fd, int error, const char *why);
void callers_free(struct list *callers);
