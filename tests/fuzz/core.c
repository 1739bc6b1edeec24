/* SPDX-License-Identifier: MIT */
/* Lets the input play clients, programs and probes against the real core, over real sockets. */
#include <errno.h>
#include <sys/socket.h>

#include "daemon/caller.h"
#include "daemon/child.h"
#include "daemon/core.h"
#include "tests/fuzz/fuzz.h"

enum {
	CLIENTS = 2,
	PROGRAMS = 2,
	PROBES = 2,
	PEERS = CLIENTS + PROGRAMS + PROBES
};

static struct {
	const uint8_t *data, *end;
	uv_loop_t loop;
	struct core *core;
	struct list callers;
	int fds[PEERS];
	struct buffer inputs[PEERS];
} stage;

static unsigned pick(unsigned bound)
{
	return stage.data < stage.end ? *stage.data++ % bound : 0;
}

#define PICK(array) (array)[pick(ARRAY_LENGTH(array))]

static const char *const names[] = { "a", "b", "c", "d", "x.1", "x.2", "frame.count" };
static const char *const devices[] = { "pci-1", "pci-2", "", "0" };

static void hang_up(unsigned peer)
{
	close_indirect(&stage.fds[peer]);
	stage.fds[peer] = -1;
	buffer_release(&stage.inputs[peer]);
}

static int open_pair(unsigned peer)
{
	int ends[2];

	hang_up(peer);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) < 0)
		abort();
	stage.fds[peer] = ends[0];
	return ends[1];
}

/* These stand in for daemon/child.c, so that probes are played from here too. */
int child_start(uv_loop_t *loop, const char *name, const char *sysroot, bool may_use_unit,
		struct child **ret)
{
	*ret = NULL;
	if (streq(name, "drm") || streq(name, "gpa"))
		return open_pair(CLIENTS + PROGRAMS + streq(name, "gpa"));
	return -ENOENT;
}

pid_t child_pid(const struct child *child)
{
	return 0;
}

void child_stop(struct child *child, void (*gone)(void *data), void *data)
{
	abort();
}

static void say(unsigned peer, struct message message)
{
	struct buffer output = { 0 };

	if (stage.fds[peer] >= 0 && message_write(&output, &message) == 0)
		buffer_send(&output, stage.fds[peer]);
	buffer_release(&output);
}

/* Whatever it was told, the daemon says nothing that its readers would refuse. */
static void run_loop(void)
{
	struct message message;
	int r;

	uv_run(&stage.loop, UV_RUN_NOWAIT);
	for (unsigned peer = 0; peer < PEERS; peer++) {
		while (stage.fds[peer] >= 0 &&
		       buffer_receive(&stage.inputs[peer], stage.fds[peer]) > 0)
			;
		while ((r = message_read(&stage.inputs[peer], MESSAGE_SIZE_MAX, &message)) > 0)
			;
		assert(r == 0);
	}
}

static uint64_t pick_time(void)
{
	uint64_t now = now_ns();
	const uint64_t times[] = { now, now - 1000, now - 3 * NS_PER_MS, now + NS_PER_S,
				   0,   UINT64_MAX };

	return PICK(times);
}

static struct interval pick_interval(void)
{
	uint64_t a = pick_time(), b = pick_time();

	return (struct interval){ MIN(a, b), MAX(a, b) };
}

static struct value pick_value(enum gpuc_unit unit)
{
	static const double numbers[] = { 1, 0, 1e308, 0.5 };
	enum gpuc_status status = pick(GPUC_STATUS_FAILED + 1);

	return status > GPUC_STATUS_ESTIMATED ? value_missing(status, unit)
					      : value_measured(PICK(numbers), unit);
}

static struct counter_info pick_counter(bool of_program, unsigned blocks)
{
	static const char *const formulas[] = { "", "", "", "a / b", "a * b * c / seconds", "7" };
	static const uint64_t periods[] = { 0, NS_PER_MS, NS_PER_S, UINT64_MAX };
	struct counter_info counter = { .name = PICK(names), .formula = PICK(formulas) };

	counter.shortest_period_ns = PICK(periods);
	counter.unit = pick(2);
	counter.scope = of_program ? GPUC_SCOPE_FRAME : pick(GPUC_SCOPE_REGION);
	counter.combine = pick(GPUC_COMBINE_LAST + 1);
	counter.flags = pick(32);
	counter.block = pick(blocks + 1);
	counter.event = pick(4);
	return counter;
}

static void announce(unsigned peer, uint32_t id)
{
	unsigned blocks = pick(3);

	say(peer,
	    (struct message){ MESSAGE_DEVICE, id, .device = { PICK(devices), .resolves = "x." } });
	for (unsigned i = 0; i < blocks; i++)
		say(peer, (struct message){ MESSAGE_BLOCK, id, .block.slots = 1 + pick(2) });
	for (unsigned count = pick(6); count > 0; count--)
		say(peer,
		    (struct message){ MESSAGE_COUNTER, id,
				      .counter = pick_counter(peer < CLIENTS + PROGRAMS, blocks) });
	say(peer, (struct message){ .type = MESSAGE_DONE, .id = id });
}

static void send_results(unsigned peer, uint32_t id)
{
	struct interval time = pick_interval();
	struct frame_record record = { .begin_ns = pick_time(), .gpu = time };
	struct reading readings[4] = { 0 };
	uint32_t count = pick(ARRAY_LENGTH(readings) + 1), slice = pick(3);

	record.index = pick(4) - UINT64_C(1);
	record.cpu_interval_ns = pick_time();
	record.time = pick_value(GPUC_UNIT_NANOSECONDS);
	for (uint32_t i = 0; i < count; i++)
		readings[i] = (struct reading){ .counter = i, .value = pick_value(0) };

	if (peer >= CLIENTS + PROGRAMS)
		say(peer, (struct message){ MESSAGE_READINGS, id,
					    .readings = { time, slice, readings, count } });
	else
		say(peer, (struct message){ MESSAGE_MEASURED_FRAME, id,
					    .measured = { &record, slice, readings, count, &time,
							  pick(2) } });
}

static void send_usage(unsigned peer, uint32_t id)
{
	static const struct usage_process processes[] = { { 7, 0, "p", "/a" },
							  { 8, 1, "q", "/a" } };
	struct usage_value values[] = { { 0, "v", pick_value(0) }, { 1, "v", pick_value(0) } };

	say(peer,
	    (struct message){ MESSAGE_USAGE, id,
			      .usage = { "", 100 * NS_PER_MS, 1, 1, processes, 2, values, 2 } });
}

static void play_sender(unsigned peer, uint32_t id)
{
	switch (pick(12)) {
	case 0:
	case 1:
		return announce(peer, id);
	case 2:
		return say(peer, (struct message){ .type = MESSAGE_DEVICE_GONE, .id = id });
	case 3:
		return say(peer, (struct message){ MESSAGE_RELEASE, id, .slice = pick(3) });
	case 4:
		return say(peer, (struct message){ MESSAGE_ERROR, id, .error = { EINVAL, "no" } });
	case 5:
		return say(peer, (struct message){
					 MESSAGE_COUNTER, id,
					 .counter = pick_counter(peer < CLIENTS + PROGRAMS, 1) });
	case 6:
		return say(peer,
			   (struct message){ MESSAGE_LOST, id, .lost = { pick_time(), pick(2) } });
	case 7:
		return send_usage(peer, id);
	case 8:
		return say(peer, (struct message){ .type = MESSAGE_DONE });
	default:
		return send_results(peer, id);
	}
}

static void open_session(unsigned peer, uint32_t id)
{
	static const char *const lists[] = { "", "*", "a", "a,b", "x.1,d", "frame.*" };
	static const uint64_t periods[] = { 1, 100 * NS_PER_MS, 61 * NS_PER_S, 0, UINT64_MAX };
	struct request request = { .device = PICK(devices), .counters = PICK(lists) };
	char typed[2 * NAME_SIZE] = "";

	for (unsigned i = 0, length = pick(4) == 3 ? pick(sizeof(typed)) : 0; i < length; i++) {
		typed[i] = (char)(' ' + pick(95));
		request.counters = typed;
	}
	request.period_ns = PICK(periods);
	request.latency_ns = PICK(periods);
	request.kind = pick(GPUC_STREAM_PAUSE + 1);
	request.flags = pick(256);
	say(peer, (struct message){ MESSAGE_OPEN, id, .request = request });
}

static void play_client(unsigned peer, uint32_t id)
{
	if (pick(3) < 2)
		open_session(peer, id);
	else
		say(peer,
		    (struct message){ MESSAGE_LIST_DEVICES + pick(6), id, .name = PICK(devices) });
}

static void connect_caller(unsigned peer)
{
	enum role role = peer < CLIENTS ? ROLE_CLIENT : ROLE_PROGRAM;

	caller_add(stage.core, &stage.callers, open_pair(peer));
	say(peer, (struct message){ MESSAGE_HELLO, .hello = { PROTOCOL_VERSION, role } });
}

static void play(void)
{
	unsigned peer = pick(PEERS), action = pick(16), id = 1 + pick(2);

	if (action == 15 && peer < CLIENTS + PROGRAMS)
		connect_caller(peer);
	else if (action == 15)
		hang_up(peer);
	else if (action == 14)
		usleep(1100); /* lets the shortest periods and timers come round */
	else if (peer < CLIENTS)
		play_client(peer, id);
	else
		play_sender(peer, id);
	if (action % 2 == 0) {
		run_loop();
		run_loop();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	stage.data = data;
	stage.end = data + MIN(size, 1024);
	memset(stage.fds, -1, sizeof(stage.fds));
	list_init(&stage.callers);
	if (uv_loop_init(&stage.loop) < 0 ||
	    core_new(&stage.loop, &default_settings, NULL, false, &stage.core) < 0)
		abort();

	run_loop();
	for (unsigned peer = 0; peer < CLIENTS + PROGRAMS; peer++)
		connect_caller(peer);
	for (unsigned peer = CLIENTS + PROGRAMS; peer < PEERS; peer++) {
		announce(peer, 1);
		say(peer, (struct message){ .type = MESSAGE_DONE });
	}
	while (stage.data < stage.end)
		play();
	run_loop();

	callers_free(&stage.callers);
	assert(list_is_empty(&stage.core->users));
	core_free(stage.core);
	uv_run(&stage.loop, UV_RUN_DEFAULT);
	if (uv_loop_close(&stage.loop) < 0)
		abort();
	for (unsigned peer = 0; peer < PEERS; peer++)
		hang_up(peer);
	return 0;
}
