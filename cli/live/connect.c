/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/live/connect.h"
#include "protocol/util.h"

#define READY_FD 3
#define START_ATTEMPTS 100
#define START_PAUSE_NS (20 * NS_PER_MS)

int print_client_error(const struct gpuc_client *client)
{
	return print_error("%s", gpuc_client_get_error(client));
}

/* It may outlive us, so it holds none of our descriptors, and no terminal can signal it. */
static int spawn_daemon(const char *path, int log_fd, int ready_fd, pid_t *ret)
{
	const char *arguments[] = { "gpucd", "--transient", "--ready-fd", "3", NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, log_fd, STDERR_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ready_fd, READY_FD);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_addclosefrom_np(&actions, READY_FD + 1);

	int error = posix_spawnp(ret, path, &actions, &attributes, (char **)arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return -error;
}

static char *last_words(int log_fd)
{
	char text[1024];
	off_t end = lseek(log_fd, 0, SEEK_END), kept = sizeof(text) - 1;
	ssize_t size = pread(log_fd, text, sizeof(text) - 1, MAX(end - kept, 0));

	while (size > 0 && text[size - 1] == '\n')
		size--;
	if (size <= 0)
		return text_printf("cannot start gpucd: it ended without saying why");
	text[size] = '\0';

	const char *newline = strrchr(text, '\n');

	return text_printf("cannot start gpucd: %s", newline ? newline + 1 : text);
}

/* Returns why not, or NULL: also if another was in its place, which may be starting or leaving. */
static char *start_daemon(void)
{
	const char *path = getenv("GPUC_DAEMON");
	autoclose int log_fd = memfd_create("gpucd-log", MFD_CLOEXEC);
	int ready[2], status = 0;
	char byte;
	pid_t pid;

	if (log_fd < 0 || pipe2(ready, O_CLOEXEC) < 0)
		return text_printf("cannot start gpucd: %s", strerror(errno));
	if (!path || !*path)
		path = BINDIR "/gpucd";

	autoclose int ready_fd = ready[0];
	int r = spawn_daemon(path, log_fd, ready[1], &pid);

	close(ready[1]);
	if (r < 0)
		return text_printf("gpucd is not running, and %s cannot be started: %s", path,
				   strerror(-r));
	if (read(ready_fd, &byte, 1) == 1)
		return NULL;
	if (waitpid(pid, &status, 0) == pid && status != 0)
		return last_words(log_fd);
	sleep_until(now_ns() + START_PAUSE_NS);
	return NULL;
}

/* Returns why not, or NULL. */
static char *reach_daemon(struct gpuc_client *client)
{
	const char *named = getenv("GPUC_SOCKET");
	char *why = NULL;
	int r;

	for (int attempt = 0; !why && (r = gpuc_client_connect(client)) < 0; attempt++) {
		bool absent = r == -ENOENT || r == -ECONNREFUSED || r == -ECONNRESET;

		if (absent && !(named && *named) && attempt < START_ATTEMPTS)
			why = start_daemon();
		else
			why = text_cleaned(gpuc_client_get_error(client));
	}
	return why;
}

struct gpuc_client *try_to_connect(char **why)
{
	struct gpuc_client *client = NULL;
	int r = gpuc_client_new(NULL, &client);

	*why = r < 0 ? text_printf("cannot connect to gpucd: %s", strerror(-r))
		     : reach_daemon(client);
	if (!*why)
		return client;
	gpuc_client_free(client);
	return NULL;
}

struct gpuc_client *connect_to_daemon(void)
{
	autofree char *why = NULL;
	struct gpuc_client *client = try_to_connect(&why);

	if (!client)
		print_error("%s", why);
	return client;
}

struct gpuc_request *make_request(enum gpuc_stream stream, const char *device, const char *counters,
				  uint32_t flags)
{
	struct gpuc_request *request = NULL;
	const char *option = "--device";

	if (gpuc_request_new(stream, &request) < 0)
		out_of_memory();
	if (!isatty(STDIN_FILENO))
		flags &= ~GPUC_REQUEST_INTERACTIVE;
	gpuc_request_set_flags(request, flags);

	int r = gpuc_request_set_device(request, device);

	if (r == 0) {
		option = "--counters";
		r = gpuc_request_set_counters(request, counters);
	}
	if (r == 0)
		return request;
	print_error("%s: %s", option, r == -EMSGSIZE ? "the value is too long" : strerror(-r));
	gpuc_request_free(request);
	return NULL;
}

/* Only a session of frames spans devices. */
int print_lacking_counters(struct gpuc_client *client, const char *counters)
{
	autorequest struct gpuc_request *request =
		must(make_request(GPUC_STREAM_FRAMES, NULL, counters, 0));
	struct gpuc_session *session;

	if (gpuc_session_open(client, request, &session) < 0)
		return print_client_error(client);
	gpuc_session_free(session);
	return print_error("no one device has all of these counters; see 'gpuc counters'");
}

size_t device_index(const struct gpuc_list *devices, const char *id)
{
	const struct gpuc_device *device;
	size_t index = 0;

	while ((device = gpuc_list_get_device(devices, index)) &&
	       strcasecmp(gpuc_device_get_id(device), id) != 0)
		index++;
	return index;
}

const struct gpuc_device *find_device(const struct gpuc_list *devices, const char *name)
{
	char *end;
	size_t index = strtoul(name, &end, 10);
	const struct gpuc_device *device =
		gpuc_list_get_device(devices, *end ? device_index(devices, name) : index);

	if (!device)
		print_error("no device '%s'; see 'gpuc devices'", name);
	return device;
}
