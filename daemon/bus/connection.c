/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <poll.h>

#include "daemon/bus/connection.h"
#include "protocol/util.h"

#define TURN_NS NS_PER_MS /* so that a flood of calls cannot starve the rest of the loop */
#define QUEUED_WRITES_MAX 16

struct bus_connection {
	sd_bus *sd;
	uv_poll_t poll;
	uv_timer_t timer;
	uv_prepare_t prepare;
	unsigned open_handles;
	int events; /* what the poll handle waits for */
	void (*lost)(void *data);
	void *data;
};

bool bus_connection_is_congested(sd_bus *sd)
{
	uint64_t queued;

	return sd_bus_get_n_queued_write(sd, &queued) < 0 || queued >= QUEUED_WRITES_MAX;
}

static void give_up(struct bus_connection *connection)
{
	uv_poll_stop(&connection->poll);
	uv_timer_stop(&connection->timer);
	uv_prepare_stop(&connection->prepare);
	connection->lost(connection->data);
}

static void process(struct bus_connection *connection)
{
	uint64_t end_ns = now_ns() + TURN_NS;

	do {
		int r = sd_bus_process(connection->sd, NULL);

		if (r < 0)
			give_up(connection);
		if (r <= 0 || bus_connection_is_congested(connection->sd))
			return;
	} while (now_ns() < end_ns);
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
	struct bus_connection *connection = poll->data;

	if (status < 0)
		connection->events = 0; /* libuv has stopped the handle */
	process(connection);
}

static void on_timer(uv_timer_t *timer)
{
	process(timer->data);
}

static void arm_poll(struct bus_connection *connection)
{
	int wanted = sd_bus_get_events(connection->sd);
	int events = 0;

	if (wanted > 0 && (wanted & POLLOUT))
		events |= UV_WRITABLE;
	/* Calls that we could not answer are better left with the bus. */
	if (wanted > 0 && (wanted & POLLIN) && !bus_connection_is_congested(connection->sd))
		events |= UV_READABLE;
	if (events != connection->events)
		uv_poll_start(&connection->poll, events, on_poll);
	connection->events = events;
}

static void arm_timer(struct bus_connection *connection)
{
	uint64_t due_us;

	if (sd_bus_get_timeout(connection->sd, &due_us) < 0)
		due_us = 0; /* process() will meet the error */
	if (due_us == UINT64_MAX) {
		uv_timer_stop(&connection->timer);
		return;
	}

	uint64_t left_us = due_us - MIN(due_us, now_ns() / NS_PER_US);

	uv_timer_start(&connection->timer, on_timer, (left_us + 999) / 1000, 0);
}

/* Any callback in the loop may have queued a message, so look before every sleep. */
static void on_prepare(uv_prepare_t *prepare)
{
	arm_poll(prepare->data);
	arm_timer(prepare->data);
}

int bus_connection_new(uv_loop_t *loop, sd_bus *sd, void (*lost)(void *data), void *data,
		       struct bus_connection **ret)
{
	struct bus_connection *connection = malloc(sizeof(*connection));

	if (!connection)
		return -ENOMEM;
	*connection = (struct bus_connection){ .sd = sd, .lost = lost, .data = data };

	int r = uv_poll_init(loop, &connection->poll, sd_bus_get_fd(sd));

	if (r < 0) {
		free(connection);
		return r;
	}
	uv_timer_init(loop, &connection->timer);
	uv_prepare_init(loop, &connection->prepare);
	connection->poll.data = connection->timer.data = connection->prepare.data = connection;
	connection->open_handles = 3;
	*ret = connection;
	return 0;
}

void bus_connection_start(struct bus_connection *connection)
{
	uv_prepare_start(&connection->prepare, on_prepare);
}

static void on_closed(uv_handle_t *handle)
{
	struct bus_connection *connection = handle->data;

	if (--connection->open_handles == 0)
		free(connection);
}

void bus_connection_free(struct bus_connection *connection)
{
	uv_close((uv_handle_t *)&connection->poll, on_closed);
	uv_close((uv_handle_t *)&connection->timer, on_closed);
	uv_close((uv_handle_t *)&connection->prepare, on_closed);
}
