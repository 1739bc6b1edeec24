/* SPDX-License-Identifier: MIT */
/*
 * Usage: delivery DAEMON-PID CLIENTS FRAMES FRAMES-A-SECOND LATENCY-MS VALUES
 *
 * A program sends ready-made frames, and libgpuc clients in another process read them. With a pid
 * of 0 there is no daemon: the program writes each frame to each client itself, which is the floor.
 * A rate of 0 is as fast as the slowest client takes them. Prints the server's CPU microseconds a
 * delivery, deliveries a second, the median and 99th percentile microseconds on the way, and
 * losses.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "bench/measure.h"
#include "protocol/message.h"
#include "protocol/socket.h"

#define CLIENTS_MAX 2000
#define VALUES_MAX 256
#define DELAYS_MAX 200000
#define IN_FLIGHT_MAX UINT64_C(1024)
#define BURST 128

static struct {
	pid_t daemon;
	unsigned clients, values;
	uint64_t frames, rate, latency_ns;
} run;

static struct shared {
	atomic_bool listening;
	_Atomic uint64_t delivered;
	uint64_t lost, delay_count;
	double delays_us[DELAYS_MAX];
} * shared;

static int pairs[CLIENTS_MAX][2];

static void note_delivery(double sent_ms)
{
	if (run.rate && shared->delay_count < DELAYS_MAX)
		shared->delays_us[shared->delay_count++] = (double)now_ns() / 1e3 - sent_ms * 1e3;
	atomic_fetch_add_explicit(&shared->delivered, 1, memory_order_relaxed);
}

static void read_client(struct gpuc_client *client)
{
	const struct gpuc_event *event;

	while (gpuc_client_next_event(client, 0, &event) > 0) {
		if (gpuc_event_get_type(event) == GPUC_EVENT_FRAME)
			note_delivery(gpuc_frame_get_end_time(gpuc_event_get_frame(event)));
		else
			shared->lost += gpuc_event_get_lost_count(event);
	}
}

static void read_pair(int fd)
{
	static struct buffer input;
	struct message message;

	buffer_receive(&input, fd);
	while (message_read(&input, MESSAGE_SIZE_MAX, &message) > 0)
		note_delivery((double)message.measured.record->end_ns / 1e6);
}

static struct gpuc_client *open_client(void)
{
	struct gpuc_client *client;
	struct gpuc_request *request;
	struct gpuc_session *session;

	if (gpuc_client_new(NULL, &client) < 0 ||
	    gpuc_request_new(GPUC_STREAM_FRAMES, &request) < 0)
		errx(EXIT_FAILURE, "out of memory");
	gpuc_request_set_counters(request, run.values ? "bench.*" : "");
	gpuc_request_set_latency_ns(request, run.latency_ns);
	if (gpuc_session_open(client, request, &session) < 0)
		errx(EXIT_FAILURE, "%s", gpuc_client_get_error(client));
	gpuc_request_free(request);
	return client;
}

static void be_clients(void)
{
	struct epoll_event events[64];
	int epoll = epoll_create1(0);

	for (unsigned i = 0; i < run.clients; i++) {
		struct gpuc_client *client = run.daemon ? open_client() : NULL;
		struct epoll_event event = { EPOLLIN,
					     .data.ptr = client ? (void *)client : pairs[i] };

		epoll_ctl(epoll, EPOLL_CTL_ADD, client ? gpuc_client_get_fd(client) : pairs[i][0],
			  &event);
	}
	shared->listening = true;

	while (shared->delivered + shared->lost < run.frames * run.clients) {
		for (int i = epoll_wait(epoll, events, ARRAY_LENGTH(events), -1); i-- > 0;) {
			if (run.daemon)
				read_client(events[i].data.ptr);
			else
				read_pair(*(int *)events[i].data.ptr);
		}
	}
	exit(EXIT_SUCCESS);
}

static int announce(void)
{
	struct buffer buffer = { 0 };
	struct message message = { MESSAGE_HELLO, .hello = { PROTOCOL_VERSION, ROLE_PROGRAM } };
	int fd = socket_connect(NULL);
	char name[32];

	if (fd < 0 || fcntl(fd, F_SETFL, 0) < 0)
		errx(EXIT_FAILURE, "no daemon");
	message_write(&buffer, &message);
	message_write(&buffer,
		      &(struct message){ MESSAGE_DEVICE, 1, .device.id = "pci-0000:03:00.0" });
	for (unsigned i = 0; i < run.values; i++) {
		snprintf(name, sizeof(name), "bench.%u", i);
		message = (struct message){ MESSAGE_COUNTER, 1,
					    .counter = { name, .scope = GPUC_SCOPE_FRAME } };
		message_write(&buffer, &message);
	}
	message_write(&buffer, &(struct message){ .type = MESSAGE_DONE, .id = 1 });
	buffer_send(&buffer, fd);

	while (buffer_receive(&buffer, fd) > 0)
		while (message_read(&buffer, MESSAGE_SIZE_MAX, &message) > 0)
			if (message.type == MESSAGE_PLAN)
				return buffer_release(&buffer), fd;
	errx(EXIT_FAILURE, "the daemon hung up");
}

static void write_frame(struct buffer *output, uint64_t index)
{
	static struct reading readings[VALUES_MAX];
	struct frame_record record = {
		.index = index,
		.end_ns = now_ns(),
		.time = value_measured(NS_PER_MS, GPUC_UNIT_NANOSECONDS),
	};

	for (unsigned i = 0; i < run.values; i++)
		readings[i] =
			(struct reading){ i, .value = value_measured((double)(index + i), 0) };
	message_write(output,
		      &(struct message){ MESSAGE_MEASURED_FRAME, 1,
					 .measured = { &record, 0, readings, run.values } });
}

static void send_frames(int fd)
{
	struct buffer output = { 0 };
	uint64_t start = now_ns();

	for (uint64_t i = 0; i < run.frames; i++) {
		if (run.rate)
			sleep_until(start + i * NS_PER_S / run.rate);
		while (!run.rate &&
		       i * run.clients > shared->delivered + IN_FLIGHT_MAX * run.clients)
			sleep_until(now_ns() + 50 * NS_PER_US);
		write_frame(&output, i);
		if (!run.rate && (i + 1) % BURST != 0 && i + 1 < run.frames)
			continue;

		for (unsigned client = 0; client < (run.daemon ? 1 : run.clients); client++) {
			struct buffer copy = output;

			buffer_send(&copy, run.daemon ? fd : pairs[client][1]);
		}
		buffer_consume(&output, buffer_size(&output));
	}
	buffer_release(&output);
}

static void parse_arguments(int argc, char **argv)
{
	if (argc != 7)
		errx(EXIT_FAILURE,
		     "usage: DAEMON-PID CLIENTS FRAMES FRAMES-A-SECOND LATENCY-MS VALUES");
	run.daemon = (pid_t)strtoul(argv[1], NULL, 10);
	run.clients = MIN(strtoul(argv[2], NULL, 10), CLIENTS_MAX);
	run.frames = strtoul(argv[3], NULL, 10);
	run.rate = strtoul(argv[4], NULL, 10);
	run.latency_ns = strtoul(argv[5], NULL, 10) * NS_PER_MS;
	run.values = MIN(strtoul(argv[6], NULL, 10), VALUES_MAX);
}

int main(int argc, char **argv)
{
	struct rlimit files;

	parse_arguments(argc, argv);
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	for (unsigned i = 0; !run.daemon && i < run.clients; i++)
		socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[i]);

	int fd = run.daemon ? announce() : -1;
	pid_t clients = fork(), server = run.daemon ? run.daemon : getpid();

	if (clients == 0)
		be_clients();
	while (!shared->listening) {
		if (waitpid(clients, NULL, WNOHANG) != 0)
			return EXIT_FAILURE;
		sleep_until(now_ns() + 10 * NS_PER_MS);
	}

	uint64_t cpu = cpu_time_of(server), start = now_ns();

	send_frames(fd);
	while (shared->delivered + shared->lost < run.frames * run.clients)
		sleep_until(now_ns() + NS_PER_MS);

	double delivered = (double)shared->delivered;

	printf("%.3f %.0f ", (double)(cpu_time_of(server) - cpu) / 1e3 / delivered,
	       delivered * 1e9 / (double)(now_ns() - start));
	printf("%.1f %.1f %ju\n", percentile(shared->delays_us, MAX(shared->delay_count, 1), 0.5),
	       percentile(shared->delays_us, MAX(shared->delay_count, 1), 0.99),
	       (uintmax_t)shared->lost);
	return waitpid(clients, NULL, 0) < 0;
}
