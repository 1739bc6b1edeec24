/* SPDX-License-Identifier: MIT */
/* Takes programs' frames, holds them until each session can complete them, and fans them out. */
#pragma once

#include "daemon/tap.h"

int frames_receive(struct feed *program, const struct measured_frame *measured);
void frames_receive_loss(struct feed *program, const struct lost *lost);

/* Passes on the frames that no longer need to wait. */
void frames_release_held(struct session *session);
