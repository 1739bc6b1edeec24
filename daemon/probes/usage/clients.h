/* SPDX-License-Identifier: MIT */
/* A GPU's DRM clients at one moment, each once, and who is charged for it. */
#pragma once

#include "daemon/probes/usage/scan.h"

#define CLIENTS_MAX 4096 /* of one GPU: so many rows fit in a message */

struct client {
	struct usage_process owner;
	bool uses_rocm; /* its owner does, and fdinfo leaves that work out */
	uint64_t read_ns;
	struct fdinfo info;
};

/* Replaces `ret` with a struct client for each, in order of owner. */
void clients_read(const struct card *card, const struct buffer *descriptors, struct buffer *ret);

/* The same without reading any fdinfo: an empty client for each process that holds a descriptor. */
void clients_list(const struct buffer *descriptors, struct buffer *ret);
