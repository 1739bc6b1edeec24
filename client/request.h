/* SPDX-License-Identifier: MIT */
#pragma once

#include "protocol/message.h"

struct gpuc_request {
	struct request wire; /* its texts are the two below */
	char *device, *counters;
};

/* Replaces *copy with a clean copy of the text, or of "" for NULL. -EMSGSIZE if it is too long. */
int copy_argument(char **copy, const char *text, size_t size_max);

int request_clone(const struct gpuc_request *request, struct gpuc_request **ret);
