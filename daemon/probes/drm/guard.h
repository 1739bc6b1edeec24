/* SPDX-License-Identifier: MIT */
/* A power guard that knows how each driver shows idleness. */
#pragma once

#include "daemon/probes/drm/card.h"
#include "daemon/probes/power.h"

/* The card must outlive it. */
struct card_guard {
	struct power_guard power;
	const struct card *card;
	uint64_t idle_ms, idle_read_ns;
};

void card_guard_init(struct card_guard *guard, const struct card *card);
