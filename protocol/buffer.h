/* SPDX-License-Identifier: MIT */
/* A queue of bytes that keeps its memory, so a steady stream allocates nothing. Zero is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct buffer {
	uint8_t *data;
	size_t start, end, capacity;
};

static inline size_t buffer_size(const struct buffer *buffer)
{
	return buffer->end - buffer->start;
}

static inline void *buffer_data(const struct buffer *buffer)
{
	return buffer->data ? buffer->data + buffer->start : NULL;
}

void buffer_release(struct buffer *buffer);

/* Makes room to append this much. Earlier bytes may move. */
bool buffer_reserve(struct buffer *buffer, size_t room);

/* Appends uninitialised bytes and returns them, or NULL. Earlier bytes may move. */
static inline void *buffer_extend(struct buffer *buffer, size_t size)
{
	if (size >= buffer->capacity - buffer->end && !buffer_reserve(buffer, size))
		return NULL;
	buffer->end += size;
	return buffer->data + buffer->end - size;
}

/* Drops bytes from the front. They stay readable until the buffer next grows. */
void buffer_consume(struct buffer *buffer, size_t size);

/* Receives once. Returns the byte count, 0 at the end, or a negative errno such as -EAGAIN. */
ssize_t buffer_receive(struct buffer *buffer, int fd);

/* Sends until it is empty (0), the socket is full (-EAGAIN) or broken. Never raises SIGPIPE. */
int buffer_send(struct buffer *buffer, int fd);
