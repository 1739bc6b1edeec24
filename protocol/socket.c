/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>

#include "protocol/socket.h"
#include "protocol/util.h"

int socket_user_path(char path[SOCKET_PATH_SIZE])
{
	const char *directory = secure_getenv("XDG_RUNTIME_DIR");
	int length;

	if (directory && directory[0] == '/')
		length = snprintf(path, SOCKET_PATH_SIZE, "%s/gpuc/socket", directory);
	else
		length = snprintf(path, SOCKET_PATH_SIZE, "/tmp/gpuc-%u/socket", geteuid());
	return (size_t)length < SOCKET_PATH_SIZE ? 0 : -ENAMETOOLONG;
}

int socket_address(const char *path, struct sockaddr_un *ret)
{
	size_t length = strlen(path);

	if (length >= SOCKET_PATH_SIZE)
		return -ENAMETOOLONG;
	*ret = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(ret->sun_path, path, length);
	return 0;
}

static int connect_to(const char *path)
{
	struct sockaddr_un address;
	int r = socket_address(path, &address);

	if (r < 0)
		return r;

	autoclose int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		return -errno;
	return take_fd(&fd);
}

/* Anyone can make a folder in /tmp, so check who answers. */
static int connect_to_own_daemon(void)
{
	char path[SOCKET_PATH_SIZE];
	struct ucred server;
	socklen_t size = sizeof(server);
	int r = socket_user_path(path);

	if (r < 0)
		return r;

	autoclose int fd = connect_to(path);

	if (fd < 0)
		return fd;
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &server, &size) < 0)
		return -errno;
	return server.uid == geteuid() || server.uid == 0 ? take_fd(&fd) : -EPERM;
}

int socket_connect(const char *path)
{
	if (!path)
		path = secure_getenv("GPUC_SOCKET");
	if (path && *path)
		return connect_to(path);

	int fd = connect_to(SYSTEM_SOCKET_PATH);

	return fd >= 0 || fd == -EAGAIN ? fd : connect_to_own_daemon();
}
