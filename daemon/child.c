/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>

#include "daemon/child.h"
#include "daemon/timer.h"
#include "protocol/socket.h"
#include "protocol/util.h"

#define UNIT_SOCKETS "/run/gpuc/probes"
#define EXIT_PATIENCE_NS (2 * NS_PER_S)

struct child {
	uv_process_t process;
	struct timer *timer;
	bool exited, stopped, killed;
	void (*gone)(void *data);
	void *data;
};

static void on_closed(uv_handle_t *handle)
{
	free(handle->data);
}

static void child_free(struct child *child)
{
	timer_free(child->timer);
	uv_close((uv_handle_t *)&child->process, on_closed);
}

/* A process that is stuck in the kernel survives even SIGKILL, and is not waited for. */
static void on_timer(void *data)
{
	struct child *child = data;

	if (!child->exited && !child->killed) {
		child->killed = true;
		uv_process_kill(&child->process, SIGKILL);
		return timer_set(child->timer, now_ns() + EXIT_PATIENCE_NS);
	}
	if (child->gone)
		child->gone(child->data);
	child_free(child);
}

static void on_exited(uv_process_t *process, int64_t status, int signal)
{
	struct child *child = process->data;

	child->exited = true;
	if (child->stopped)
		timer_set(child->timer, TIMER_NOW);
}

void child_stop(struct child *child, void (*gone)(void *data), void *data)
{
	child->gone = gone;
	child->data = data;
	if (!child->stopped)
		timer_set(child->timer, child->exited ? TIMER_NOW : now_ns() + EXIT_PATIENCE_NS);
	child->stopped = true;
}

pid_t child_pid(const struct child *child)
{
	return child->process.pid;
}

static int spawn(uv_loop_t *loop, char *path, const char *sysroot, int socket, struct child **ret)
{
	char sysroot_option[] = "--sysroot";
	char *arguments[] = { path, sysroot ? sysroot_option : NULL, (char *)sysroot, NULL };
	uv_stdio_container_t descriptors[] = {
		{ .flags = UV_INHERIT_FD, .data.fd = socket },
		{ .flags = UV_IGNORE },
		{ .flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO },
	};
	/* Detached, so that Ctrl-C reaches it only through us, and it can put the hardware back. */
	uv_process_options_t options = {
		.file = path,
		.args = arguments,
		.stdio = descriptors,
		.stdio_count = ARRAY_LENGTH(descriptors),
		.flags = UV_PROCESS_DETACHED,
		.exit_cb = on_exited,
	};
	struct child *child = calloc(1, sizeof(*child));

	if (!child || !(child->timer = timer_new(loop, on_timer, child))) {
		free(child);
		return -ENOMEM;
	}
	child->process.data = child;

	int r = uv_spawn(loop, &child->process, &options);

	if (r < 0)
		child_free(child);
	else
		*ret = child;
	return r;
}

int child_start(uv_loop_t *loop, const char *name, const char *sysroot, bool may_use_unit,
		struct child **ret)
{
	const char *directory = secure_getenv("GPUC_PROBE_DIR");
	char path[PATH_MAX];
	int ends[2];

	*ret = NULL;
	snprintf(path, sizeof(path), UNIT_SOCKETS "/%s", name);
	if (may_use_unit && !directory && !sysroot && access(path, F_OK) == 0)
		return socket_connect(path);

	snprintf(path, sizeof(path), "%s/gpucd-probe-%s", directory ? directory : PKGLIBEXECDIR,
		 name);
	if (access(path, X_OK) < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;

	autoclose int ours = ends[0], theirs = ends[1];
	int r = spawn(loop, path, sysroot, theirs, ret);

	return r < 0 ? r : take_fd(&ours);
}
