/* SPDX-License-Identifier: MIT */
/* What /proc says of a process. */
#pragma once

#include "protocol/records.h"

/* Returns false if it is gone. The uid is the effective one, so a setuid program is its owner's. */
bool process_describe(uint32_t pid, struct usage_process *ret);

/* In clock ticks since boot, or 0 if that is not known. */
uint64_t process_start_time(uint32_t pid);
