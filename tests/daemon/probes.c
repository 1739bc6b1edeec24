/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "tests/daemon/rig.h"

#define TICK (100 * NS_PER_MS)

static const struct counter_info counters[] = {
	{ "gpu.clock", .combine = GPUC_COMBINE_LAST, .flags = GPUC_COUNTER_SENSOR },
	{ "gpu.energy", .unit = GPUC_UNIT_JOULES },
	{ "memory.read_bytes", .unit = GPUC_UNIT_BYTES, .flags = GPUC_COUNTER_RESTRICTED },
};

#define PROBE FEED(0, counters)

static struct end *start_sampling(struct end *client, const char *names, uint64_t period)
{
	struct plan plan;

	ask(client, 1, (struct request){ .counters = names, .period_ns = period });

	struct end *probe = rig_await_probe(PROBE, &plan);
	uint64_t now = now_ns();

	send_readings(probe, (struct interval){ now, now }, 0, NUMBERS(1, 0, 0));
	expect(client, MESSAGE_GRANTED);
	return probe;
}

/* The clock reads the tick's number, and energy one joule a tick. The daemon awaits their times. */
static void send_ticks(struct end *probe, unsigned count)
{
	for (uint64_t tick = now_ns() / TICK - 10, last = tick + 10 + count; tick <= last; tick++)
		send_readings(probe, (struct interval){ (tick - 1) * TICK, tick * TICK }, 0,
			      NUMBERS((double)tick, 1));
}

START_TEST(clients_share_readings_and_keep_their_own_periods)
{
	rig_start("", PROBE);

	struct end *fast = connect_client(), *slow = connect_client();
	struct end *probe = start_sampling(fast, "gpu.*", TICK);

	open_session(slow, 1, (struct request){ .counters = "gpu.energy", .period_ns = 3 * TICK });
	ck_assert_uint_eq(expect(probe, MESSAGE_PLAN).plan.entry_count, 3);
	send_ticks(probe, 12);

	struct sample sample = expect(fast, MESSAGE_SAMPLE).sample;

	for (uint64_t tick = sample.time_ns / TICK, last = tick + 5; tick < last; tick++) {
		ck_assert_uint_eq(sample.time_ns, tick * TICK);
		assert_value(sample.values[0], (double)tick, GPUC_STATUS_OK);
		ck_assert(sample.values[0].flags & GPUC_VALUE_POINT);
		assert_value(sample.values[1], 1, GPUC_STATUS_OK);
		sample = expect(fast, MESSAGE_SAMPLE).sample;
	}
	sample = expect(slow, MESSAGE_SAMPLE).sample;
	ck_assert_uint_eq(sample.duration_ns, 3 * TICK);
	ck_assert_int_eq(sample.values[0].unit, GPUC_UNIT_JOULES);
	assert_value(sample.values[0], 3, GPUC_STATUS_OK);

	/* Nobody needs the probe now, so it is ended. */
	hang_up(fast);
	hang_up(slow);
	for (struct message message; hear(probe, &message);)
		ck_assert_int_eq(message.type, MESSAGE_PLAN);
	rig_stop();
}
END_TEST

START_TEST(point_readings_need_not_wait_for_a_period)
{
	rig_start("", PROBE);

	struct end *client = connect_client();

	start_sampling(client, "", 3600 * NS_PER_S);

	struct sample sample = expect(client, MESSAGE_SAMPLE).sample;

	ck_assert_uint_eq(sample.value_count, 1);
	assert_value(sample.values[0], 1, GPUC_STATUS_OK);
	rig_stop();
}
END_TEST

static void expect_gap(struct end *client)
{
	struct message message;

	while (hear(client, &message) && message.type == MESSAGE_SAMPLE)
		;
	ck_assert(message.type == MESSAGE_LOST && message.lost.reason == LOST_GAP);
}

/* No second gap comes first. */
static void expect_recovery(struct end *client)
{
	struct plan plan;
	struct value value;

	send_ticks(rig_await_probe(PROBE, &plan), 30);
	while ((value = expect(client, MESSAGE_SAMPLE).sample.values[0]).status != GPUC_STATUS_OK)
		ck_assert(!value_has_number(&value) || value.status == GPUC_STATUS_ESTIMATED);
	assert_value(value, 1, GPUC_STATUS_OK);
}

START_TEST(a_crashed_probe_gives_one_gap_and_is_restarted)
{
	rig_start("", PROBE);

	struct end *client = connect_client();

	hang_up(start_sampling(client, "gpu.energy", TICK));
	expect_gap(client);
	assert_value(expect(client, MESSAGE_SAMPLE).sample.values[0], NAN, GPUC_STATUS_FAILED);
	expect_recovery(client);
	rig_stop();
}
END_TEST

START_TEST(a_probe_that_crashes_in_its_search_searches_again)
{
	rig_start("", PROBE);

	struct end *client = connect_client();

	sleep_until(now_ns() + 2500 * NS_PER_MS); /* until a list prompts a new search */
	say(client, (struct message){ .type = MESSAGE_LIST_DEVICES, .id = 1 });
	hang_up(rig_accept_silent_probe());
	rig_accept_probe(NULL);
	expect(client, MESSAGE_DONE);
	rig_stop();
}
END_TEST

START_TEST(a_search_that_hangs_holds_no_list_up_and_is_tried_again)
{
	rig_start("", PROBE);

	struct end *client = connect_client();

	sleep_until(now_ns() + 2500 * NS_PER_MS);
	say(client, (struct message){ .type = MESSAGE_LIST_DEVICES, .id = 1 });

	struct end *hung = rig_accept_silent_probe();

	expect(client, MESSAGE_DEVICE);
	expect(client, MESSAGE_DONE);
	say(client, (struct message){ .type = MESSAGE_WATCH_DEVICES, .id = 2 });
	expect(client, MESSAGE_DEVICE);
	expect(client, MESSAGE_DONE);
	hang_up(hung);
	rig_accept_probe(NULL);
	expect(client, MESSAGE_DEVICE_GONE);
	rig_stop();
}
END_TEST

START_TEST(a_hung_probe_fails_and_is_restarted)
{
	rig_start("", PROBE);

	struct end *client = connect_client();

	start_sampling(client, "gpu.energy", TICK);
	assert_value(expect(client, MESSAGE_SAMPLE).sample.values[0], NAN, GPUC_STATUS_FAILED);
	expect_gap(client);
	expect_recovery(client);
	rig_stop();
}
END_TEST

START_TEST(suspend_gives_one_gap_and_a_fresh_probe)
{
	char preload[PATH_MAX];

	snprintf(preload, sizeof(preload), "%s/tests/daemon/.libs/suspend.so",
		 getenv("GPUC_BUILD"));
	rig.preload = preload;
	rig_start("", PROBE);

	struct end *client = connect_client();
	struct end *probe = start_sampling(client, "gpu.energy", TICK);

	/* The reading reaches far ahead, so that no gap can come from the probe's silence. */
	close(creat(rig_path("slept"), 0644));
	send_readings(probe, (struct interval){ now_ns(), now_ns() + 3600 * NS_PER_S }, 0,
		      NUMBERS(1, 1));
	expect_gap(client);
	expect_recovery(client);
	rig_stop();
}
END_TEST

START_TEST(watchers_hear_of_a_device_that_goes)
{
	rig_start("", PROBE);

	struct end *client = connect_client(), *watcher = connect_client();
	struct end *probe = start_sampling(client, "gpu.energy", TICK);

	say(watcher, (struct message){ .type = MESSAGE_WATCH_DEVICES, .id = 1 });
	ck_assert_str_eq(expect(watcher, MESSAGE_DEVICE).device.name, "Card");
	expect(watcher, MESSAGE_DONE);
	say(probe, (struct message){ .type = MESSAGE_DEVICE_GONE, .id = 1 });
	ck_assert_str_eq(expect(watcher, MESSAGE_DEVICE_GONE).device.id, DEVICE);
	expect_gap(client);
	assert_value(expect(client, MESSAGE_SAMPLE).sample.values[0], NAN, GPUC_STATUS_FAILED);
	rig_stop();
}
END_TEST

START_TEST(unlisted_names_are_put_to_the_probe)
{
	rig_start("", PROBE);

	struct end *client = connect_client();
	struct end *probe = start_sampling(connect_client(), "gpu.clock", NS_PER_S);

	ask(client, 1, (struct request){ .counters = "RAW.7,raw.9", .period_ns = TICK });
	ck_assert_str_eq(expect(probe, MESSAGE_RESOLVE).name, "raw.7");
	ck_assert_str_eq(expect(probe, MESSAGE_RESOLVE).name, "raw.9");
	say(probe, (struct message){ MESSAGE_COUNTER, 1,
				     .counter = { "raw.7", .unit = GPUC_UNIT_CYCLES } });
	say(probe,
	    (struct message){ MESSAGE_ERROR, 1, .error = { ERANGE, "the highest event is 8" } });
	expect_error(client, EINVAL, "'raw.9': the highest event is 8");

	ask(client, 1, (struct request){ .counters = "raw.*", .period_ns = TICK });
	expect_error(client, ENOENT, "unknown counter");
	rig_stop();
}
END_TEST

START_TEST(a_frame_waits_for_the_readings_under_its_gpu_work)
{
	static const struct counter_info own[] = { { "own", .scope = GPUC_SCOPE_FRAME } };
	struct plan plan;

	rig_start("", PROBE);

	struct end *client = connect_client();
	uint64_t before = now_ns();

	ask(client, 1,
	    (struct request){ .kind = GPUC_STREAM_FRAMES, .counters = "memory.read_bytes" });

	struct end *probe = rig_await_probe(PROBE, &plan);

	ck_assert_uint_eq(plan.entries[0].period_ns, 100 * NS_PER_US);
	send_readings(probe, (struct interval){ before, before }, 0, NUMBERS(NAN, NAN, 0));
	expect(client, MESSAGE_GRANTED);

	struct end *program = connect_program(geteuid(), 0, FEED(0, own));

	sleep_until(now_ns() + NS_PER_MS);
	send_frame(program, 0, 0, NULL, 0);
	hang_up(program);
	say(client, (struct message){ .type = MESSAGE_CLOSE, .id = 1 });
	expect_silence(client);
	send_readings(probe, (struct interval){ before, now_ns() }, 0, NUMBERS(NAN, NAN, 4096));

	struct value value = expect(client, MESSAGE_FRAME).frame.values[0];

	assert_value(value, 4096, GPUC_STATUS_OK);
	ck_assert(value.flags & GPUC_VALUE_DEVICE_WIDE);
	expect(client, MESSAGE_DONE);
	rig_stop();
}
END_TEST

TEST_MAIN("probes", clients_share_readings_and_keep_their_own_periods,
	  point_readings_need_not_wait_for_a_period, a_crashed_probe_gives_one_gap_and_is_restarted,
	  a_probe_that_crashes_in_its_search_searches_again,
	  a_search_that_hangs_holds_no_list_up_and_is_tried_again,
	  a_hung_probe_fails_and_is_restarted, suspend_gives_one_gap_and_a_fresh_probe,
	  watchers_hear_of_a_device_that_goes, unlisted_names_are_put_to_the_probe,
	  a_frame_waits_for_the_readings_under_its_gpu_work)
