/* SPDX-License-Identifier: MIT */
/* What amdgpu tells through its render node: sensors, memory, and which blocks are busy. */
#pragma once

#include "daemon/probes/drm/sensors.h"

/* Adds nothing without the right to open the node, which stays closed until a counter is planned.
 */
void amd_ioctl_announce(struct feed *feed, const struct card *card, const struct sensors *sensors);
