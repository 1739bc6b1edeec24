/* SPDX-License-Identifier: MIT */
#include "cli/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "protocol/util.h"

#define HEADER_START "{\"type\":\"header\""

static char *volatile unfinished;

static void discard_unfinished(void)
{
	if (unfinished)
		unlink(unfinished);
}

static void discard_and_die(int number)
{
	discard_unfinished();
	raise(number);
}

static void discard_if_stopped(char *path)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGXFSZ };
	const struct sigaction action = { .sa_handler = discard_and_die, .sa_flags = SA_RESETHAND };
	struct sigaction earlier;

	unfinished = path;
	atexit(discard_unfinished);
	for (size_t i = 0; i < ARRAY_LENGTH(signals); i++)
		if (sigaction(signals[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
}

static bool is_input(const struct stat *status, const char *input)
{
	struct stat other;

	if ((streq(input, "-") ? fstat(STDIN_FILENO, &other) : stat(input, &other)) < 0)
		return false;
	return S_ISREG(other.st_mode) && other.st_dev == status->st_dev &&
	       other.st_ino == status->st_ino;
}

static bool is_recording(const char *path)
{
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	char start[sizeof(HEADER_START)] = "";

	return fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 && streq(start, HEADER_START);
}

static mode_t usual_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* A link is followed, so that the file it names is the one replaced. */
static FILE *open_temporary(struct output *output, const struct stat *existing)
{
	output->target = existing ? realpath(output->path, NULL) : strdup(output->path);
	if (!output->target || (existing && access(output->target, W_OK) < 0))
		return NULL;

	int folder_length = (int)(basename(output->target) - output->target);
	char *temporary = text_printf("%.*s.gpuc-XXXXXX", folder_length, output->target);
	int fd = mkostemp(temporary, O_CLOEXEC);

	output->temporary = temporary;
	if (fd < 0)
		return NULL;
	discard_if_stopped(temporary);
	fchmod(fd, existing ? existing->st_mode & 0777 : usual_mode());
	return must(fdopen(fd, "w"));
}

int output_open(struct output *output, const char *path, const char *input)
{
	bool standard = !path || streq(path, "-");
	struct stat status;
	bool exists = (standard ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) == 0;

	*output = (struct output){ .path = standard ? "standard output" : path };
	if (exists && is_input(&status, input))
		return -print_error("%s is the recording itself; name another output",
				    output->path);
	if (standard)
		output->stream = stdout;
	else if (exists && !S_ISREG(status.st_mode))
		output->stream = fopen(path, "we");
	else if (exists && is_recording(path))
		return -print_error("%s is a recording; name another output, or remove it", path);
	else
		output->stream = open_temporary(output, exists ? &status : NULL);
	if (output->stream)
		return 0;
	print_error("cannot write %s: %s", path, strerror(errno));
	free(output->target);
	free(output->temporary);
	return -1;
}

static int complete(struct output *output)
{
	if (fflush(output->stream) != 0 || ferror(output->stream))
		return errno ? -errno : -EIO;
	if (output->temporary && (fdatasync(fileno(output->stream)) < 0 ||
				  rename(output->temporary, output->target) < 0))
		return -errno;
	return 0;
}

int output_close(struct output *output, int result)
{
	if (output->stream == stdout)
		return result;

	int r = result == 0 ? complete(output) : 0;

	if (r < 0)
		result = -print_error("cannot write %s: %s", output->path, strerror(-r));
	fclose(output->stream);
	if (result != 0)
		discard_unfinished();
	unfinished = NULL;
	free(output->target);
	free(output->temporary);
	return result;
}
