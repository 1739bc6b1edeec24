/* SPDX-License-Identifier: MIT */
/* The one program that gpuc run wraps. Its parent should see what it would have seen without us. */
#pragma once

#define EXIT_WRAPPER_FAILED 125 /* as in env and timeout */

/*
 * Starts it, passes signals on to it, and calls when_ended() from a signal handler once it has
 * ended. Returns 0, or an exit status after saying why not: 127 if it was not found, and otherwise
 * 126.
 */
int child_start(char **command, void (*when_ended)(void));

/* Returns its wait status. From then on, signals have their usual effect on this process. */
int child_wait(void);

/* Returns its exit status, or dies of the signal that it died of. */
int child_end_alike(int wait_status);
