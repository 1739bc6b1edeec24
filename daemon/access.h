/* SPDX-License-Identifier: MIT */
/*
 * Who may read what. Anyone may list, read sensors slowly, and follow their own processes. The rest
 * is a side channel, and takes privilege: root, the access group, or polkit's consent.
 */
#pragma once

#include "daemon/front.h"

/* Whether this daemon talks to that user at all. */
bool access_serves(const struct core *core, uid_t uid);
bool access_is_privileged(const struct core *core, const struct peer *peer);

/* Whether a process is known to be another user's. */
bool access_is_foreign(const struct peer *peer, pid_t pid);

/* The shortest period for sensors without privilege. All slower ones are multiples of it. */
uint64_t access_public_period(const struct core *core);

/* Writes a refusal that says how to get access. `what` is its subject. Returns -EACCES. */
int access_refuse(const struct core *core, const char *what, char text[TEXT_SIZE]);
