/* SPDX-License-Identifier: MIT */
/*
 * Bytes that wait to be sent, kept in a memory file that the receiver also holds. If the sender
 * dies, the receiver reads the rest from there, so batching loses nothing.
 */
#pragma once

#include "protocol/buffer.h"

#define OUTBOX_CAPACITY (4U << 20) /* the usual one. Memory past it is given back after use. */
#define OUTBOX_CAPACITY_MAX (32U << 20)

struct outbox {
	struct outbox_file *file;
	int fd; /* until it has gone to the receiver, with the first bytes */
	size_t sent, capacity;
};

int outbox_open(struct outbox *outbox, size_t capacity);
void outbox_close(struct outbox *outbox);

/* Bytes that take up room. It falls to 0 once all are sent. */
size_t outbox_size(const struct outbox *outbox);

/* Appends whole, or returns -ENOBUFS. */
int outbox_append(struct outbox *outbox, const void *bytes, size_t size);

/* Sends until it is empty (0), the socket is full (-EAGAIN) or broken. Never raises SIGPIPE. */
int outbox_send(struct outbox *outbox, int socket);

/* The receiving end. It starts as INBOX_INIT. */
struct inbox {
	int fd;
	uint64_t received;
};

#define INBOX_INIT ((struct inbox){ .fd = -1 })

/*
 * As buffer_receive(), but what the sender left in its outbox comes before the end. The file is
 * untrusted: it is only ever read, in bounded pieces, and only if it is a memory file.
 */
ssize_t inbox_receive(struct inbox *inbox, struct buffer *buffer, int socket);
void inbox_close(struct inbox *inbox);
