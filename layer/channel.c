/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "counters/lock.h"
#include "layer/channel.h"
#include "protocol/array.h"
#include "protocol/outbox.h"

/* Past CONGESTED_SIZE, frames are only queued for a daemon that is still reading. */
#define CONGESTED_SIZE (2U << 20)
#define FULL_SIZE (OUTBOX_CAPACITY_MAX - CONGESTED_SIZE)
#define STALL_NS NS_PER_S

/*
 * The program may close a descriptor and get its number for a file of its own, so one is only used
 * while it still names the same file. Zero is closed.
 */
struct descriptor {
	int fd;
	dev_t device;
	ino_t inode;
};

static struct {
	pthread_mutex_t lock;
	uint64_t number, last_number;
	struct descriptor socket, memory;
	struct descriptor bell,
		button; /* a socket pair, since an eventfd has no inode of its own */
	struct outbox outbox;
	struct buffer encoded;
	uint64_t progress_ns; /* when the socket last took something */
	atomic_bool is_congested, is_blocked;
} self;

static struct descriptor descriptor_keep(int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return (struct descriptor){ 0 };
	return (struct descriptor){ fd, status.st_dev, status.st_ino };
}

static bool is_ours(const struct descriptor *kept)
{
	if (!kept->inode)
		return false;

	struct descriptor now = descriptor_keep(kept->fd);

	return now.device == kept->device && now.inode == kept->inode;
}

static void descriptor_close(struct descriptor *kept)
{
	if (is_ours(kept))
		close(kept->fd);
	*kept = (struct descriptor){ 0 };
}

void channel_lock(void)
{
	pthread_mutex_lock(&self.lock);
}

void channel_unlock(void)
{
	pthread_mutex_unlock(&self.lock);
}

/*
 * poll() goes by number. If the program closed the bell and at once got its number for a quiet
 * file, nothing could wake the thread. So it takes the last that a new process has room for.
 */
static int move_up(int fd)
{
	int moved = fcntl(fd, F_DUPFD_CLOEXEC, 63);

	if (moved < 0)
		return fd;
	close(fd);
	return moved;
}

static int open_descriptors(const struct socket_route *route)
{
	int pair[2], r = socket_connect_route(route);

	if (r < 0)
		return r;
	self.socket = descriptor_keep(r);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) < 0)
		return -errno;
	self.bell = descriptor_keep(move_up(pair[0]));
	self.button = descriptor_keep(pair[1]);
	r = outbox_open(&self.outbox, OUTBOX_CAPACITY_MAX);
	if (r == 0)
		self.memory = descriptor_keep(self.outbox.fd);
	return r;
}

int channel_open(const struct socket_route *route)
{
	autounlock pthread_mutex_t *lock = hold(&self.lock);
	int r = open_descriptors(route);

	if (r == 0)
		self.number = ++self.last_number;
	return r;
}

void channel_close(void)
{
	autounlock pthread_mutex_t *lock = hold(&self.lock);

	descriptor_close(&self.socket);
	descriptor_close(&self.bell);
	descriptor_close(&self.button);
	descriptor_close(&self.memory);
	self.outbox.fd = -1; /* That was `memory`. */
	outbox_close(&self.outbox);
	buffer_release(&self.encoded);
	self.number = 0;
	self.is_congested = self.is_blocked = false;
}

uint64_t channel_number(void)
{
	return self.number;
}

bool channel_has_lost_descriptors(void)
{
	autounlock pthread_mutex_t *lock = hold(&self.lock);

	return self.number &&
	       !(is_ours(&self.socket) && is_ours(&self.bell) && is_ours(&self.button));
}

static void ring(void)
{
	if (is_ours(&self.button))
		send(self.button.fd, "", 1, MSG_NOSIGNAL);
}

void channel_wake(void)
{
	autounlock pthread_mutex_t *lock = hold(&self.lock);

	ring();
}

int channel_send(uint64_t number, const struct message *message)
{
	autounlock pthread_mutex_t *lock = hold(&self.lock);
	int r = number && number == self.number ? message_write(&self.encoded, message) : -ENOTCONN;

	if (r < 0)
		return r;
	r = outbox_append(&self.outbox, buffer_data(&self.encoded), buffer_size(&self.encoded));
	array_clear(&self.encoded);
	if (r < 0 && is_ours(&self.socket))
		shutdown(self.socket.fd, SHUT_RDWR); /* Starting afresh is better than a hole. */
	if (outbox_size(&self.outbox) > CONGESTED_SIZE)
		self.is_congested = true;
	return r;
}

bool channel_is_congested(void)
{
	return self.is_congested;
}

bool channel_is_full(void)
{
	if (!self.is_congested)
		return false;

	autounlock pthread_mutex_t *lock = hold(&self.lock);

	return self.number && (outbox_size(&self.outbox) > FULL_SIZE ||
			       (self.is_blocked && now_ns() - self.progress_ns > STALL_NS));
}

static void send_queued(void)
{
	size_t sent_before = self.outbox.sent;
	bool is_blocked = outbox_send(&self.outbox, self.socket.fd) == -EAGAIN;

	if (!self.is_blocked || self.outbox.sent != sent_before)
		self.progress_ns = now_ns();
	if (!is_blocked)
		self.is_congested = false;
	if (!atomic_exchange(&self.is_blocked, is_blocked) && is_blocked)
		ring();
}

void channel_flush(void)
{
	autounlock pthread_mutex_t *lock = hold(&self.lock);

	if (!self.number || !outbox_size(&self.outbox))
		return;
	if (is_ours(&self.socket))
		send_queued();
	else
		ring();
}

int channel_receive(struct buffer *input)
{
	channel_flush();

	struct pollfd fds[] = { { self.socket.fd, self.is_blocked ? POLLIN | POLLOUT : POLLIN, 0 },
				{ self.bell.fd, POLLIN, 0 } };
	char rings[64];

	poll(fds, ARRAY_LENGTH(fds), -1);
	if (channel_has_lost_descriptors())
		return -EBADF;
	if (fds[1].revents)
		recv(self.bell.fd, rings, sizeof(rings), 0);

	ssize_t size = fds[0].revents & ~POLLOUT ? buffer_receive(input, self.socket.fd) : -EAGAIN;

	return size > 0 || size == -EAGAIN ? 0 : -ECONNRESET;
}
