/* SPDX-License-Identifier: MIT */
/* A device as the daemon sees it: what it offers, and the plan that it follows. */
#pragma once

#include "layer/device.h"

void feed_start(struct device *device);

/* Sends its last frames, and takes no more plans. */
void feed_stop(struct device *device);

/* Once it has let go of the hardware, since the lease then passes on. */
void feed_end(struct device *device);
