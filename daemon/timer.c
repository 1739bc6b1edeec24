/* SPDX-License-Identifier: MIT */
#include "daemon/timer.h"
#include "daemon/period.h"

#define COMMON_TICK_NS (100 * NS_PER_MS)

struct timer {
	uv_timer_t handle;
	uint64_t deadline_ns;
	void (*expired)(void *data);
};

struct timer *timer_new(uv_loop_t *loop, void (*expired)(void *data), void *data)
{
	struct timer *timer = calloc(1, sizeof(*timer));

	if (!timer)
		return NULL;
	uv_timer_init(loop, &timer->handle);
	timer->handle.data = data;
	timer->deadline_ns = UINT64_MAX;
	timer->expired = expired;
	return timer;
}

static void on_closed(uv_handle_t *handle)
{
	free(container_of(handle, struct timer, handle));
}

void timer_free(struct timer *timer)
{
	if (timer)
		uv_close((uv_handle_t *)&timer->handle, on_closed);
}

static void on_expired(uv_timer_t *handle)
{
	struct timer *timer = container_of(handle, struct timer, handle);

	timer->deadline_ns = UINT64_MAX;
	timer->expired(handle->data);
}

void timer_set(struct timer *timer, uint64_t deadline_ns)
{
	if (deadline_ns == timer->deadline_ns)
		return;
	timer->deadline_ns = deadline_ns;
	if (deadline_ns == UINT64_MAX) {
		uv_timer_stop(&timer->handle);
		return;
	}

	/* The loop's time is CLOCK_MONOTONIC in milliseconds. */
	uint64_t due = (deadline_ns + NS_PER_MS - 1) / NS_PER_MS, now = uv_now(timer->handle.loop);

	uv_timer_start(&timer->handle, on_expired, due > now ? due - now : 0, 0);
}

void timer_hasten(struct timer *timer, uint64_t deadline_ns)
{
	if (deadline_ns < timer->deadline_ns)
		timer_set(timer, deadline_ns);
}

void timer_stop(struct timer *timer)
{
	timer_set(timer, UINT64_MAX);
}

uint64_t timer_round_up(uint64_t deadline_ns)
{
	return period_round_up(deadline_ns, COMMON_TICK_NS);
}
