/* SPDX-License-Identifier: MIT */
/* A request for a list, while its caller waits. */
#pragma once

#include "client/client.h"

struct call {
	uint32_t id;
	int result;
	struct gpuc_list *list;
};

void call_handle(struct gpuc_client *client, const struct message *message);
