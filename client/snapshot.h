/* SPDX-License-Identifier: MIT */
/* A list keeps the messages of one type that answered a request. */
#pragma once

#include "protocol/message.h"

struct gpuc_list {
	enum message_type type;
	struct buffer bytes;
	struct message *items; /* once finished; they point into the bytes */
	size_t count;
};

struct gpuc_list *snapshot_new(enum message_type type);

/* Ignores a message of another type. These two return 0 or a negative errno. */
int snapshot_add(struct gpuc_list *list, const struct message *message);
int snapshot_finish(struct gpuc_list *list);
