/* SPDX-License-Identifier: MIT */
/* Mali's drivers count engine time only while a switch is on, which costs power. */
#pragma once

#include "daemon/probes/drm/card.h"

/* These do nothing for other GPUs, or without the right to write the switch. */
void profiling_start(const struct card *card);
void profiling_stop(const struct card *card);

/* Puts every switch back as it was found, for good. */
void profiling_restore_all(void);
