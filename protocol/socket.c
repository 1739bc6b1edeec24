/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "protocol/socket.h"
#include "protocol/util.h"

/* su and sudo -E pass on another user's. A folder that root made there would lock that user out. */
static bool is_ours_to_use(const char *directory)
{
	struct stat status;

	return directory && directory[0] == '/' && stat(directory, &status) == 0 &&
	       (status.st_uid == geteuid() || status.st_mode & S_IWOTH);
}

int socket_user_path(char path[SOCKET_PATH_SIZE])
{
	const char *directory = secure_getenv("XDG_RUNTIME_DIR");
	int length;

	if (is_ours_to_use(directory))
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
static int connect_to_own_daemon(const char *path)
{
	struct ucred server;
	socklen_t size = sizeof(server);
	autoclose int fd = *path ? connect_to(path) : -ENAMETOOLONG;

	if (fd < 0)
		return fd;
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &server, &size) < 0)
		return -errno;
	return server.uid == geteuid() || server.uid == 0 ? take_fd(&fd) : -EPERM;
}

void socket_find_route(const char *path, struct socket_route *ret)
{
	if (!path)
		path = secure_getenv("GPUC_SOCKET");
	snprintf(ret->chosen, sizeof(ret->chosen), "%s", path ? path : "");
	if (socket_user_path(ret->user) < 0)
		ret->user[0] = '\0';
}

int socket_connect_route(const struct socket_route *route)
{
	if (route->chosen[0])
		return connect_to(route->chosen);

	int fd = connect_to(SYSTEM_SOCKET_PATH);

	return fd >= 0 || fd == -EAGAIN ? fd : connect_to_own_daemon(route->user);
}

int socket_connect(const char *path)
{
	struct socket_route route;

	socket_find_route(path, &route);
	return socket_connect_route(&route);
}
