/* SPDX-License-Identifier: MIT */
/* A one-shot libuv timer with an absolute deadline, which its owner can free at any moment. */
#pragma once

#include <uv.h>

#define TIMER_NOW 0 /* before the loop next sleeps */

struct timer;

struct timer *timer_new(uv_loop_t *loop, void (*expired)(void *data), void *data);
void timer_free(struct timer *timer);

/* It never fires early, and up to a millisecond late. UINT64_MAX stops it. */
void timer_set(struct timer *timer, uint64_t deadline_ns);
/* The same, unless it is already due sooner. */
void timer_hasten(struct timer *timer, uint64_t deadline_ns);
void timer_stop(struct timer *timer);

/* For a watchdog: the next time at which most probes' readings wake the loop anyway. */
uint64_t timer_round_up(uint64_t deadline_ns);
