/* SPDX-License-Identifier: MIT */
/* Finds the descriptors that processes hold on GPUs. One scan serves every GPU's lane. */
#pragma once

#include "daemon/probes/drm/card.h"
#include "daemon/probes/usage/fdinfo.h"

struct descriptor {
	uint32_t pid, fd;
};

/* From now on, an fdinfo that is known to be this card's is left for its own lane to read. */
void scan_spare(const struct card *card);

/*
 * Replaces `ret` with the card's descriptors, in order of pid, as they were at `since_ns` or later.
 * With `links_only`, no fdinfo is read before its link in /proc/PID/fd has said what it is.
 */
void scan_find(const struct card *card, uint64_t since_ns, bool links_only, struct buffer *ret);

/* Returns false, and has the process scanned again, if the descriptor is no longer the card's. */
bool scan_read(const struct card *card, struct descriptor descriptor, struct fdinfo *ret);
