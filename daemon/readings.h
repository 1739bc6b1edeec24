/* SPDX-License-Identifier: MIT */
/* Takes in what feeds have read. */
#pragma once

#include "daemon/feed.h"

/*
 * Returns a copy in which every value has its counter's unit, and none that another user of the
 * bank may have spoilt has a number. It lasts until the next call. NULL if a counter does not
 * exist.
 */
const struct reading *readings_vet(struct feed *feed, const struct reading *readings,
				   uint32_t count, uint64_t slice, uint64_t begin_ns);

/* From a probe. Sessions see them at the next readings_announce(). */
int readings_receive(struct feed *feed, const struct readings *readings);
void readings_announce(struct feed *feed);
