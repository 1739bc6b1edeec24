/* SPDX-License-Identifier: MIT */
/* Periodic sessions: combines probes' readings and programs' frames into one sample a period. */
#pragma once

#include "daemon/tap.h"

/* How long a probe may be late before its values say "failed". */
#define READING_PATIENCE_NS (1500 * NS_PER_MS)

void samples_prepare(struct session *session);
bool samples_can_start(const struct tap *device_tap);
void samples_start(struct session *session);
void samples_advance(struct session *session);

/* Adds the frame whose values the program's counters now hold. */
void samples_add_frame(struct tap *tap, const struct measured_frame *frame, uint64_t end_ns);
/* Moves what a program has added into the session's sample. */
void samples_collect_program(struct tap *tap);
