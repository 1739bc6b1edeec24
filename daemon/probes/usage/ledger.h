/* SPDX-License-Identifier: MIT */
/* Turns successive readings of a GPU's clients into each process's use. No I/O. */
#pragma once

#include "daemon/probes/usage/clients.h"

/* Zero is empty. */
struct ledger {
	struct buffer totals, next_totals; /* what each client's engines had last time */
	struct buffer processes, values;   /* the result: usage_process and usage_value */
};

/* `clients` is in order of owner. Rates are since the last call. */
void ledger_update(struct ledger *ledger, const struct buffer *clients);

/* For clients that could not be read. The next rates start afresh. */
void ledger_skip(struct ledger *ledger, const struct buffer *clients, enum gpuc_status why);

/* The result, without its times. It lasts until the ledger next changes. */
struct usage ledger_table(const struct ledger *ledger);

void ledger_release(struct ledger *ledger);
