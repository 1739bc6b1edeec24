/* SPDX-License-Identifier: MIT */
/* Where the daemon listens. */
#pragma once

#include <sys/un.h>

#define SYSTEM_SOCKET_PATH "/run/gpuc/socket"
#define SOCKET_PATH_SIZE sizeof(((struct sockaddr_un *)0)->sun_path)

/* The user's own socket: under $XDG_RUNTIME_DIR, or under /tmp/gpuc-UID for a user without one. */
int socket_user_path(char path[SOCKET_PATH_SIZE]);

/* Returns 0 or -ENAMETOOLONG. */
int socket_address(const char *path, struct sockaddr_un *ret);

/*
 * Connects to `path`. If that is NULL: to $GPUC_SOCKET if it is set, else to the system's socket,
 * else to the user's. Never blocks. Returns a non-blocking, close-on-exec descriptor, or a negative
 * errno: -ENOENT or -ECONNREFUSED when no daemon runs, -EAGAIN when its backlog is full.
 */
int socket_connect(const char *path);

/* The same in two steps, for a thread that must not read the environment while others change it. */
struct socket_route {
	char chosen[SOCKET_PATH_SIZE + 1]; /* "" for the default sockets */
	char user[SOCKET_PATH_SIZE];       /* "" if its name is too long */
};

void socket_find_route(const char *path, struct socket_route *ret);
int socket_connect_route(const struct socket_route *route);
