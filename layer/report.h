/* SPDX-License-Identifier: MIT */
/* Turns finished frames into messages. Call these with the device's lock held. */
#pragma once

#include "layer/device.h"

/*
 * Call it whenever a frame may have closed or finished. It queues those that have done both, in
 * order, and moves the counters' rotation on. It makes no system call, except to wake the
 * collector for a frame whose regions are to be decoded.
 */
void report_finished_frames(struct device *device);

void report_dropped_frames(struct device *device);
