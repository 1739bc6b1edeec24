/* SPDX-License-Identifier: MIT */
/* Takes a request through authorisation, its choice of counters and the start of its sources. */
#pragma once

#include "daemon/front.h"

/* Whatever happens, the client gets GRANTED or ERROR. */
void session_open(struct client *client, uint32_t id, const struct request *request);
void sessions_continue_opening(struct core *core);
