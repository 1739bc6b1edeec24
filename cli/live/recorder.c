/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/live/listing.h"
#include "cli/live/recorder.h"
#include "cli/recordings/recording.h"
#include "protocol/util.h"

int recorder_open(struct recorder *recorder, const char *path)
{
	*recorder = (struct recorder){ .stream = stdout, .path = path };
	if (!path || streq(path, "-"))
		return EXIT_SUCCESS;

	int fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);

	recorder->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_NOCTTY, 0666);
	recorder->stream = fd < 0 ? NULL : must(fdopen(fd, "w"));
	return fd < 0 ? print_error("cannot write %s: %s", path, strerror(errno)) : EXIT_SUCCESS;
}

static void note_result(struct recorder *recorder, bool succeeded)
{
	if (!succeeded && !recorder->error)
		recorder->error = errno;
}

static bool is_among(const char *name, struct gpuc_session *const *sessions, size_t count)
{
	const struct gpuc_counter *counter;

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0;
		     (counter = gpuc_list_get_counter(gpuc_session_get_counters(sessions[i]), j));
		     j++)
			if (streq(gpuc_counter_get_name(counter), name))
				return true;
	return false;
}

static void write_counters(struct writer *json, struct gpuc_session *const *sessions, size_t count)
{
	const struct gpuc_counter *counter;

	begin_array(json, "counters");
	for (size_t i = 0; i < count; i++) {
		const struct gpuc_list *counters = gpuc_session_get_counters(sessions[i]);

		for (size_t j = 0; (counter = gpuc_list_get_counter(counters, j)); j++) {
			if (is_among(gpuc_counter_get_name(counter), sessions, i))
				continue;
			begin_object(json, NULL);
			write_counter_members(json, counter);
			end_object(json);
		}
	}
	end_array(json);
}

static void write_origin(struct writer *json, char **command, const struct gpuc_list *devices)
{
	char created[32];

	strftime(created, sizeof(created), "%FT%TZ", gmtime(&(time_t){ time(NULL) }));
	write_text(json, "created", created);

	begin_array(json, "command");
	for (char **word = command; word && *word; word++) {
		autofree char *clean = text_cleaned(*word);

		write_text(json, NULL, clean);
	}
	end_array(json);

	begin_array(json, "devices");
	for (size_t i = 0; i < gpuc_list_get_count(devices); i++)
		write_device(json, gpuc_list_get_device(devices, i));
	end_array(json);
}

void recorder_start(struct recorder *recorder, char **command, const struct gpuc_list *devices,
		    struct gpuc_session *const *sessions, size_t session_count)
{
	struct stat file;

	if (!recorder->path)
		return;
	recorder->started = true;

	int fd = fileno(recorder->stream);

	if (recorder->stream != stdout && fstat(fd, &file) == 0 && S_ISREG(file.st_mode))
		note_result(recorder, ftruncate(fd, 0) == 0);

	struct writer json;

	writer_open(&json, recorder->stream, false);
	begin_object(&json, NULL);
	write_text(&json, "type", "header");
	write_text(&json, "format", "gpuc");
	write_number(&json, "version", FORMAT_VERSION);
	write_origin(&json, command, devices);
	write_counters(&json, sessions, session_count);
	end_object(&json);
	writer_close(&json);
	recorder_flush(recorder);
}

void recorder_write(struct recorder *recorder, const struct gpuc_event *event)
{
	size_t length;

	/* After a failure, a later line would follow half of an earlier one. */
	if (!recorder->stream || recorder->error)
		return;
	while ((length = gpuc_event_to_json(event, recorder->line, recorder->line_size)) >=
	       recorder->line_size) {
		recorder->line_size = 2 * length + 1;
		recorder->line = must(realloc(recorder->line, recorder->line_size));
	}
	if (length == 0)
		return;
	recorder->line[length++] = '\n';
	note_result(recorder, fwrite(recorder->line, 1, length, recorder->stream) == length);
}

void recorder_flush(struct recorder *recorder)
{
	if (recorder->stream)
		note_result(recorder, fflush(recorder->stream) == 0);
}

int recorder_close(struct recorder *recorder)
{
	bool to_file = recorder->stream && recorder->stream != stdout;

	recorder_flush(recorder);
	free(recorder->line);
	if (to_file)
		note_result(recorder, fclose(recorder->stream) == 0);
	else
		clearerr(stdout);
	if (recorder->created && !recorder->started)
		unlink(recorder->path);
	if (!recorder->error || (recorder->error == EPIPE && !to_file))
		return EXIT_SUCCESS;
	return print_error("cannot write %s: %s", to_file ? recorder->path : "the output",
			   strerror(recorder->error));
}
