/* SPDX-License-Identifier: MIT */
/* The input is successive fdinfo texts, each ended by a form feed. */
#include "daemon/probes/usage/ledger.h"
#include "protocol/text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *texts = fuzz_text(data, size);
	struct client client = { .owner.pid = 1 };
	struct buffer clients = { 0 };
	struct ledger ledger = { 0 };

	for (char *rest = texts, *text; (text = strsep(&rest, "\f"));) {
		client.read_ns += NS_PER_S;
		if (!fdinfo_parse(text, &client.info))
			continue;
		*array_add(struct client, &clients) = client;
		ledger_update(&ledger, &clients);
		array_clear(&clients);
		array_for_each(struct usage_value, value, &ledger.values)
			assert(value_is_valid(&value->value) && text_is_clean(value->name));
	}
	buffer_release(&clients);
	ledger_release(&ledger);
	return 0;
}
