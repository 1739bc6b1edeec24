/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tests/daemon/rig.h"

static const struct counter_info counters[] = {
	{ "waves", .scope = GPUC_SCOPE_FRAME, .flags = GPUC_COUNTER_PINS_CLOCKS, .block = 1 },
};

static struct end *client;

static struct end *start_with_program(void)
{
	rig_start("", FEED(1, counters));
	client = connect_client();
	open_session(client, 1,
		     (struct request){ .kind = GPUC_STREAM_FRAMES, .counters = "waves" });
	return connect_program(geteuid(), 0, FEED(1, counters));
}

static uint64_t expect_lease(struct end *program)
{
	uint64_t slice = expect(program, MESSAGE_LEASE).slice;

	ck_assert_uint_ne(slice, 0);
	return slice;
}

static void release_when_recalled(struct end *program, uint64_t slice)
{
	ck_assert_uint_eq(expect(program, MESSAGE_LEASE).slice, 0);
	say(program, (struct message){ MESSAGE_RELEASE, 1, .slice = slice });
}

static struct frame measure(struct end *program, uint64_t slice)
{
	static uint64_t index;

	send_frame(program, index++, slice, NUMBERS(slice ? 5 : NAN));
	return expect(client, MESSAGE_FRAME).frame;
}

/* Draws, as an idle program gets no turn, until it is given the lease. */
static uint64_t draw_until_leased(struct end *program)
{
	char byte;

	while (buffer_size(&program->input) == 0 && recv(program->fd, &byte, 1, MSG_PEEK) < 0) {
		assert_value(measure(program, 0).values[0], NAN, GPUC_STATUS_NOT_SCHEDULED);
		sleep_until(now_ns() + 10 * NS_PER_MS);
	}
	return expect_lease(program);
}

static void measure_until_trusted(struct end *program, uint64_t slice)
{
	while (measure(program, slice).values[0].status == GPUC_STATUS_BUSY)
		sleep_until(now_ns() + 10 * NS_PER_MS);
	assert_value(measure(program, slice).values[0], 5, GPUC_STATUS_OK);
}

START_TEST(programs_take_turns_and_only_the_holder_is_believed)
{
	struct end *first = start_with_program();
	uint64_t slice = expect_lease(first);

	assert_value(measure(first, slice).values[0], 5, GPUC_STATUS_OK);

	struct end *second = connect_program(geteuid(), 0, FEED(1, counters));
	struct frame frame = measure(second, slice);

	assert_value(frame.values[0], NAN, GPUC_STATUS_BUSY);
	ck_assert(frame.record->flags & GPUC_FRAME_CLOCKS_PINNED);

	release_when_recalled(first, slice);

	uint64_t next = expect_lease(second);

	ck_assert_uint_gt(next, slice);
	assert_value(measure(second, next).values[0], 5, GPUC_STATUS_OK);
	assert_value(measure(first, slice).values[0], NAN, GPUC_STATUS_BUSY);

	/* A holder that dies passes it on too. */
	hang_up(second);
	measure_until_trusted(first, expect_lease(first));
	rig_stop();
}
END_TEST

/* Takes the lease and stops. Once continued, it releases it when told by the end of the pipe. */
static pid_t start_stopping_holder(int cue[2])
{
	int status;
	char byte;
	pid_t pid = fork();

	if (pid == 0) {
		struct end *program = connect_program(geteuid(), 0, FEED(1, counters));
		uint64_t slice = expect_lease(program);

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		close(cue[1]);
		raise(SIGSTOP);
		raise(SIGSTOP);
		if (read(cue[0], &byte, 1) == 0)
			release_when_recalled(program, slice);
		_exit(EXIT_SUCCESS);
	}
	ck_assert(waitpid(pid, &status, WUNTRACED) == pid && WIFSTOPPED(status));
	return pid;
}

START_TEST(samples_near_a_stopped_holder_that_runs_again_are_discarded)
{
	int cue[2], status;

	hang_up(start_with_program());
	ck_assert_int_eq(pipe2(cue, O_CLOEXEC), 0);

	pid_t stopped = start_stopping_holder(cue);
	struct end *program = connect_program(geteuid(), 0, FEED(1, counters));
	uint64_t slice = draw_until_leased(program);

	assert_value(measure(program, slice).values[0], 5, GPUC_STATUS_OK);
	kill(stopped, SIGCONT);
	ck_assert(waitpid(stopped, &status, WUNTRACED) == stopped && WIFSTOPPED(status));
	assert_value(measure(program, slice).values[0], NAN, GPUC_STATUS_BUSY);

	close(cue[1]);
	kill(stopped, SIGCONT);
	ck_assert(waitpid(stopped, &status, 0) == stopped && status == 0);

	/* The clock mode may have gone with it, so the slice is void and another must begin. */
	ck_assert_uint_eq(expect(program, MESSAGE_LEASE).slice, 0);
	assert_value(measure(program, slice).values[0], NAN, GPUC_STATUS_BUSY);
	say(program, (struct message){ MESSAGE_RELEASE, 1, .slice = slice });
	measure_until_trusted(program, expect_lease(program));
	rig_stop();
}
END_TEST

START_TEST(a_pause_starts_once_the_hardware_is_free)
{
	struct end *program = start_with_program(), *profiler = connect_client();
	uint64_t slice = expect_lease(program);

	ask(profiler, 1, (struct request){ .kind = GPUC_STREAM_PAUSE });
	expect_silence(profiler);
	release_when_recalled(program, slice);
	expect(profiler, MESSAGE_GRANTED);
	assert_value(measure(program, 0).values[0], NAN, GPUC_STATUS_BUSY);

	hang_up(profiler);
	assert_value(measure(program, expect_lease(program)).values[0], 5, GPUC_STATUS_OK);
	rig_stop();
}
END_TEST

START_TEST(another_daemon_with_the_device_node_makes_counters_busy)
{
	static const char *const folders[] = {
		"dev",
		"dev/dri",
		"sys",
		"sys/bus",
		"sys/bus/pci",
		"sys/bus/pci/devices",
		"sys/bus/pci/devices/0000:03:00.0",
		"sys/bus/pci/devices/0000:03:00.0/drm",
		"sys/bus/pci/devices/0000:03:00.0/drm/renderD128",
	};

	rig_start("", FEED(1, counters));
	for (size_t i = 0; i < ARRAY_LENGTH(folders); i++)
		ck_assert_int_eq(mkdir(rig_path(folders[i]), 0755), 0);

	autoclose int node = creat(rig_path("dev/dri/renderD128"), 0644);

	ck_assert_int_eq(flock(node, LOCK_EX), 0);
	client = connect_client();
	open_session(client, 1,
		     (struct request){ .kind = GPUC_STREAM_FRAMES, .counters = "waves" });

	struct end *program = connect_program(geteuid(), 0, FEED(1, counters));

	assert_value(measure(program, 0).values[0], NAN, GPUC_STATUS_BUSY);
	flock(node, LOCK_UN);

	uint64_t slice = expect_lease(program);

	ck_assert_int_eq(flock(node, LOCK_EX | LOCK_NB), -1);
	hang_up(client);
	release_when_recalled(program, slice);
	ck_assert_int_eq(flock(node, LOCK_EX), 0);
	rig_stop();
}
END_TEST

TEST_MAIN("lease", programs_take_turns_and_only_the_holder_is_believed,
	  samples_near_a_stopped_holder_that_runs_again_are_discarded,
	  a_pause_starts_once_the_hardware_is_free,
	  another_daemon_with_the_device_node_makes_counters_busy)
