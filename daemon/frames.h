/* SPDX-License-Identifier: MIT */
/* Takes programs' frames, completes them with each session's counters, and fans them out. */
#pragma once

#include "daemon/tap.h"

int frames_receive(struct feed *program, const struct measured_frame *measured);
void frames_receive_loss(struct feed *program, const struct lost *lost);

/* Passes on the frames that no longer need to wait. */
void frames_release_held(struct session *session);

/* What a program's counter read in the frame that is being passed on. */
struct value frames_value_of(const struct counter *counter, const struct frame_record *record);

/* False while a sensor has yet to give a reading that a frame could show. */
bool frames_have_sensor(const struct binding *binding);
