/* SPDX-License-Identifier: MIT */
/* Crowds and misbehaving peers leave a healthy client's stream whole, and leave nothing behind. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "tests/daemon/rig.h"

static const struct counter_info counters[] = { { "own", .scope = GPUC_SCOPE_FRAME } };
static const struct request frames = { .kind = GPUC_STREAM_FRAMES };

static struct end *healthy, *program;
static uint64_t next_frame;

static void start(void)
{
	rig_start("", NULL);
	healthy = connect_client();
	open_session(healthy, 1, frames);
	program = connect_program(geteuid(), 0, FEED(0, counters));
}

static void pass_a_frame(void)
{
	send_frame(program, next_frame, 0, NULL, 0);
	if (expect(healthy, MESSAGE_FRAME).frame.record->index != next_frame++)
		ck_abort_msg("a frame is missing");
}

static unsigned count_descriptors(void)
{
	char path[32];
	unsigned count = 0;

	snprintf(path, sizeof(path), "/proc/%d/fd", rig.daemon);

	DIR *folder = opendir(path);

	ck_assert_ptr_nonnull(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static void await_descriptors(unsigned count)
{
	do
		pass_a_frame();
	while (count_descriptors() != count);
	pass_a_frame();
}

static long private_kib(void)
{
	char path[32], line[128];
	long size = -1;

	snprintf(path, sizeof(path), "/proc/%d/status", rig.daemon);

	FILE *status = fopen(path, "re");

	ck_assert_ptr_nonnull(status);
	while (fgets(line, sizeof(line), status))
		if (has_prefix(line, "RssAnon:"))
			size = strtol(line + strlen("RssAnon:"), NULL, 10);
	fclose(status);
	ck_assert_int_gt(size, 0);
	return size;
}

/* A sanitizer keeps what is freed, and finds leaks by itself. */
static void await_memory(long kib)
{
	while (!getenv("GPUC_SANITIZED") && private_kib() > kib + 512)
		sleep_until(now_ns() + 50 * NS_PER_MS);
}

START_TEST(a_thousand_clients_are_served_at_once)
{
	struct end *clients[1000];
	struct rlimit files;

	ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &files), 0);
	files.rlim_cur = files.rlim_max;
	ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &files), 0);
	start();

	unsigned descriptors = count_descriptors();
	long memory = private_kib();

	for (size_t i = 0; i < ARRAY_LENGTH(clients); i++) {
		clients[i] = connect_client();
		open_session(clients[i], 1, frames);
	}
	for (unsigned i = 0; i < 20; i++)
		pass_a_frame();
	for (size_t i = 0; i < ARRAY_LENGTH(clients); i++) {
		for (uint64_t index = 0; index < 20; index++)
			if (expect(clients[i], MESSAGE_FRAME).frame.record->index != index)
				ck_abort_msg("client %zu lacks a frame", i);
		hang_up(clients[i]);
	}
	await_descriptors(descriptors);
	await_memory(memory);
	rig_stop();
}
END_TEST

static void misbehave(struct end *end, unsigned how)
{
	static const uint32_t oversized[] = { 1 << 30, MESSAGE_OPEN, 1, 0 };
	static const uint32_t cut_off[] = { 4096, MESSAGE_OPEN, 1, 0, 1 };

	if (how > 0)
		say(end, (struct message){ MESSAGE_HELLO, .hello = { PROTOCOL_VERSION, how % 2 } });
	if (how == 2)
		ask(end, 1, frames);
	else if (how == 3)
		say(end, (struct message){ MESSAGE_DEVICE, 1, .device.id = "pci-half-announced" });
	else if (how == 4 || how == 5)
		send(end->fd, cut_off, sizeof(cut_off), MSG_NOSIGNAL);
	else if (how > 5)
		send(end->fd, oversized, sizeof(oversized), MSG_NOSIGNAL);
}

START_TEST(ten_thousand_callers_vanish_without_trace)
{
	start();

	unsigned descriptors = count_descriptors();
	long memory = private_kib();

	for (unsigned i = 0; i < 10000; i++) {
		struct end *end = connect_only(geteuid());

		misbehave(end, random_below(8));
		hang_up(end);
		if (i % 50 == 0)
			pass_a_frame();
	}
	await_descriptors(descriptors);
	await_memory(memory);
	rig_stop();
}
END_TEST

START_TEST(an_oversized_message_is_refused_by_its_header)
{
	struct message message;

	start();

	struct end *end = connect_only(geteuid());

	misbehave(end, 6);
	expect(end, MESSAGE_HELLO);
	ck_assert(!hear(end, &message));

	end = connect_only(geteuid());
	say(end, (struct message){ MESSAGE_HELLO, .hello = { PROTOCOL_VERSION + 1 } });
	expect_error(end, EPROTONOSUPPORT, "another release");
	pass_a_frame();
	rig_stop();
}
END_TEST

START_TEST(running_out_of_descriptors_turns_only_newcomers_away)
{
	struct end *crowd[64];

	rig.file_limit = ARRAY_LENGTH(crowd);
	start();

	unsigned descriptors = count_descriptors();

	for (size_t i = 0; i < ARRAY_LENGTH(crowd); i++)
		crowd[i] = connect_only(geteuid());
	expect_error(crowd[ARRAY_LENGTH(crowd) - 1], EMFILE, "as many connections");
	pass_a_frame();

	for (size_t i = 0; i < ARRAY_LENGTH(crowd); i++)
		hang_up(crowd[i]);
	await_descriptors(descriptors);
	open_session(connect_client(), 1, frames);
	rig_stop();
}
END_TEST

TEST_MAIN("load", a_thousand_clients_are_served_at_once, ten_thousand_callers_vanish_without_trace,
	  an_oversized_message_is_refused_by_its_header,
	  running_out_of_descriptors_turns_only_newcomers_away)
