/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <sys/socket.h>

#include "tests/daemon/rig.h"

#define FRAMES(...) ((struct request){ .kind = GPUC_STREAM_FRAMES, __VA_ARGS__ })

static const struct counter_info counters[] = {
	{ "cache.hits", .scope = GPUC_SCOPE_FRAME },
	{ "cache.misses", .scope = GPUC_SCOPE_FRAME },
	{ "cache.hit_rate", .formula = "100 * cache.hits / (cache.hits + cache.misses)",
	  .unit = GPUC_UNIT_PERCENTAGE, .scope = GPUC_SCOPE_FRAME, .combine = GPUC_COMBINE_MEAN },
};

START_TEST(each_client_gets_every_frame_with_its_own_counters)
{
	rig_start("", NULL);

	struct end *program = connect_program(geteuid(), 0, FEED(0, counters));
	struct end *first = connect_client(), *second = connect_client();

	open_session(first, 1, FRAMES(.counters = " Cache.Misses,, cache.hit_rate "));
	ck_assert_uint_eq(expect(program, MESSAGE_PLAN).plan.entry_count, 2);
	open_session(second, 9, FRAMES(.counters = "cache.hits,pipeline.vertices"));

	send_frame(program, 0, 0, NUMBERS(30, 10));
	send_frame(program, 1, 0, NUMBERS(NAN, 5));

	struct frame frame = expect(first, MESSAGE_FRAME).frame;

	ck_assert_int_eq(frame.pid, getpid());
	ck_assert_str_eq(frame.device, DEVICE);
	assert_value(frame.values[0], 10, GPUC_STATUS_OK);
	assert_value(frame.values[1], 75, GPUC_STATUS_OK);
	ck_assert_int_eq(frame.values[1].unit, GPUC_UNIT_PERCENTAGE);
	assert_value(expect(first, MESSAGE_FRAME).frame.values[1], NAN, GPUC_STATUS_NOT_SCHEDULED);

	frame = expect(second, MESSAGE_FRAME).frame;
	assert_value(frame.values[0], 30, GPUC_STATUS_OK);
	assert_value(frame.values[1], NAN, GPUC_STATUS_UNSUPPORTED);
	assert_value(expect(second, MESSAGE_FRAME).frame.values[0], NAN, GPUC_STATUS_NOT_SCHEDULED);

	hang_up(first);
	hang_up(second);
	while (expect(program, MESSAGE_PLAN).plan.flags & PLAN_FRAMES)
		;
	rig_stop();
}
END_TEST

static uint32_t context_of(struct end *program, struct end *client)
{
	send_frame(program, 0, 0, NULL, 0);
	return expect(client, MESSAGE_FRAME).frame.context;
}

START_TEST(feeds_of_one_process_are_told_apart_while_they_overlap)
{
	rig_start("", NULL);

	struct end *client = connect_client();

	open_session(client, 1, FRAMES());

	struct end *first = connect_program(geteuid(), 0, FEED(0, counters));

	for (int round = 0; round < 2; round++) {
		struct end *other = connect_program(geteuid(), 0, FEED(0, counters));
		struct message message;

		ck_assert_uint_eq(context_of(other, client), 1);
		ck_assert_uint_eq(context_of(first, client), 0);
		shutdown(other->fd, SHUT_WR);
		while (hear(other, &message))
			;
	}
	rig_stop();
}
END_TEST

START_TEST(closing_delivers_all_that_a_tagged_program_sent)
{
	rig_start("", NULL);

	struct end *client = connect_client();

	open_session(client, 1, FRAMES(.tag = 42, .latency_ns = NS_PER_S));

	struct end *other = connect_program(geteuid(), 7, FEED(0, counters));
	struct end *program = connect_program(geteuid(), 42, FEED(0, counters));

	send_frame(other, 99999, 0, NULL, 0);
	for (unsigned i = 0; i < 5000; i++)
		send_frame(program, i, 0, NULL, 0);
	hang_up(program);
	say(client, (struct message){ .type = MESSAGE_CLOSE, .id = 1 });

	for (unsigned i = 0; i < 5000; i++)
		if (expect(client, MESSAGE_FRAME).frame.record->index != i)
			ck_abort_msg("frame %u is missing", i);
	expect(client, MESSAGE_DONE);
	rig_stop();
}
END_TEST

START_TEST(a_stopped_reader_is_told_what_it_lost_and_costs_others_nothing)
{
	uint64_t accounted = 0, lost = 0;
	struct message message;

	rig_start("[limits]\nclient_queue = 16KiB", NULL);

	struct end *stopped = connect_client(), *healthy = connect_client();

	open_session(stopped, 1, FRAMES());
	open_session(healthy, 1, FRAMES());

	struct end *program = connect_program(geteuid(), 0, FEED(0, counters));

	for (unsigned i = 0; i < 10000; i += 50) {
		for (unsigned j = i; j < i + 50; j++)
			send_frame(program, j, 0, NULL, 0);
		for (unsigned j = i; j < i + 50; j++)
			if (expect(healthy, MESSAGE_FRAME).frame.record->index != j)
				ck_abort_msg("frame %u is missing", j);
	}
	while (accounted < 10000 && hear(stopped, &message)) {
		if (message.type == MESSAGE_FRAME && message.frame.record->index != accounted)
			ck_abort_msg("frame %ju went without a word", (uintmax_t)accounted);
		accounted += message.type == MESSAGE_LOST ? message.lost.count : 1;
		lost += message.type == MESSAGE_LOST ? message.lost.count : 0;
	}
	ck_assert_uint_eq(accounted, 10000);
	ck_assert_uint_gt(lost, 0);
	rig_stop();
}
END_TEST

START_TEST(a_period_sums_before_it_divides)
{
	static const struct counter_info sensor[] = { { "gpu.clock" } };
	struct request request = { .counters = "frame.count,cache.hits,cache.hit_rate,frame.rate",
				   .period_ns = 2 * NS_PER_S };

	rig_start("", FEED(0, sensor));

	struct end *program = connect_program(geteuid(), 0, FEED(0, counters));
	struct end *client = connect_client();

	open_session(client, 1, request);
	send_frame(program, 0, 0, NUMBERS(90, 10));
	send_frame(program, 1, 0, NUMBERS(0, 200));
	send_frame(program, 2, 0, NULL, 0);

	const struct value *values = expect(client, MESSAGE_SAMPLE).sample.values;

	assert_value(values[0], 3, GPUC_STATUS_OK);
	assert_value(values[1], 135, GPUC_STATUS_ESTIMATED);
	ck_assert_float_eq_tol(values[1].coverage, 2 / 3.0, 1e-6);
	assert_value(values[2], 30, GPUC_STATUS_ESTIMATED);
	assert_value(values[3], 250, GPUC_STATUS_OK);

	values = expect(client, MESSAGE_SAMPLE).sample.values;
	assert_value(values[0], 0, GPUC_STATUS_OK);
	assert_value(values[1], NAN, GPUC_STATUS_NOT_SCHEDULED);
	rig_stop();
}
END_TEST

static void send_frame_that_ended(struct end *program, uint64_t end_ns)
{
	struct frame_record record = { .end_ns = end_ns,
				       .time = value_measured(1, GPUC_UNIT_NANOSECONDS) };

	say(program, (struct message){ MESSAGE_MEASURED_FRAME, 1, .measured.record = &record });
}

START_TEST(a_period_takes_no_earlier_frame_and_owns_up_to_late_ones)
{
	static const struct counter_info sensor[] = { { "gpu.clock" } };
	struct request request = { .counters = "frame.count", .period_ns = 200 * NS_PER_MS };
	struct message message;

	rig_start("", FEED(0, sensor));

	struct end *program = connect_program(geteuid(), 0, FEED(0, counters));
	struct end *client = connect_client();
	uint64_t before = now_ns();

	open_session(client, 1, request);
	send_frame_that_ended(program, before);

	struct sample first = expect(client, MESSAGE_SAMPLE).sample;

	assert_value(first.values[0], 0, GPUC_STATUS_OK);
	assert_value(expect(client, MESSAGE_SAMPLE).sample.values[0], 0, GPUC_STATUS_OK);

	send_frame_that_ended(program, first.time_ns);
	while (hear(client, &message) && message.type == MESSAGE_SAMPLE)
		assert_value(message.sample.values[0], 0, GPUC_STATUS_OK);
	ck_assert(message.type == MESSAGE_LOST && message.lost.reason == LOST_GAP);
	rig_stop();
}
END_TEST

START_TEST(operands_that_never_share_a_pass_come_from_neighbouring_frames)
{
	static const struct counter_info split[] = {
		{ "small", .scope = GPUC_SCOPE_FRAME, .block = 1, .event = 1 },
		{ "large", .scope = GPUC_SCOPE_FRAME, .block = 1, .event = 2 },
		{ "bytes", .formula = "32 * small + 64 * large", .scope = GPUC_SCOPE_FRAME },
	};

	rig_start("", NULL);

	struct end *program = connect_program(geteuid(), 0, FEED(1, split));
	struct end *client = connect_client();

	open_session(client, 1, FRAMES(.counters = "bytes"));
	ck_assert_uint_eq(expect(program, MESSAGE_PLAN).plan.pass_count, 2);

	uint64_t slice = expect(program, MESSAGE_LEASE).slice;

	send_frame(program, 0, slice, NUMBERS(1, NAN));
	send_frame(program, 1, slice, NUMBERS(NAN, 2));
	send_frame(program, 2, slice, NULL, 0);
	send_frame(program, 3, slice, NUMBERS(5, NAN));
	send_frame(program, 4, slice, NUMBERS(NAN, 2));
	send_frame(program, 1000, slice, NUMBERS(1, NAN));
	assert_value(expect(client, MESSAGE_FRAME).frame.values[0], NAN, GPUC_STATUS_NOT_SCHEDULED);
	assert_value(expect(client, MESSAGE_FRAME).frame.values[0], 160, GPUC_STATUS_ESTIMATED);
	assert_value(expect(client, MESSAGE_FRAME).frame.values[0], NAN, GPUC_STATUS_NOT_SCHEDULED);
	assert_value(expect(client, MESSAGE_FRAME).frame.values[0], 288, GPUC_STATUS_ESTIMATED);
	/* `small` was 1 and then 5, and stands in as 3. */
	assert_value(expect(client, MESSAGE_FRAME).frame.values[0], 224, GPUC_STATUS_ESTIMATED);
	assert_value(expect(client, MESSAGE_FRAME).frame.values[0], NAN, GPUC_STATUS_NOT_SCHEDULED);
	rig_stop();
}
END_TEST

START_TEST(bad_requests_name_their_cause)
{
	rig_start("", NULL);

	struct end *client = connect_client();

	ask(client, 1, FRAMES(.counters = "pipeline.vertexes"));
	expect_error(client, ENOENT, "'pipeline.vertexes'; nearest: pipeline.vertices");
	ask(client, 1, FRAMES(.device = "3"));
	expect_error(client, ENODEV, "no GPU");
	ask(client, 1, FRAMES(.pid = INT32_MAX));
	expect_error(client, ESRCH, "no process 2147483647");
	ask(client, 1, (struct request){ .kind = GPUC_STREAM_SAMPLES });
	expect_error(client, EINVAL, "period");
	open_session(client, 1, FRAMES());
	ask(client, 1, FRAMES());
	expect_error(client, EEXIST, "in use");
	rig_stop();
}
END_TEST

TEST_MAIN("frames", each_client_gets_every_frame_with_its_own_counters,
	  feeds_of_one_process_are_told_apart_while_they_overlap,
	  closing_delivers_all_that_a_tagged_program_sent,
	  a_stopped_reader_is_told_what_it_lost_and_costs_others_nothing,
	  a_period_sums_before_it_divides, a_period_takes_no_earlier_frame_and_owns_up_to_late_ones,
	  operands_that_never_share_a_pass_come_from_neighbouring_frames,
	  bad_requests_name_their_cause)
