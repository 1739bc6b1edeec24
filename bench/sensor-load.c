/* SPDX-License-Identifier: MIT */
/* The load and the baselines for bench/sensors.sh. */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <gpuc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "bench/measure.h"

#define ROUNDS 5
#define FLOOR_TICKS 50
#define FLOOR_FILES_MAX 64
#define READING_SIZE 24

static char bytes[4096];

/* One in twenty wakes twice a second. The rest sleep, as most of a machine's processes do. */
static _Noreturn void be_one_of_a_crowd(long index)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;) {
		if (index % 20 == 0)
			usleep(500000);
		else
			pause();
	}
}

static void crowd(long processes, long descriptors)
{
	for (long i = STDERR_FILENO + 1; i < descriptors; i++)
		open("/dev/null", O_RDONLY);
	for (long i = 0; i < processes; i++) {
		pid_t pid = fork();

		if (pid < 0)
			err(EXIT_FAILURE, "fork");
		if (pid == 0)
			be_one_of_a_crowd(i);
	}
	puts("ready");
	fflush(stdout);
	pause();
}

static void reread_process(int proc, const char *pid)
{
	char path[300];

	snprintf(path, sizeof(path), "%s/fdinfo", pid);

	DIR *files = fdopendir(openat(proc, path, O_RDONLY | O_DIRECTORY));

	for (struct dirent *entry; files && (entry = readdir(files));) {
		autoclose int fd =
			*entry->d_name == '.' ? -1 : openat(dirfd(files), entry->d_name, O_RDONLY);

		if (fd >= 0 && read(fd, bytes, sizeof(bytes)) < 0)
			break;
	}
	if (files)
		closedir(files);
}

/* Prints the CPU nanoseconds of the cheapest round. */
static void reread(void)
{
	uint64_t best = UINT64_MAX;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
		DIR *proc = opendir("/proc");

		if (!proc)
			err(EXIT_FAILURE, "/proc");
		for (struct dirent *entry; (entry = readdir(proc));) {
			if (strtol(entry->d_name, NULL, 10) > 0)
				reread_process(dirfd(proc), entry->d_name);
		}
		closedir(proc);

		uint64_t cost = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start;

		best = MIN(best, cost);
	}
	printf("%ju\n", (uintmax_t)best);
}

/* Returns a socket to a new process, which passes what it gets to `output` unless that is -1. */
static int start_relay(int output, pid_t *ret)
{
	int ends[2];
	ssize_t size;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 || (*ret = fork()) < 0)
		err(EXIT_FAILURE, "relay");
	if (*ret > 0) {
		close(ends[1]);
		return ends[0];
	}
	close(ends[0]);
	while (poll(&(struct pollfd){ ends[1], POLLIN, 0 }, 1, -1) > 0 &&
	       (size = recv(ends[1], bytes, sizeof(bytes), 0)) > 0) {
		if (output >= 0)
			send(output, bytes, size, 0);
	}
	_exit(EXIT_SUCCESS);
}

/*
 * Prints the CPU nanoseconds a second of just waking and reading open files at 10 Hz. If `relays`,
 * the readings go through a second process, which is counted, to a third, which is not.
 */
static void read_floor(int count, char **paths, bool relays)
{
	pid_t client, relay = 0;
	int fds[FLOOR_FILES_MAX],
		output = relays ? start_relay(start_relay(-1, &client), &relay) : -1;

	for (int i = 0; i < count; i++)
		fds[i] = open(paths[i], O_RDONLY);
	usleep(100000);

	uint64_t start = cpu_time_of(0) + (relays ? cpu_time_of(relay) : 0);

	for (int tick = 0; tick < FLOOR_TICKS; tick++) {
		for (int i = 0; i < count; i++) {
			if (pread(fds[i], bytes, sizeof(bytes), 0) < 0)
				err(EXIT_FAILURE, "%s", paths[i]);
		}
		if (relays)
			send(output, bytes, (size_t)count * READING_SIZE, 0);
		usleep(100000);
	}

	uint64_t end = cpu_time_of(0) + (relays ? cpu_time_of(relay) : 0);

	printf("%ju\n", (uintmax_t)(end - start) * 10 / FLOOR_TICKS);
}

/* Follows use by process once a second, and prints a line for each table. */
static void follow(void)
{
	struct gpuc_client *client;
	struct gpuc_request *request;
	struct gpuc_session *session;
	const struct gpuc_event *event;

	if (gpuc_client_new(NULL, &client) < 0 ||
	    gpuc_request_new(GPUC_STREAM_PROCESSES, &request) < 0)
		errx(EXIT_FAILURE, "no daemon");
	gpuc_request_set_period_ns(request, NS_PER_S);
	if (gpuc_session_open(client, request, &session) < 0)
		errx(EXIT_FAILURE, "%s", gpuc_client_get_error(client));
	while (gpuc_client_next_event(client, -1, &event) > 0)
		dprintf(STDOUT_FILENO, "%zu\n", gpuc_event_get_usage_count(event));
}

int main(int argc, char **argv)
{
	if (argc == 4 && streq(argv[1], "crowd"))
		crowd(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
	else if (argc == 2 && streq(argv[1], "follow"))
		follow();
	else if (argc == 2 && streq(argv[1], "reread"))
		reread();
	else if (argc > 2 && argc - 2 <= FLOOR_FILES_MAX &&
		 (streq(argv[1], "floor") || streq(argv[1], "relay")))
		read_floor(argc - 2, argv + 2, streq(argv[1], "relay"));
	else
		errx(EXIT_FAILURE,
		     "usage: crowd PROCESSES DESCRIPTORS | follow | reread | floor|relay FILE...");
	return EXIT_SUCCESS;
}
