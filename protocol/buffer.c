/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <sys/socket.h>

#include "protocol/buffer.h"
#include "protocol/util.h"

#define SMALLEST_CAPACITY 1024
#define LARGEST_READ_AHEAD 65536

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

bool buffer_reserve(struct buffer *buffer, size_t room)
{
	size_t size = buffer_size(buffer);

	if (buffer->data && room <= buffer->capacity - buffer->end)
		return true;

	/* Moving is worth it only when it frees as much as it copies. */
	if (buffer->data && buffer->start >= size) {
		memcpy(buffer->data, buffer->data + buffer->start, size);
		buffer->start = 0;
		buffer->end = size;
		if (room <= buffer->capacity - size)
			return true;
	}

	size_t capacity = MAX(MAX(2 * buffer->capacity, SMALLEST_CAPACITY), buffer->end + room);
	uint8_t *data = realloc(buffer->data, capacity);

	if (!data)
		return false;
	buffer->data = data;
	buffer->capacity = capacity;
	return true;
}

void buffer_consume(struct buffer *buffer, size_t size)
{
	buffer->start += size;
	if (buffer->start == buffer->end)
		buffer->start = buffer->end = 0;
}

ssize_t buffer_receive(struct buffer *buffer, int fd)
{
	ssize_t size;

	if (!buffer_reserve(buffer, MAX(MIN(buffer->capacity / 2, LARGEST_READ_AHEAD), 1)))
		return -ENOMEM;

	size_t room = buffer->capacity - buffer->end;

	do
		size = recv(fd, buffer->data + buffer->end, room, 0);
	while (size < 0 && errno == EINTR);
	if (size < 0)
		return -errno;
	buffer->end += (size_t)size;

	/* A full read means a fast sender: make the next one larger. */
	if ((size_t)size == room && buffer->capacity < LARGEST_READ_AHEAD)
		buffer_reserve(buffer, buffer->capacity);
	return size;
}

int buffer_send(struct buffer *buffer, int fd)
{
	while (buffer_size(buffer) > 0) {
		ssize_t sent = send(fd, buffer_data(buffer), buffer_size(buffer), MSG_NOSIGNAL);

		if (sent >= 0)
			buffer_consume(buffer, (size_t)sent);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}
