/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "daemon/caller.h"
#include "daemon/core.h"
#include "daemon/listener.h"
#include "daemon/log.h"
#include "protocol/socket.h"

#define ACCEPTS_AT_ONCE 64

struct listener {
	uv_poll_t poll;
	struct core *core;
	int fd;
	int spare_fd; /* given up to turn a caller away when there is no descriptor left */
	char path[SOCKET_PATH_SIZE]; /* "" if the socket is systemd's */
	struct list callers;
};

/* Left waiting, it would keep the socket readable, and the loop spinning. */
static void turn_away(struct listener *listener)
{
	log_warning("out of file descriptors: refusing a connection");
	close_indirect(&listener->spare_fd);

	int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (fd >= 0)
		caller_refuse(fd, -EMFILE, "the daemon has as many connections as it can hold");
	listener->spare_fd = fcntl(listener->fd, F_DUPFD_CLOEXEC, 0);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
	struct listener *listener = poll->data;

	for (unsigned i = 0; i < ACCEPTS_AT_ONCE; i++) {
		int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

		if (fd < 0 && i == 0 && (errno == EMFILE || errno == ENFILE))
			turn_away(listener);
		if (fd < 0)
			return;
		caller_add(listener->core, &listener->callers, fd);
	}
}

/* The lock keeps two daemons that start together from removing each other's socket. */
static int lock_directory(const char *path, bool for_everyone)
{
	char copy[SOCKET_PATH_SIZE], own[SOCKET_PATH_SIZE];
	const char *directory = dirname(memcpy(copy, path, strlen(path) + 1));
	bool is_own = socket_user_path(own) == 0 && streq(own, path);
	struct stat status;

	if (mkdir(directory, 0700) == 0 && for_everyone && !is_own)
		chmod(directory, 0755);

	autoclose int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || fstat(fd, &status) < 0)
		return -errno;
	if (is_own && status.st_uid != geteuid())
		return -EPERM;

	/* Whoever can read the folder can lock it, so only the user's own is waited for. */
	flock(fd, LOCK_EX | (is_own ? 0 : LOCK_NB));
	return take_fd(&fd);
}

static int remove_dead_socket(const char *path)
{
	autoclose int fd = socket_connect(path);
	struct stat status;

	if (fd >= 0 || fd == -EAGAIN)
		return -EADDRINUSE;
	if (lstat(path, &status) < 0)
		return errno == ENOENT ? 0 : -errno;
	if (!S_ISSOCK(status.st_mode))
		return -EEXIST;
	if (fd != -ECONNREFUSED)
		return fd;
	return unlink(path) < 0 ? -errno : 0;
}

static int listen_at(const char *path, bool for_everyone)
{
	struct sockaddr_un address;
	int r = socket_address(path, &address);

	if (r == 0)
		r = remove_dead_socket(path);
	if (r < 0)
		return r;

	autoclose int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	mode_t mask = umask(for_everyone ? 0111 : 0177);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(fd, SOMAXCONN) < 0)
		r = -errno;
	umask(mask);
	return r < 0 ? r : take_fd(&fd);
}

/* It gets its name once it listens, so that whoever sees it can connect. */
static int make_socket(const char *path, bool for_everyone)
{
	char draft[SOCKET_PATH_SIZE];

	if ((size_t)snprintf(draft, sizeof(draft), "%s~", path) >= sizeof(draft))
		return -ENAMETOOLONG;

	autoclose int directory = lock_directory(path, for_everyone);
	int r = directory < 0 ? directory : remove_dead_socket(path);
	autoclose int fd = r < 0 ? r : listen_at(draft, for_everyone);

	if (fd < 0)
		return fd;
	if (link(draft, path) < 0)
		r = errno == EEXIST ? -EADDRINUSE : -errno;
	unlink(draft);
	return r < 0 ? r : take_fd(&fd);
}

static int inherit_socket(void)
{
	return sd_is_socket_unix(SD_LISTEN_FDS_START, SOCK_STREAM, 1, NULL, 0) > 0
		       ? SD_LISTEN_FDS_START
		       : -ENOTSOCK;
}

int listener_new(struct core *core, const char *path, struct listener **ret)
{
	bool inherited = sd_listen_fds(true) > 0;
	autoclose int fd = inherited ? inherit_socket() : make_socket(path, core->serves_everyone);

	if (fd < 0)
		return fd;

	struct listener *listener = calloc(1, sizeof(*listener));
	int r = listener ? uv_poll_init(core->loop, &listener->poll, fd) : -ENOMEM;

	if (r < 0) {
		free(listener);
		return r;
	}
	listener->poll.data = listener;
	listener->core = core;
	listener->spare_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	listener->fd = take_fd(&fd);
	snprintf(listener->path, sizeof(listener->path), "%s", inherited ? "" : path);
	list_init(&listener->callers);
	uv_poll_start(&listener->poll, UV_READABLE, on_readable);
	*ret = listener;
	return 0;
}

static void on_closed(uv_handle_t *handle)
{
	free(handle->data);
}

void listener_free(struct listener *listener)
{
	if (!listener)
		return;
	if (*listener->path)
		unlink(listener->path);
	uv_close((uv_handle_t *)&listener->poll, on_closed);
	close(listener->fd);
	close_indirect(&listener->spare_fd);
	callers_free(&listener->callers);
}
