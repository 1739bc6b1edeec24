/* SPDX-License-Identifier: MIT */
/* A program's grids of per-region counters, on their way to the sessions that follow it. */
#pragma once

#include "daemon/feed.h"

/* Returns 0, or -EPROTO for a grid that no layer would send. */
int regions_receive(struct feed *program, const struct regions *regions);
