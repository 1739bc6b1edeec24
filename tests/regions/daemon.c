/* SPDX-License-Identifier: MIT */
/* The daemon and grids that no layer of ours would send. */
#include "tests/daemon/rig.h"

#define COUNTER(name_, scope_, formula_)                                                           \
	{                                                                                          \
		.name = (name_), .scope = (scope_), .formula = (formula_),                         \
		.flags = GPUC_COUNTER_EXCLUSIVE                                                    \
	}

static const struct counter_info counters[] = {
	COUNTER("mali.a", GPUC_SCOPE_REGION, ""),
	COUNTER("mali.half", GPUC_SCOPE_REGION, "mali.a / 2"),
	COUNTER("mali.inverse", GPUC_SCOPE_REGION, "1 / mali.a"),
	COUNTER("other", GPUC_SCOPE_FRAME, ""),
};

static double values[GRID_VALUES_MAX];

static struct end *start_program(void)
{
	struct end *program = connect_program(geteuid(), 0, FEED(0, counters));

	values[0] = 8;
	return program;
}

static void send_grid(struct end *program, uint32_t width, uint32_t height, uint32_t counter,
		      uint32_t value_count)
{
	struct pass_grid grid = {
		.width = width, .height = height, .region_width = 1, .region_height = 1
	};

	say(program,
	    (struct message){ .type = MESSAGE_REGIONS,
			      .id = 1,
			      .regions = { .grid = &grid,
					   .counters = &(struct grid_counter){ .counter = counter },
					   .counter_count = 1,
					   .values = values,
					   .value_count = value_count } });
}

static struct end *start_client(void)
{
	struct end *client = connect_client();

	open_session(client, 1,
		     (struct request){ .kind = GPUC_STREAM_FRAMES,
				       .counters = "mali.*",
				       .flags = GPUC_REQUEST_REGIONS });
	return client;
}

START_TEST(derived_counters_that_outgrow_a_message_follow_in_the_next)
{
	rig_start("", NULL);

	struct end *program = start_program(), *client = start_client();

	send_grid(program, GRID_VALUES_MAX / 2, 1, 0, GRID_VALUES_MAX / 2);

	struct regions first = expect(client, MESSAGE_REGIONS).regions;

	ck_assert_uint_eq(first.counter_count, 2);
	ck_assert_double_eq(first.values[GRID_VALUES_MAX / 2], 4);

	struct regions second = expect(client, MESSAGE_REGIONS).regions;

	ck_assert_str_eq(second.counters[0].name, "mali.inverse");
	ck_assert_double_eq(second.values[0], 0.125);
	ck_assert_double_nan(second.values[1]);
	rig_stop();
}
END_TEST

START_TEST(a_bad_grid_costs_its_program_the_connection_and_clients_nothing)
{
	static const struct {
		uint32_t width, height, counter, value_count;
		double value;
	} bad[] = {
		{ 65536, 65536, 0, 0, 1 }, { 65537, 65536, 0, 65536, 1 },
		{ 2, 2, 0, 3, 1 },         { 0, 1, 0, 1, 1 },
		{ 1, 1, 1, 1, 1 },         { 1, 1, 3, 1, 1 },
		{ 1, 1, 99, 1, 1 },        { 1, 1, 0, 1, -1 },
		{ 1, 1, 0, 1, NAN },
	};
	struct message message;

	rig_start("", NULL);

	struct end *healthy = start_program(), *client = start_client();

	for (size_t i = 0; i < ARRAY_LENGTH(bad); i++) {
		struct end *program = start_program();

		values[0] = bad[i].value;
		send_grid(program, bad[i].width, bad[i].height, bad[i].counter, bad[i].value_count);
		while (hear(program, &message))
			;
		hang_up(program);
	}
	values[0] = 8;
	send_grid(healthy, 1, 1, 0, 1);
	ck_assert_double_eq(expect(client, MESSAGE_REGIONS).regions.values[0], 8);
	rig_stop();
}
END_TEST

TEST_MAIN("regions", derived_counters_that_outgrow_a_message_follow_in_the_next,
	  a_bad_grid_costs_its_program_the_connection_and_clients_nothing)
