/* SPDX-License-Identifier: MIT */
/* The process and its socket. The main thread only listens, so no driver can hold up the exit. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include "daemon/probes/harness.h"
#include "protocol/text.h"

#define DAEMON_FD STDIN_FILENO
#define RESTORE_TIMEOUT_S 2

static const struct source *this_source;
static const char *sysroot = "";

const char *probe_name(void)
{
	return this_source->name;
}

const char *probe_sysroot(void)
{
	return sysroot;
}

/* Not exit(): a vendor library's destructors would wait for a hung read. */
static _Noreturn void leave(int status)
{
	static atomic_flag leaving = ATOMIC_FLAG_INIT;

	while (atomic_flag_test_and_set(&leaving))
		pause();
	alarm(RESTORE_TIMEOUT_S);
	if (this_source && this_source->restore)
		this_source->restore();
	_exit(status);
}

void probe_give_up(const char *what, int error)
{
	warnx("%s: %s", what, strerror(error));
	leave(EXIT_FAILURE);
}

void *must(void *allocation)
{
	if (!allocation)
		probe_give_up("cannot go on", ENOMEM);
	return allocation;
}

void probe_start_thread(void *(*run)(void *), void *data)
{
	pthread_t thread;
	int error = pthread_create(&thread, NULL, run, data);

	if (error)
		probe_give_up("cannot start a thread", error);
	pthread_detach(thread);
}

void probe_write(struct buffer *output, const struct message *message)
{
	int r = message_write(output, message);

	if (r < 0)
		probe_give_up("cannot write a message", -r);
}

/* A driver may have written the texts, and the daemon hangs up on unclean ones. */
void probe_write_counter(struct buffer *output, uint32_t feed_id,
			 const struct counter_info *counter)
{
	struct message message = { MESSAGE_COUNTER, feed_id, .counter = *counter };
	char name[NAME_SIZE], description[TEXT_SIZE];

	text_clean(name, sizeof(name), counter->name);
	text_clean(description, sizeof(description),
		   counter->description ? counter->description : "");
	message.counter.name = name;
	message.counter.description = description;
	probe_write(output, &message);
}

void probe_flush(struct buffer *output, const atomic_bool *cancelled)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	if (!(cancelled && *cancelled) && buffer_send(output, DAEMON_FD) < 0)
		leave(EXIT_SUCCESS);
	pthread_mutex_unlock(&lock);
	array_clear(output);
}

static void send_now(struct message message)
{
	struct buffer output = { 0 };

	probe_write(&output, &message);
	probe_flush(&output, NULL);
	buffer_release(&output);
}

static void *run_discovery(void *unused)
{
	bool applies = this_source->reads_sysroot || !*sysroot;

	if (applies)
		feeds_discover(this_source);
	send_now((struct message){ .type = MESSAGE_DONE });

	/* On the lanes' grid, where the processor wakes anyway. */
	while (applies && this_source->rediscover_ns) {
		sleep_until(tick_after(now_ns(), this_source->rediscover_ns));
		feeds_discover(this_source);
	}
	return NULL;
}

static void receive(struct buffer *input)
{
	struct message message;
	int r;

	if (buffer_receive(input, DAEMON_FD) <= 0)
		leave(EXIT_SUCCESS);
	while ((r = message_read(input, MESSAGE_SIZE_MAX, &message)) > 0) {
		if (message.type == MESSAGE_ERROR)
			warnx("%s", message.error.text);
		else
			feeds_dispatch(&message);
	}
	if (r < 0)
		probe_give_up("cannot understand the daemon", -r);
}

static int catch_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

static void read_arguments(int argc, char **argv)
{
	struct stat input;

	if (argc == 3 && streq(argv[1], "--sysroot"))
		sysroot = argv[2];
	else if (argc != 1)
		errx(EXIT_FAILURE, "the only option is --sysroot DIR");
	if (fstat(DAEMON_FD, &input) < 0 || !S_ISSOCK(input.st_mode))
		errx(EXIT_FAILURE, "this program is started by gpucd, not by hand");
}

void probe_main(const struct source *source, int argc, char **argv)
{
	struct pollfd events[] = { { DAEMON_FD, POLLIN, 0 }, { catch_signals(), POLLIN, 0 } };
	struct buffer input = { 0 };

	read_arguments(argc, argv);
	this_source = source;

	/* A lane waits for a slow daemon, and misses ticks, rather than queue without end. */
	fcntl(DAEMON_FD, F_SETFL, 0);
	send_now((struct message){ .type = MESSAGE_HELLO,
				   .hello = { PROTOCOL_VERSION, ROLE_PROBE, (uint64_t)getpid() } });
	probe_start_thread(run_discovery, NULL);

	for (;;) {
		if (poll(events, ARRAY_LENGTH(events), -1) < 0)
			continue;
		if (events[1].revents)
			leave(EXIT_SUCCESS);
		receive(&input);
	}
}
