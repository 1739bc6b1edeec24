/* SPDX-License-Identifier: MIT */
/* The listening socket. */
#pragma once

struct core;
struct listener;

/*
 * Takes the socket that systemd passed, or else makes one at `path`, in place of any that a dead
 * daemon left. Returns 0, -EADDRINUSE if a live one has it, or another negative errno.
 */
int listener_new(struct core *core, const char *path, struct listener **ret);
/* Also ends every connection. */
void listener_free(struct listener *listener);
