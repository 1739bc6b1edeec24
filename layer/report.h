/* SPDX-License-Identifier: MIT */
/* Turns finished frames into messages. Call these with the device's lock held. */
#pragma once

#include "layer/device.h"

/* Queues those that are closed and have nothing running, in order. It makes no system call. */
void report_finished_frames(struct device *device);

void report_dropped_frames(struct device *device);
