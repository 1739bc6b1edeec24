/* SPDX-License-Identifier: MIT */
/* What a counter read in one frame: as its program measured it, or as a share of the device's. */
#pragma once

#include "daemon/tap.h"

/* Spreads a frame's readings over its program's counters, once for all who want them. */
void per_frame_load(struct feed *program, const struct measured_frame *frame);

/* These are of the frame that was loaded last. The binding must have a counter. */
struct value per_frame_reading(const struct counter *counter, const struct frame_record *record);
struct value per_frame_value(const struct binding *binding, const struct measured_frame *frame,
			     const struct frame_times *times, uint64_t completion_ns);

/* False while a sensor has yet to give a reading that a frame could show. */
bool per_frame_has_sensor(const struct binding *binding);
