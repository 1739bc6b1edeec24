/* SPDX-License-Identifier: MIT */
/* The access table, with real users. It takes root to be them. */
#include <errno.h>
#include <grp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>

#include "tests/daemon/rig.h"

#define PUBLIC_PERIOD (100 * NS_PER_MS)

static const struct counter_info device_counters[] = {
	{ "gpu.power", .combine = GPUC_COMBINE_LAST, .flags = GPUC_COUNTER_SENSOR },
	{ "gpu.waves", .flags = GPUC_COUNTER_RESTRICTED },
	{ "memory.resident", .scope = GPUC_SCOPE_PROCESS },
};
static const struct counter_info program_counters[] = { { "secret", .scope = GPUC_SCOPE_FRAME } };

#define PROBE FEED(0, device_counters)

static unsigned count_programs(struct end *client)
{
	struct message message;
	unsigned count = 0;

	say(client, (struct message){ .type = MESSAGE_LIST_PROGRAMS, .id = 5 });
	while (hear(client, &message) && message.type == MESSAGE_PROGRAM)
		count++;
	return count;
}

START_TEST(users_see_only_their_own_programs)
{
	struct request frames = { .kind = GPUC_STREAM_FRAMES };

	rig_start("", PROBE);

	struct end *alice = connect_as(ALICE, ROLE_CLIENT, 0),
		   *bob = connect_as(BOB, ROLE_CLIENT, 0);
	struct end *root = connect_client();

	open_session(alice, 1, frames);
	open_session(bob, 1, frames);
	open_session(bob, 2, (struct request){ .kind = GPUC_STREAM_FRAMES, .tag = 42 });
	open_session(root, 1, frames);
	send_frame(connect_program(ALICE, 42, FEED(0, program_counters)), 0, 0, NUMBERS(1));
	expect(alice, MESSAGE_FRAME);
	expect(root, MESSAGE_FRAME);
	expect_silence(bob);

	ck_assert_uint_eq(count_programs(alice), 1);
	ck_assert_uint_eq(count_programs(bob), 0);
	ask(bob, 3, (struct request){ .kind = GPUC_STREAM_FRAMES, .counters = "secre?" });
	ck_assert_ptr_null(strstr(expect(bob, MESSAGE_ERROR).error.text, "secret"));
	ask(bob, 3, (struct request){ .kind = GPUC_STREAM_FRAMES, .pid = (uint32_t)rig.daemon });
	expect_error(bob, EACCES, "usermod -aG gpuc");
	rig_stop();
}
END_TEST

START_TEST(a_program_cannot_speak_for_the_device)
{
	struct message message;

	rig_start("", PROBE);

	struct end *program = connect_program(ALICE, 0, FEED(0, program_counters));

	send_readings(program, (struct interval){ 1, 2 }, 0, NUMBERS(1));
	ck_assert(!hear(program, &message));

	program = connect_as(ALICE, ROLE_PROGRAM, 0);
	say(program, (struct message){ MESSAGE_DEVICE, 1, .device = { DEVICE, "Forged" } });
	say(program, (struct message){ MESSAGE_COUNTER, 1, .counter = device_counters[0] });
	ck_assert(!hear(program, &message));

	program = connect_only(ALICE);
	say(program, (struct message){ MESSAGE_HELLO, .hello = { PROTOCOL_VERSION, ROLE_PROBE } });
	ck_assert(!hear(program, &message));
	rig_stop();
}
END_TEST

static struct end *connect_in_group(uid_t uid, gid_t group)
{
	ck_assert_int_eq(setgroups(1, &group), 0);

	struct end *client = connect_as(uid, ROLE_CLIENT, 0);

	ck_assert_int_eq(setgroups(0, NULL), 0);
	return client;
}

START_TEST(hardware_counters_and_fast_sensors_take_the_group)
{
	struct request waves = { .counters = "gpu.waves", .period_ns = NS_PER_MS };
	char settings[128];
	struct plan plan;

	snprintf(settings, sizeof(settings), "[access]\ngroup = %s", getgrgid(1)->gr_name);
	rig_start(settings, PROBE);

	struct end *alice = connect_in_group(ALICE, 1), *bob = connect_in_group(BOB, 2);

	ask(bob, 1, waves);
	expect_error(bob, EACCES, "'gpu.waves' is for root");
	ask(bob, 1, (struct request){ .counters = "raw.1", .period_ns = NS_PER_S });
	expect_error(bob, EACCES, "'raw.1'");
	ask(bob, 1, (struct request){ .kind = GPUC_STREAM_PAUSE });
	expect_error(bob, EACCES, "pausing");

	ask(bob, 1, (struct request){ .counters = "gpu.*", .period_ns = NS_PER_MS });
	rig_await_probe(PROBE, &plan);
	ck_assert_uint_eq(plan.entry_count, 1);
	ck_assert_uint_eq(plan.entries[0].period_ns, PUBLIC_PERIOD);

	ask(alice, 1, waves);
	rig_await_probe(PROBE, &plan);
	ck_assert_uint_eq(plan.entries[1].period_ns, NS_PER_MS);
	rig_stop();
}
END_TEST

/* The sensor reads its own time, and is read far more often than the public may see. */
static void read_sensor_at(struct end *probe, uint64_t time)
{
	send_readings(probe, (struct interval){ time, time }, 0, NUMBERS((double)time));
}

START_TEST(staggered_sessions_and_fast_frames_get_no_faster_sensor)
{
	struct request sample = { .counters = "gpu.power", .period_ns = 3600 * NS_PER_S };
	struct plan plan;

	rig_start("", PROBE);

	struct end *bob = connect_as(BOB, ROLE_CLIENT, 0),
		   *frames = connect_as(BOB, ROLE_CLIENT, 0);

	ask(frames, 1, (struct request){ .kind = GPUC_STREAM_FRAMES, .counters = "gpu.power" });

	struct end *probe = rig_await_probe(PROBE, &plan);
	struct end *program = connect_program(BOB, 0, FEED(0, program_counters));
	uint64_t start = now_ns() / PUBLIC_PERIOD * PUBLIC_PERIOD, latest = start, previous = 0;

	read_sensor_at(probe, start);
	expect(frames, MESSAGE_GRANTED);

	for (uint32_t id = 1; id <= 100; id++) {
		sleep_until(now_ns() + 3 * NS_PER_MS);
		ask(bob, id, sample);
		do {
			if (now_ns() / PUBLIC_PERIOD > latest / PUBLIC_PERIOD)
				read_sensor_at(probe, now_ns() / PUBLIC_PERIOD * PUBLIC_PERIOD);
			read_sensor_at(probe, latest = now_ns());
		} while (poll(&(struct pollfd){ bob->fd, POLLIN }, 1, 10) == 0);
		expect(bob, MESSAGE_GRANTED);

		uint64_t seen = (uint64_t)expect(bob, MESSAGE_SAMPLE).sample.values[0].number;

		ck_assert(seen == previous || seen / PUBLIC_PERIOD > previous / PUBLIC_PERIOD);
		previous = seen;

		send_frame(program, id, 0, NULL, 0);

		struct value value = expect(frames, MESSAGE_FRAME).frame.values[0];

		ck_assert(!value_has_number(&value) || (uint64_t)value.number % PUBLIC_PERIOD == 0);
	}
	ck_assert_uint_gt(previous, start);
	rig_stop();
}
END_TEST

START_TEST(use_is_filtered_before_it_is_summed)
{
	static const struct usage_process processes[] = {
		{ 10, ALICE, "a", "/shared" },
		{ 11, BOB, "b", "/shared" },
		{ 12, ALICE, "c", "/shared" },
	};
	struct usage_value values[] = {
		{ 0, "memory.resident", value_measured(1, GPUC_UNIT_BYTES) },
		{ 1, "memory.resident", value_measured(20, GPUC_UNIT_BYTES) },
		{ 2, "memory.resident", value_measured(300, GPUC_UNIT_BYTES) },
	};
	struct usage usage = { "", NS_PER_S, 1, 1, processes, 3, values, 3 };
	struct plan plan;

	rig_start("", PROBE);

	struct end *alice = connect_as(ALICE, ROLE_CLIENT, 0),
		   *bob = connect_as(BOB, ROLE_CLIENT, 0);

	open_session(alice, 1,
		     (struct request){ .kind = GPUC_STREAM_CGROUPS, .period_ns = NS_PER_S });
	open_session(bob, 1,
		     (struct request){ .kind = GPUC_STREAM_PROCESSES, .period_ns = NS_PER_S });
	say(rig_await_probe(PROBE, &plan), (struct message){ MESSAGE_USAGE, 1, .usage = usage });

	usage = expect(alice, MESSAGE_USAGE).usage;
	ck_assert(usage.process_count == 1 && usage.processes[0].pid == 0);
	assert_value(usage.values[0].value, 301, GPUC_STATUS_OK);
	usage = expect(bob, MESSAGE_USAGE).usage;
	ck_assert(usage.process_count == 1 && usage.processes[0].pid == 11);
	rig_stop();
}
END_TEST

START_TEST(one_user_at_its_limits_costs_another_nothing)
{
	struct request frames = { .kind = GPUC_STREAM_FRAMES };

	rig_start("[limits]\nconnections = 2\nsessions = 1", NULL);

	struct end *alice = connect_as(ALICE, ROLE_CLIENT, 0), *silent = connect_only(ALICE);

	expect_error(connect_only(ALICE), EDQUOT, "connections");
	open_session(alice, 1, frames);
	ask(alice, 2, frames);
	expect_error(alice, EDQUOT, "sessions");
	open_session(connect_as(BOB, ROLE_CLIENT, 0), 1, frames);

	shutdown(silent->fd, SHUT_WR);
	ck_assert(!hear(silent, &(struct message){ 0 }));
	connect_as(ALICE, ROLE_CLIENT, 0);
	rig_stop();
}
END_TEST

int main(void)
{
	const TTest *tests[] = {
		users_see_only_their_own_programs,
		a_program_cannot_speak_for_the_device,
		hardware_counters_and_fast_sensors_take_the_group,
		staggered_sessions_and_fast_frames_get_no_faster_sensor,
		use_is_filtered_before_it_is_summed,
		one_user_at_its_limits_costs_another_nothing,
	};

	return geteuid() == 0 ? run_tests("access", tests, ARRAY_LENGTH(tests)) : 77;
}
