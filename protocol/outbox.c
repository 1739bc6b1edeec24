/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "protocol/outbox.h"
#include "protocol/util.h"

#define RECOVERY_STEP 65536

/* It is consistent after every single store, since the sender may die at any of them. */
struct outbox_file {
	_Atomic uint64_t position; /* of the first byte, in the whole stream */
	_Atomic uint64_t size;
	uint8_t bytes[];
};

union descriptor_message {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

int outbox_open(struct outbox *outbox, size_t capacity)
{
	size_t size = sizeof(*outbox->file) + capacity;
	autoclose int fd = memfd_create("gpuc-outbox", MFD_CLOEXEC);

	if (fd < 0 || ftruncate(fd, (off_t)size) < 0)
		return -errno;

	void *file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (file == MAP_FAILED)
		return -errno;
	*outbox = (struct outbox){ .file = file, .fd = take_fd(&fd), .capacity = capacity };
	return 0;
}

void outbox_close(struct outbox *outbox)
{
	if (!outbox->file)
		return;
	munmap(outbox->file, sizeof(*outbox->file) + outbox->capacity);
	close_indirect(&outbox->fd);
	*outbox = (struct outbox){ 0 };
}

size_t outbox_size(const struct outbox *outbox)
{
	return MIN(outbox->file->size, outbox->capacity);
}

int outbox_append(struct outbox *outbox, const void *bytes, size_t size)
{
	size_t used = outbox_size(outbox);

	if (size > outbox->capacity - used)
		return -ENOBUFS;
	memcpy(outbox->file->bytes + used, bytes, size);
	atomic_store_explicit(&outbox->file->size, used + size, memory_order_release);
	return 0;
}

static ssize_t send_once(struct outbox *outbox, int socket, size_t size)
{
	struct iovec bytes = { outbox->file->bytes + outbox->sent, size };
	struct msghdr message = { .msg_iov = &bytes, .msg_iovlen = 1 };
	union descriptor_message control = { .room = { 0 } };

	if (outbox->fd >= 0) {
		control.header.cmsg_len = CMSG_LEN(sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &outbox->fd, sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}

	ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL);

	if (sent < 0)
		return -errno;
	if (outbox->fd >= 0)
		close(take_fd(&outbox->fd));
	return sent;
}

int outbox_send(struct outbox *outbox, int socket)
{
	size_t size = outbox_size(outbox);

	while (outbox->sent < size) {
		ssize_t sent = send_once(outbox, socket, size - outbox->sent);

		if (sent >= 0)
			outbox->sent += (size_t)sent;
		else if (sent != -EINTR)
			return (int)sent;
	}
	outbox->file->size = 0;
	outbox->file->position += size;
	outbox->sent = 0;
	if (size > OUTBOX_CAPACITY)
		madvise((char *)outbox->file + OUTBOX_CAPACITY, size - OUTBOX_CAPACITY,
			MADV_REMOVE);
	return 0;
}

/* Keeps one memory file, and closes whatever else came. Only such files have seals to ask for. */
static void take_descriptors(struct inbox *inbox, const struct cmsghdr *control)
{
	for (size_t i = 0; CMSG_LEN((i + 1) * sizeof(int)) <= control->cmsg_len; i++) {
		int fd;

		memcpy(&fd, CMSG_DATA(control) + i * sizeof(int), sizeof(int));
		if (inbox->fd < 0 && fcntl(fd, F_GET_SEALS) >= 0)
			inbox->fd = fd;
		else
			close(fd);
	}
}

static ssize_t receive_first_byte(struct inbox *inbox, struct buffer *buffer, int socket)
{
	union descriptor_message control;
	uint8_t byte, *to;
	struct iovec bytes = { &byte, 1 };
	struct msghdr message = { .msg_iov = &bytes,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	ssize_t size = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);

	if (size <= 0)
		return size < 0 ? -errno : 0;
	if (CMSG_FIRSTHDR(&message) && control.header.cmsg_type == SCM_RIGHTS)
		take_descriptors(inbox, &control.header);
	to = buffer_extend(buffer, 1);
	if (!to)
		return -ENOMEM;
	*to = byte;
	size = buffer_receive(buffer, socket);
	return 1 + MAX(size, 0);
}

static ssize_t recover(struct inbox *inbox, struct buffer *buffer)
{
	struct {
		uint64_t position, size;
	} file;

	if (pread(inbox->fd, &file, sizeof(file), 0) != sizeof(file))
		return 0;

	uint64_t offset = inbox->received - file.position;

	if (file.size > OUTBOX_CAPACITY_MAX || offset >= file.size)
		return 0;

	size_t size = MIN(file.size - offset, RECOVERY_STEP);
	void *to = buffer_extend(buffer, size);

	if (!to)
		return -ENOMEM;
	if (pread(inbox->fd, to, size, (off_t)(sizeof(file) + offset)) != (ssize_t)size) {
		buffer->end -= size;
		return 0;
	}
	return (ssize_t)size;
}

ssize_t inbox_receive(struct inbox *inbox, struct buffer *buffer, int socket)
{
	ssize_t size = inbox->received ? buffer_receive(buffer, socket)
				       : receive_first_byte(inbox, buffer, socket);

	/* A peer that dies with unread input resets the connection. */
	if ((size == 0 || size == -ECONNRESET) && inbox->fd >= 0)
		size = recover(inbox, buffer);
	if (size > 0)
		inbox->received += (size_t)size;
	return size;
}

void inbox_close(struct inbox *inbox)
{
	close_indirect(&inbox->fd);
	inbox->fd = -1;
}
