/* SPDX-License-Identifier: MIT */
/* Stands where a probe would, and passes its connection through to the test that plays it. */

#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>

#include "protocol/buffer.h"
#include "protocol/socket.h"
#include "protocol/util.h"

int main(void)
{
	struct pollfd ends[] = { { STDIN_FILENO, POLLIN }, { socket_connect("probe"), POLLIN } };
	struct buffer bytes = { 0 };
	bool open = ends[1].fd >= 0 && fcntl(ends[1].fd, F_SETFL, 0) == 0;

	while (open && poll(ends, ARRAY_LENGTH(ends), -1) > 0) {
		int from = ends[0].revents ? 0 : 1;

		open = buffer_receive(&bytes, ends[from].fd) > 0 &&
		       buffer_send(&bytes, ends[!from].fd) == 0;
	}
	buffer_release(&bytes);
	return 0;
}
