/* SPDX-License-Identifier: MIT */
/* Starts and ends one probe's process, or connects to the unit that systemd starts for it. */
#pragma once

#include <stdbool.h>
#include <uv.h>

struct child;

/*
 * Returns the connected socket, or a negative errno: -ENOENT if the probe is not installed. *ret is
 * NULL when the process is systemd's.
 */
int child_start(uv_loop_t *loop, const char *name, const char *sysroot, bool may_use_unit,
		struct child **ret);
pid_t child_pid(const struct child *child);

/*
 * Call after closing the socket, which tells the probe to put the hardware back and exit. One that
 * does not is killed. `gone`, which may be NULL, is called from the loop once the process has
 * ended.
 */
void child_stop(struct child *child, void (*gone)(void *data), void *data);
