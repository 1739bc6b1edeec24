/* SPDX-License-Identifier: MIT */
/* Plays the daemon to a probe whose source is defined here. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "daemon/probes/probe.h"
#include "daemon/probes/sysfs.h"
#include "tests/suite.h"

enum {
	POINT,
	SUM,
	SLOW_MEAN,
	HUNG,
	FLAKY,
	CARRIER,
	COUNTER_COUNT
};

#define SLOW_NS (8 * NS_PER_MS)

/* Shared with the probe. */
static struct {
	_Atomic unsigned reads[COUNTER_COUNT], starts, stops, restores, destroyed;
	_Atomic pid_t readers[COUNTER_COUNT];
	_Atomic bool unplugged, scan_fails;
	_Atomic uint64_t total, suspended_s;
} * world;

/* In place of libc's, so that a test can say that the machine was suspended. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	int r = (int)syscall(SYS_clock_gettime, clock, time);

	if (clock == CLOCK_BOOTTIME && world)
		time->tv_sec += (time_t)world->suspended_s;
	return r;
}

static int start(void *data)
{
	world->starts++;
	return 0;
}

static void stop(void *data)
{
	world->stops++;
}

static int read_channels(void *data, struct channel *const *due, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		unsigned reads = ++world->reads[due[i]->counter];

		world->readers[due[i]->counter] = gettid();
		while (due[i]->counter == HUNG)
			pause();
		if (due[i]->counter == FLAKY && world->starts <= 3)
			return -EIO;
		if (due[i]->counter == SUM)
			channel_set_total(due[i], atomic_fetch_add(&world->total, 5) + 5, 2);
		else
			channel_set(due[i], reads);
	}
	return 0;
}

static int resolve(void *data, const char *name, struct counter_info *ret, const void **ret_data)
{
	ret->description = "no\nsuch";
	return streq(name, "x.good") ? 0 : -ENOENT;
}

static void lease(void *data, struct lane *lane, uint64_t slice)
{
	lane_send(lane, (struct message){ MESSAGE_RELEASE, .slice = slice });
}

static void destroy(void *data)
{
	world->destroyed++;
}

static void restore(void)
{
	world->restores++;
}

static int discover(void)
{
	static const struct lane_ops main_ops = { .start = start,
						  .read = read_channels,
						  .stop = stop,
						  .lease = lease,
						  .resolve = resolve,
						  .destroy = destroy };
	static const struct lane_ops other_ops = { .read = read_channels, .destroy = destroy };

	if (world->scan_fails)
		return -EIO;
	if (world->unplugged || feed_keep("test", 0))
		return 0;

	struct feed *feed = feed_new(&(struct device_info){ .id = "test", .resolves = "x." });
	struct lane *lanes[] = { feed_add_lane(feed, &main_ops, NULL),
				 feed_add_lane(feed, &other_ops, NULL) };

	lane_carry(lanes[1], lanes[0]);
	for (int i = 0; i < COUNTER_COUNT; i++) {
		struct counter_info counter = { .name = "n", .combine = GPUC_COMBINE_LAST };

		if (i == SUM)
			counter.combine = GPUC_COMBINE_SUM;
		if (i == SLOW_MEAN) {
			counter.combine = GPUC_COMBINE_MEAN;
			counter.shortest_period_ns = SLOW_NS;
		}
		feed_add_counter(feed, lanes[i == HUNG || i == CARRIER], &counter, NULL);
	}
	feed_announce(feed);
	return 0;
}

static pid_t probe;
static int connection;
static uint32_t feed_id;

static struct message receive(void)
{
	static struct buffer input;
	struct message message;
	int r;

	while ((r = message_read(&input, MESSAGE_SIZE_MAX, &message)) == 0)
		ck_assert_int_gt(buffer_receive(&input, connection), 0);
	ck_assert_int_eq(r, 1);
	return message;
}

static struct message expect(enum message_type type)
{
	struct message message = receive();

	ck_assert_int_eq(message.type, type);
	return message;
}

static void tell(struct message message)
{
	struct buffer output = { 0 };

	message.id = feed_id;
	ck_assert_int_eq(message_write(&output, &message), 0);
	ck_assert_int_eq(buffer_send(&output, connection), 0);
	buffer_release(&output);
}

#define WANT(counter, ms)                                                                          \
	{                                                                                          \
		counter, PLAN_ALL_PASSES, (ms)*NS_PER_MS                                           \
	}
#define PLAN(...)                                                                                  \
	do {                                                                                       \
		struct plan_entry entries[] = { __VA_ARGS__ };                                     \
		tell((struct message){ MESSAGE_PLAN,                                               \
				       .plan = { .latency_ns = 5 * NS_PER_MS,                      \
						 .entries = entries,                               \
						 .entry_count = ARRAY_LENGTH(entries) } });        \
	} while (0)

#define WAIT_UNTIL(condition)                                                                      \
	while (!(condition))                                                                       \
	usleep(1000)

static void expect_feed(void)
{
	feed_id = expect(MESSAGE_DEVICE).id;
	for (int i = 0; i < COUNTER_COUNT; i++)
		expect(MESSAGE_COUNTER);
	ck_assert_int_eq(expect(MESSAGE_DONE).id, feed_id);
}

static void launch(void)
{
	static const struct source source = {
		.name = "test", .discover = discover, .rediscover_ns = NS_PER_MS, .restore = restore
	};
	int ends[2];

	world = mmap(NULL, sizeof(*world), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	probe = fork();
	if (probe == 0) {
		close(ends[0]);
		dup2(ends[1], STDIN_FILENO);
		probe_main(&source, 1, NULL);
	}
	close(ends[1]);
	connection = ends[0];
	ck_assert_int_eq(expect(MESSAGE_HELLO).hello.role, ROLE_PROBE);
	expect_feed();
	ck_assert_int_eq(expect(MESSAGE_DONE).id, 0);
}

static void expect_clean_exit(void)
{
	int status;

	ck_assert_int_eq(waitpid(probe, &status, 0), probe);
	ck_assert_int_eq(status, 0);
	ck_assert_int_eq(world->restores, 1);
}

START_TEST(only_planned_points_are_read_and_on_the_grid)
{
	launch();
	PLAN(WANT(POINT, 2), WANT(POINT, 3), WANT(POINT, 6));

	uint64_t previous = expect(MESSAGE_READINGS).readings.time.end_ns;

	for (int i = 2; i < 30; i++) {
		struct readings got = expect(MESSAGE_READINGS).readings;
		uint64_t end = got.time.end_ns;

		ck_assert(end % (2 * NS_PER_MS) == 0 || end % (3 * NS_PER_MS) == 0);
		ck_assert_uint_gt(end, previous);
		ck_assert_int_eq(got.reading_count, 1);
		ck_assert_double_eq(got.readings[0].value.number, i);
		ck_assert_int_eq(got.readings[0].value.flags, GPUC_VALUE_POINT);
		previous = end;
	}
	ck_assert_int_eq(world->reads[SUM] + world->reads[HUNG], 0);
	tell((struct message){ .type = MESSAGE_PLAN });
	WAIT_UNTIL(world->stops == 1);
}
END_TEST

START_TEST(a_sum_is_seamless_across_plans_and_fails_once_on_a_step_back)
{
	launch();
	PLAN(WANT(SUM, 2));

	struct readings got = expect(MESSAGE_READINGS).readings;
	int failures = 0;

	ck_assert_uint_eq(got.time.begin_ns, got.time.end_ns);
	ck_assert_int_eq(got.readings[0].value.status, GPUC_STATUS_NOT_SCHEDULED);
	for (int i = 0, after = 0; after < 5; i++, after += failures) {
		uint64_t previous = got.time.end_ns;

		if (i == 5)
			PLAN(WANT(SUM, 3));
		if (i == 10)
			world->total = 0;
		got = expect(MESSAGE_READINGS).readings;
		ck_assert_uint_eq(got.time.begin_ns, previous);
		if (got.readings[0].value.status == GPUC_STATUS_FAILED)
			failures++;
		else
			ck_assert_double_eq(got.readings[0].value.number, 10);
	}
	ck_assert_int_eq(failures, 1);
}
END_TEST

START_TEST(after_suspend_the_source_and_its_baselines_start_afresh)
{
	struct value value;

	launch();
	PLAN(WANT(SUM, 2));
	expect(MESSAGE_READINGS);
	world->suspended_s = 3600;
	while ((value = expect(MESSAGE_READINGS).readings.readings[0].value).status ==
	       GPUC_STATUS_OK)
		continue;
	ck_assert_int_eq(value.status, GPUC_STATUS_NOT_SCHEDULED);
	ck_assert_int_eq(world->starts, 2);
	ck_assert_double_eq(expect(MESSAGE_READINGS).readings.readings[0].value.number, 10);
}
END_TEST

START_TEST(a_mean_never_spans_less_than_its_shortest_period)
{
	launch();
	PLAN(WANT(SLOW_MEAN, 8), WANT(SLOW_MEAN, 9));
	expect(MESSAGE_READINGS);
	for (int i = 0; i < 20; i++) {
		struct interval time = expect(MESSAGE_READINGS).readings.time;

		ck_assert_uint_ge(time.end_ns - time.begin_ns, SLOW_NS);
	}
}
END_TEST

START_TEST(a_hung_read_holds_up_neither_other_lanes_nor_the_exit)
{
	launch();
	PLAN(WANT(HUNG, 1), WANT(POINT, 1));
	WAIT_UNTIL(world->reads[HUNG]);
	for (unsigned last = world->reads[POINT] + 5; world->reads[POINT] < last;)
		ck_assert_int_eq(expect(MESSAGE_READINGS).readings.readings[0].counter, POINT);
	close(connection);
	expect_clean_exit();
}
END_TEST

static void read_until_one_thread_does_both(bool does)
{
	while (!world->readers[POINT] || (world->readers[POINT] == world->readers[CARRIER]) != does)
		expect(MESSAGE_READINGS);
}

START_TEST(a_lane_is_carried_until_its_carrier_blocks)
{
	launch();
	PLAN(WANT(POINT, 4), WANT(CARRIER, 4));
	read_until_one_thread_does_both(true);
	PLAN(WANT(POINT, 4), WANT(HUNG, 4));
	while (!world->reads[HUNG])
		expect(MESSAGE_READINGS);
	read_until_one_thread_does_both(false);
}
END_TEST

static int count_entries(const char *folder)
{
	autofree char *path = format_text("/proc/%d", probe);
	autoglob glob_t found = sysfs_glob(path, folder);

	return (int)found.gl_pathc;
}

START_TEST(replugging_leaves_no_thread_or_descriptor_behind)
{
	launch();

	int threads = count_entries("task/*"), descriptors = count_entries("fd/*");

	for (int i = 0; i < 2000; i++) {
		PLAN(WANT(POINT, 1000), WANT(i % 2 ? POINT : CARRIER, 1000));
		expect(MESSAGE_READINGS);
		world->unplugged = true;
		while (receive().type != MESSAGE_DEVICE_GONE)
			continue;
		world->unplugged = false;
		expect_feed();
	}
	WAIT_UNTIL(world->destroyed == 4000 && count_entries("task/*") == threads);
	ck_assert_int_eq(count_entries("fd/*"), descriptors);
}
END_TEST

START_TEST(a_signal_restores_too)
{
	launch();
	kill(probe, SIGTERM);
	expect_clean_exit();
}
END_TEST

START_TEST(a_failing_source_is_reopened)
{
	launch();
	PLAN(WANT(FLAKY, 1));
	for (int i = 0; i < 6; i++)
		ck_assert_int_eq(expect(MESSAGE_READINGS).readings.readings[0].value.status,
				 i < 3 ? GPUC_STATUS_FAILED : GPUC_STATUS_OK);
	ck_assert_int_eq(world->stops, 3);
}
END_TEST

START_TEST(names_and_leases_are_answered_in_order)
{
	launch();
	tell((struct message){ MESSAGE_RESOLVE, .name = "x.bad" });
	tell((struct message){ MESSAGE_LEASE, .slice = 7 });
	tell((struct message){ MESSAGE_RESOLVE, .name = "x.good" });
	ck_assert_str_eq(expect(MESSAGE_ERROR).error.text, "no such");
	ck_assert_uint_eq(expect(MESSAGE_RELEASE).slice, 7);
	ck_assert_str_eq(expect(MESSAGE_COUNTER).counter.name, "x.good");
}
END_TEST

START_TEST(a_feed_ends_with_its_device_and_not_with_a_failed_scan)
{
	struct message message;

	launch();
	PLAN(WANT(POINT, 1));
	world->scan_fails = true;
	for (int i = 0; i < 20; i++)
		expect(MESSAGE_READINGS);

	world->unplugged = true;
	world->scan_fails = false;
	while ((message = receive()).type == MESSAGE_READINGS)
		continue;
	ck_assert_int_eq(message.type, MESSAGE_DEVICE_GONE);
	WAIT_UNTIL(world->destroyed == 2);
	ck_assert_int_eq(world->stops, 1);

	world->unplugged = false;
	expect_feed();
	ck_assert_int_ne(feed_id, message.id);
}
END_TEST

TEST_MAIN("harness", only_planned_points_are_read_and_on_the_grid,
	  a_sum_is_seamless_across_plans_and_fails_once_on_a_step_back,
	  after_suspend_the_source_and_its_baselines_start_afresh,
	  a_mean_never_spans_less_than_its_shortest_period,
	  a_hung_read_holds_up_neither_other_lanes_nor_the_exit,
	  a_lane_is_carried_until_its_carrier_blocks,
	  replugging_leaves_no_thread_or_descriptor_behind, a_signal_restores_too,
	  a_failing_source_is_reopened, names_and_leases_are_answered_in_order,
	  a_feed_ends_with_its_device_and_not_with_a_failed_scan)
