/* SPDX-License-Identifier: MIT */
/* Who uses a GPU: shows each session the processes that it may see, or their sums by cgroup. */
#pragma once

#include "daemon/feed.h"

void usage_receive(struct feed *feed, const struct usage *usage);
