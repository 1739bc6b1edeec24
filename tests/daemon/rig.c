/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "protocol/socket.h"
#include "tests/daemon/rig.h"

#define PATIENCE_MS 60000
#define READINGS_MAX 8

/* Check records every passed assertion, which is too slow for each message. */
#define require(condition)                                                                         \
	((condition) ? (void)0 : ck_abort_msg("%s: %s", #condition, strerror(errno)))

struct rig rig;
static int probe_listener = -1;
static struct end *ends[4096], *running_probe;

const char *rig_path(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", rig.folder, name);
	return path;
}

static void await(int fd, short events)
{
	require(poll(&(struct pollfd){ fd, events, 0 }, 1, PATIENCE_MS) == 1);
}

static void run_daemon(int ready_fd)
{
	char ready[16];

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (rig.file_limit)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ rig.file_limit, rig.file_limit });
	if (rig.preload)
		setenv("LD_PRELOAD", rig.preload, true);
	snprintf(ready, sizeof(ready), "%d", dup(ready_fd));
	setenv("GPUC_PROBE_DIR", rig.folder, true);
	if (chdir(rig.folder) == 0)
		execlp("gpucd", "gpucd", "--socket=socket", "--bus=none", "--sysroot=.",
		       "--config=settings", "--ready-fd", ready, NULL);
	_exit(EXIT_FAILURE);
}

static void listen_for_probe(void)
{
	char relay[PATH_MAX];
	struct sockaddr_un address;

	snprintf(relay, sizeof(relay), "%s/tests/daemon/relay", getenv("GPUC_BUILD"));
	require(symlink(relay, rig_path("gpucd-probe-drm")) == 0);
	probe_listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	require(socket_address(rig_path("probe"), &address) == 0);
	require(bind(probe_listener, (struct sockaddr *)&address, sizeof(address)) == 0);
	require(listen(probe_listener, 8) == 0);
}

void rig_start(const char *settings, const struct feed_script *probe)
{
	int ready[2];
	char byte;

	snprintf(rig.folder, sizeof(rig.folder), "/tmp/gpuc-rig-XXXXXX");
	require(mkdtemp(rig.folder) && chmod(rig.folder, 0755) == 0);

	autoclose int file = open(rig_path("settings"), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

	require(dprintf(file, "%s", settings) >= 0 && pipe2(ready, O_CLOEXEC) == 0);
	if (probe)
		listen_for_probe();
	rig.daemon = fork();
	if (rig.daemon == 0)
		run_daemon(ready[1]);
	close(ready[1]);
	require(read(ready[0], &byte, 1) == 1);
	close(ready[0]);
	if (probe)
		rig_accept_probe(probe);
}

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

void rig_stop(void)
{
	int status;

	for (size_t i = 0; i < ARRAY_LENGTH(ends); i++)
		if (ends[i])
			hang_up(ends[i]);
	close_indirect(&probe_listener);
	kill(rig.daemon, SIGTERM);
	require(waitpid(rig.daemon, &status, 0) == rig.daemon);
	nftw(rig.folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
	ck_assert_int_eq(status, 0);
}

static struct end *end_new(int fd)
{
	require(fd >= 0 && (size_t)fd < ARRAY_LENGTH(ends));
	ends[fd] = calloc(1, sizeof(struct end));
	ends[fd]->fd = fd;
	return ends[fd];
}

void hang_up(struct end *end)
{
	if (end == running_probe)
		running_probe = NULL;
	ends[end->fd] = NULL;
	close(end->fd);
	buffer_release(&end->input);
	free(end);
}

/* Like any peer, it learns that the daemon has hung up when it next listens. */
void say(struct end *end, struct message message)
{
	struct buffer output = { 0 };

	require(message_write(&output, &message) == 0);
	while (buffer_send(&output, end->fd) == -EAGAIN)
		await(end->fd, POLLOUT);
	buffer_release(&output);
}

bool hear(struct end *end, struct message *ret)
{
	int r;

	while ((r = message_read(&end->input, MESSAGE_SIZE_MAX, ret)) == 0) {
		await(end->fd, POLLIN);
		if (buffer_receive(&end->input, end->fd) <= 0)
			return false;
	}
	require(r == 1);
	return true;
}

struct message expect(struct end *end, enum message_type type)
{
	struct message message;

	do
		require(hear(end, &message));
	while (message.type != type &&
	       (message.type == MESSAGE_COUNTER || message.type == MESSAGE_PLAN));
	if (message.type != type)
		ck_abort_msg("expected message %d, got %d %s", type, message.type,
			     message.type == MESSAGE_ERROR ? message.error.text : "");
	return message;
}

void expect_error(struct end *end, int code, const char *part_of_text)
{
	struct error error = expect(end, MESSAGE_ERROR).error;

	ck_assert_msg(error.code == (uint32_t)code && strstr(error.text, part_of_text), "%u: %s",
		      error.code, error.text);
}

void expect_silence(struct end *client)
{
	say(client, (struct message){ .type = MESSAGE_CLOSE, .id = UINT32_MAX });
	require(expect(client, MESSAGE_DONE).id == UINT32_MAX);
}

static void announce(struct end *end, const struct feed_script *feed)
{
	say(end, (struct message){ MESSAGE_DEVICE, 1,
				   .device = { DEVICE, "Card", "test", "", "raw." } });
	if (feed->slots)
		say(end,
		    (struct message){ MESSAGE_BLOCK, 1, .block = { "B", .slots = feed->slots } });
	for (size_t i = 0; i < feed->counter_count; i++)
		say(end, (struct message){ MESSAGE_COUNTER, 1, .counter = feed->counters[i] });
	say(end, (struct message){ .type = MESSAGE_DONE, .id = 1 });
}

struct end *rig_accept_silent_probe(void)
{
	await(probe_listener, POLLIN);
	running_probe = end_new(accept4(probe_listener, NULL, NULL, SOCK_CLOEXEC));
	return running_probe;
}

struct end *rig_accept_probe(const struct feed_script *feed)
{
	rig_accept_silent_probe();
	say(running_probe,
	    (struct message){ MESSAGE_HELLO, .hello = { PROTOCOL_VERSION, ROLE_PROBE } });
	if (feed)
		announce(running_probe, feed);
	say(running_probe, (struct message){ .type = MESSAGE_DONE });
	return running_probe;
}

struct end *rig_await_probe(const struct feed_script *feed, struct plan *ret)
{
	struct message message;

	for (;;) {
		if (!running_probe || !hear(running_probe, &message))
			rig_accept_probe(feed);
		else if (message.type == MESSAGE_PLAN && message.plan.entry_count > 0)
			break;
	}
	*ret = message.plan;
	return running_probe;
}

struct end *connect_only(uid_t uid)
{
	uid_t own = geteuid();
	int fd;

	require(seteuid(uid) == 0);
	while ((fd = socket_connect(rig_path("socket"))) == -EAGAIN)
		usleep(1000);
	require(seteuid(own) == 0);
	return end_new(fd);
}

struct end *connect_as(uid_t uid, enum role role, uint64_t tag)
{
	struct end *end = connect_only(uid);

	say(end, (struct message){ MESSAGE_HELLO, .hello = { PROTOCOL_VERSION, role, tag } });
	expect(end, MESSAGE_HELLO);
	return end;
}

struct end *connect_client(void)
{
	return connect_as(geteuid(), ROLE_CLIENT, 0);
}

struct end *connect_program(uid_t uid, uint64_t tag, const struct feed_script *feed)
{
	struct end *program = connect_as(uid, ROLE_PROGRAM, tag);

	announce(program, feed);
	expect(program, MESSAGE_PLAN);
	return program;
}

void ask(struct end *client, uint32_t id, struct request request)
{
	say(client, (struct message){ MESSAGE_OPEN, id, .request = request });
}

struct granted open_session(struct end *client, uint32_t id, struct request request)
{
	ask(client, id, request);
	return expect(client, MESSAGE_GRANTED).granted;
}

static uint32_t make_readings(struct reading *readings, const double *numbers, size_t count)
{
	uint32_t made = 0;

	for (uint32_t i = 0; i < count && made < READINGS_MAX; i++)
		if (!isnan(numbers[i]))
			readings[made++] =
				(struct reading){ i, .value = value_measured(numbers[i], 0) };
	return made;
}

void send_frame(struct end *program, uint64_t index, uint64_t slice, const double *numbers,
		size_t count)
{
	struct reading readings[READINGS_MAX];
	uint64_t now = now_ns();
	struct frame_record record = {
		.index = index,
		.begin_ns = now,
		.cpu_interval_ns = 4 * NS_PER_MS,
		.gpu = { now - NS_PER_MS, now },
		.time = value_measured(NS_PER_MS, GPUC_UNIT_NANOSECONDS),
	};
	struct measured_frame frame = {
		&record, slice, readings, make_readings(readings, numbers, count), &record.gpu, 1,
	};

	say(program, (struct message){ MESSAGE_MEASURED_FRAME, 1, .measured = frame });
}

void send_readings(struct end *probe, struct interval time, uint64_t slice, const double *numbers,
		   size_t count)
{
	struct reading readings[READINGS_MAX];
	struct readings batch = { time, slice, readings, make_readings(readings, numbers, count) };

	say(probe, (struct message){ MESSAGE_READINGS, 1, .readings = batch });
}
