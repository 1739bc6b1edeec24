/* SPDX-License-Identifier: MIT */
/* libgpuc against a real daemon. The frames are this process's own marks. */
#include <errno.h>
#include <gpuc.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/suite.h"

#define PATIENCE_MS 60000
#define READY_FD 9

static char folder[32], socket_path[64];
static pid_t daemon_pid;
static struct gpuc_client *client;
static struct gpuc_marker *marker;

static void start_daemon(void)
{
	int ready[2];
	char byte;

	ck_assert_int_eq(pipe(ready), 0);
	daemon_pid = fork();
	ck_assert_int_ge(daemon_pid, 0);
	if (daemon_pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(ready[1], READY_FD);
		execlp("gpucd", "gpucd", "--socket", socket_path, "--bus", "none", "--sysroot",
		       folder, "--ready-fd", "9", NULL);
		_exit(127);
	}
	close(ready[1]);
	ck_assert_int_eq(read(ready[0], &byte, 1), 1);
	close(ready[0]);
}

static void stop_daemon(int signal)
{
	kill(daemon_pid, signal);
	ck_assert_int_eq(waitpid(daemon_pid, NULL, 0), daemon_pid);
}

static void set_up(void)
{
	strcpy(folder, "/tmp/gpuc-test-XXXXXX");
	ck_assert_ptr_nonnull(mkdtemp(folder));
	snprintf(socket_path, sizeof(socket_path), "%s/socket", folder);
	setenv("GPUC_SOCKET", socket_path, true);
	ck_assert_int_eq(gpuc_client_new(NULL, &client), 0);
	ck_assert_int_eq(gpuc_marker_new(NULL, &marker), 0);
}

static void tear_down(void)
{
	char lock[80];

	gpuc_marker_free(marker);
	gpuc_client_free(client);
	stop_daemon(SIGTERM);
	snprintf(lock, sizeof(lock), "%s.lock", socket_path);
	unlink(lock);
	unlink(socket_path);
	rmdir(folder);
}

static struct gpuc_session *follow_own_frames(void)
{
	struct gpuc_request *request;
	struct gpuc_session *session;

	ck_assert_int_eq(gpuc_request_new(GPUC_STREAM_FRAMES, &request), 0);
	gpuc_request_set_flags(request, GPUC_REQUEST_OWN_PROCESS);
	gpuc_request_set_latency_ns(request, 0);
	ck_assert_msg(gpuc_session_open(client, request, &session) == 0, "%s",
		      gpuc_client_get_error(client));
	gpuc_request_free(request);
	return session;
}

static const struct gpuc_event *expect(enum gpuc_event_type type)
{
	const struct gpuc_event *event;

	ck_assert_int_eq(gpuc_client_next_event(client, PATIENCE_MS, &event), 1);
	ck_assert_int_eq(gpuc_event_get_type(event), type);
	return event;
}

static const struct gpuc_frame *expect_frame(uint64_t index)
{
	const struct gpuc_frame *frame = gpuc_event_get_frame(expect(GPUC_EVENT_FRAME));

	ck_assert_uint_eq(gpuc_frame_get_index(frame), index);
	return frame;
}

static bool becomes_readable(int timeout_ms)
{
	return poll(&(struct pollfd){ gpuc_client_get_fd(client), POLLIN, 0 }, 1, timeout_ms) == 1;
}

static void list_programs(size_t expected)
{
	struct gpuc_list *programs;

	ck_assert_int_eq(gpuc_client_list_programs(client, &programs), 0);
	ck_assert_uint_eq(gpuc_list_get_count(programs), expected);
	ck_assert_ptr_null(gpuc_list_get_program(programs, expected));
	ck_assert_ptr_null(gpuc_list_get_device(programs, 0));
	gpuc_list_free(programs);
}

START_TEST(marks_arrive_as_frames)
{
	set_up();
	start_daemon();
	follow_own_frames();
	gpuc_marker_add_view(marker, false);
	gpuc_marker_add_view(marker, true);
	gpuc_marker_end_frame(marker, 4.187);
	gpuc_marker_end_frame(marker, NAN);

	const struct gpuc_frame *frame = expect_frame(0);
	double first_end = gpuc_frame_get_end_time(frame);

	ck_assert_uint_eq(gpuc_frame_get_pid(frame), getpid());
	ck_assert_double_eq(gpuc_frame_get_time_ms(frame), 4.187);
	ck_assert_uint_eq(gpuc_frame_get_rendered_view_count(frame), 2);
	ck_assert_uint_eq(gpuc_frame_get_ui_view_count(frame), 1);
	ck_assert_int_eq(gpuc_frame_get_delimiter(frame), GPUC_DELIMITER_MARK);
	ck_assert_double_nan(gpuc_frame_get_cpu_time_ms(frame));

	frame = expect_frame(1);
	ck_assert_double_nan(gpuc_frame_get_time_ms(frame));
	ck_assert_double_nan(gpuc_frame_get_gpu_start_time(frame));
	ck_assert_int_eq(gpuc_frame_get_time_status(frame), GPUC_STATUS_UNSUPPORTED);
	ck_assert_uint_eq(gpuc_frame_get_rendered_view_count(frame), 0);
	ck_assert_double_eq(gpuc_frame_get_begin_time(frame), first_end);
	tear_down();
}
END_TEST

START_TEST(a_call_keeps_the_events_that_pass_it)
{
	const struct gpuc_event *event;

	set_up();
	start_daemon();
	follow_own_frames();
	gpuc_marker_end_frame(marker, 1);

	const struct gpuc_frame *lent = expect_frame(0);

	gpuc_marker_end_frame(marker, 2);
	ck_assert(becomes_readable(PATIENCE_MS));
	list_programs(1);
	ck_assert_double_eq(gpuc_frame_get_time_ms(lent), 1);

	/* The socket is empty now, and the frame is in the library. */
	ck_assert(becomes_readable(PATIENCE_MS));
	expect_frame(1);
	ck_assert_int_eq(gpuc_client_next_event(client, 0, &event), 0);
	ck_assert(!becomes_readable(0));
	tear_down();
}
END_TEST

START_TEST(stopping_drains_and_freeing_drops)
{
	set_up();
	start_daemon();

	struct gpuc_session *kept = follow_own_frames(), *dropped = follow_own_frames();

	for (int i = 0; i < 50; i++)
		gpuc_marker_end_frame(marker, 1);
	ck_assert(becomes_readable(PATIENCE_MS));
	list_programs(1);
	gpuc_session_free(dropped);
	ck_assert_int_eq(gpuc_session_stop(kept), 0);
	for (int i = 0; i < 50; i++)
		expect_frame(i);

	const struct gpuc_event *end = expect(GPUC_EVENT_END);

	ck_assert_ptr_eq(gpuc_event_get_session(end), kept);
	ck_assert_ptr_null(gpuc_event_get_error(end));
	tear_down();
}
END_TEST

START_TEST(a_stalled_daemon_neither_blocks_marks_nor_loses_them)
{
	set_up();
	start_daemon();
	follow_own_frames();
	gpuc_marker_end_frame(marker, 1);
	expect_frame(0);

	/* More than a socket holds. */
	kill(daemon_pid, SIGSTOP);
	for (int i = 1; i < 2000; i++)
		gpuc_marker_end_frame(marker, 1);
	gpuc_marker_free(marker);
	marker = NULL;
	kill(daemon_pid, SIGCONT);
	for (int i = 1; i < 2000; i++)
		expect_frame(i);
	tear_down();
}
END_TEST

/* Marks until a frame comes through, which takes a reconnection on both sides. */
static void mark_until_followed(const struct gpuc_session *session)
{
	const struct gpuc_event *event;
	int r = 0;

	for (int waited = 0; r == 0 && waited < PATIENCE_MS; waited += 10) {
		gpuc_marker_end_frame(marker, 1);
		r = gpuc_client_next_event(client, 10, &event);
	}
	ck_assert_int_eq(r, 1);
	ck_assert_int_eq(gpuc_event_get_type(event), GPUC_EVENT_FRAME);
	ck_assert_ptr_eq(gpuc_event_get_session(event), session);
}

START_TEST(a_session_outlives_a_restart)
{
	set_up();
	start_daemon();

	struct gpuc_session *session = follow_own_frames(), *stopped = follow_own_frames();

	stop_daemon(SIGKILL);
	ck_assert_ptr_eq(gpuc_event_get_session(expect(GPUC_EVENT_GAP)), session);
	ck_assert_ptr_eq(gpuc_event_get_session(expect(GPUC_EVENT_GAP)), stopped);
	ck_assert_int_eq(gpuc_session_stop(stopped), 0);
	ck_assert_ptr_eq(gpuc_event_get_session(expect(GPUC_EVENT_END)), stopped);
	gpuc_marker_end_frame(marker, 1);

	start_daemon();
	mark_until_followed(session);
	tear_down();
}
END_TEST

START_TEST(a_watch_and_an_idle_client_outlive_a_restart)
{
	struct gpuc_client *idle;
	struct gpuc_list *devices;

	set_up();
	start_daemon();
	ck_assert_int_eq(gpuc_client_new(socket_path, &idle), 0);
	ck_assert_int_eq(gpuc_client_connect(idle), 0);
	ck_assert_int_eq(gpuc_client_watch_devices(client), 0);
	stop_daemon(SIGKILL);
	start_daemon();
	ck_assert_ptr_null(gpuc_event_get_session(expect(GPUC_EVENT_DEVICES)));
	ck_assert_int_eq(gpuc_client_list_devices(idle, &devices), 0);
	gpuc_list_free(devices);
	gpuc_client_free(idle);
	tear_down();
}
END_TEST

START_TEST(failures_are_explained)
{
	struct gpuc_request *request;
	struct gpuc_session *session = NULL;

	set_up();
	ck_assert_int_eq(gpuc_request_new(GPUC_STREAM_FRAMES, &request), 0);
	ck_assert_int_eq(gpuc_session_open(client, request, &session), -ENOENT);
	ck_assert_ptr_nonnull(strstr(gpuc_client_get_error(client), "not running"));

	start_daemon();
	ck_assert_int_eq(gpuc_request_set_counters(request, "no.such\tcounter"), 0);
	ck_assert_int_eq(gpuc_session_open(client, request, &session), -ENOENT);
	ck_assert_ptr_nonnull(strstr(gpuc_client_get_error(client), "no.such"));
	ck_assert_ptr_null(session);
	list_programs(0);
	gpuc_request_free(request);
	tear_down();
}
END_TEST

START_TEST(a_forked_child_marks_as_itself)
{
	struct gpuc_request *request;
	struct gpuc_session *session;

	set_up();
	start_daemon();
	ck_assert_int_eq(gpuc_request_new(GPUC_STREAM_FRAMES, &request), 0);
	ck_assert_int_eq(gpuc_session_open(client, request, &session), 0);
	gpuc_request_free(request);
	gpuc_marker_end_frame(marker, 1);
	expect_frame(0);

	pid_t child = fork();

	if (child == 0) {
		gpuc_marker_end_frame(marker, 1);
		gpuc_client_free(client);
		_exit(0);
	}
	ck_assert_uint_eq(gpuc_frame_get_pid(expect_frame(1)), child);
	ck_assert_int_eq(waitpid(child, NULL, 0), child);
	gpuc_marker_end_frame(marker, 1);
	ck_assert_uint_eq(gpuc_frame_get_pid(expect_frame(1)), getpid());
	tear_down();
}
END_TEST

/* It is pid 1 to itself, which is another process to the daemon. */
static void follow_self_in_sandbox(void)
{
	ck_assert_int_eq(getpid(), 1);
	ck_assert_int_eq(gpuc_client_new(NULL, &client), 0);
	follow_own_frames();
	gpuc_marker_end_frame(marker, 7);

	const struct gpuc_frame *frame = expect_frame(0);

	ck_assert_double_eq(gpuc_frame_get_time_ms(frame), 7);
	ck_assert_uint_gt(gpuc_frame_get_pid(frame), 1);
}

/* Runs it in a child, and waits for that to succeed. */
static void run_in_child(void (*run)(void))
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		run();
		_exit(0);
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}

static void enter_sandbox(void)
{
	if (unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0)
		run_in_child(follow_self_in_sandbox);
	else
		perror("skipped: cannot make namespaces");
}

START_TEST(a_process_in_a_pid_namespace_follows_itself)
{
	set_up();
	start_daemon();
	run_in_child(enter_sandbox);
	tear_down();
}
END_TEST

TEST_MAIN("session", marks_arrive_as_frames, a_call_keeps_the_events_that_pass_it,
	  stopping_drains_and_freeing_drops, a_stalled_daemon_neither_blocks_marks_nor_loses_them,
	  a_session_outlives_a_restart, a_watch_and_an_idle_client_outlive_a_restart,
	  failures_are_explained, a_forked_child_marks_as_itself,
	  a_process_in_a_pid_namespace_follows_itself)
