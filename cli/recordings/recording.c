/* SPDX-License-Identifier: MIT */
#include "cli/recordings/recording.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/recordings/catalogue.h"
#include "cli/recordings/fields.h"
#include "cli/recordings/lines.h"
#include "protocol/util.h"

enum outcome {
	READ,
	DAMAGED,
	NEWER_FORMAT,
	OTHER_FORMAT,
	TOO_MANY_SUBJECTS,
	TOO_MANY_COUNTERS,
};

struct reader {
	struct recording *recording;
	const struct visitor *visitor;
	void *data;

	struct lines lines;
	struct parser *parser;
	uint64_t known_lines, first_damaged;
	double version;

	struct reading *readings;
	struct range *ranges;
	double *cells;
	size_t reading_count, reading_capacity, range_capacity, cell_capacity;
};

static struct counter *get_counter(struct reader *reader, const char *name, const struct node *node)
{
	struct counter *counter = catalogue_get_counter(reader->recording->catalogue, name);

	if (counter)
		describe_counter(counter, node);
	return counter;
}

static void join_words(char *text, size_t size, const struct node *words)
{
	size_t used = 0;

	node_for_each(word, words) {
		if (used + 2 >= size)
			break;
		if (used > 0)
			text[used++] = ' ';
		gpuc_clean_text(text + used, size - used, node_string(word));
		used += strlen(text + used);
	}
}

static enum outcome visit_header(struct reader *reader, const struct node *line)
{
	struct recording *recording = reader->recording;
	const struct node *devices = node_get(line, "devices");
	const struct node *counters = node_get(line, "counters");

	reader->version = node_get_number(line, "version");
	if (node_get(line, "format") && !streq(node_get_string(line, "format"), "gpuc"))
		return OTHER_FORMAT;
	if (reader->version != FORMAT_VERSION)
		return reader->version > FORMAT_VERSION ? NEWER_FORMAT : OTHER_FORMAT;
	if (reader->known_lines == 0) {
		join_words(recording->command, sizeof(recording->command),
			   node_get(line, "command"));
		gpuc_clean_text(recording->created, NAME_SIZE, node_get_string(line, "created"));
	}
	node_for_each(device, devices)
		catalogue_add_device(recording->catalogue, node_get_string(device, "id"),
				     node_get_string(device, "name"));
	node_for_each(counter, counters)
		if (!get_counter(reader, node_get_string(counter, "name"), counter))
			return TOO_MANY_COUNTERS;
	return READ;
}

static bool take_readings(struct reader *reader, const struct node *line)
{
	const struct node *values = node_get(line, "values");

	reader->reading_count = 0;
	node_for_each(value, values) {
		array_reach(reader->readings, &reader->reading_capacity, reader->reading_count);

		struct reading *reading = &reader->readings[reader->reading_count++];

		reading->counter = get_counter(reader, value->key, value);
		if (!reading->counter)
			return false;
		read_reading(value, reading);
	}
	return true;
}

static void take_ranges(struct reader *reader, const struct node *line, struct frame *frame)
{
	const struct node *ranges = node_get(line, "ranges");

	node_for_each(range, ranges) {
		array_reach(reader->ranges, &reader->range_capacity, frame->range_count);
		read_range(range, &reader->ranges[frame->range_count++]);
	}
	frame->ranges = reader->ranges;
}

static void find_interval(struct known_subject *known, const struct node *line, struct frame *frame)
{
	frame->interval_ms = frame->cpu_time_ms;
	if (isnan(frame->interval_ms) && !node_get(line, "cpuFrameTimeMs") &&
	    frame->index == known->last_index + 1 && frame->begin_time >= known->last_begin_time)
		frame->interval_ms = frame->begin_time - known->last_begin_time;
	known->last_index = frame->index;
	known->last_begin_time = frame->begin_time;
}

static struct known_subject *get_subject(struct reader *reader, const struct node *line,
					 bool has_frames)
{
	return catalogue_get_subject(reader->recording->catalogue, has_frames,
				     read_whole(line, "pid"), read_whole(line, "context"),
				     node_get_string(line, "process"),
				     node_get_string(line, "device"));
}

static enum outcome visit_frame(struct reader *reader, const struct node *line)
{
	struct frame frame;

	if (!read_frame(line, &frame))
		return DAMAGED;

	struct known_subject *known = get_subject(reader, line, true);

	if (!known)
		return TOO_MANY_SUBJECTS;
	if (!known->wanted || !reader->visitor->frame)
		return READ;
	if (!take_readings(reader, line))
		return TOO_MANY_COUNTERS;
	take_ranges(reader, line, &frame);
	find_interval(known, line, &frame);
	reader->visitor->frame(reader->data, &known->subject, &frame, reader->readings,
			       reader->reading_count);
	return READ;
}

static enum outcome visit_sample(struct reader *reader, const struct node *line)
{
	struct sample sample;

	if (!read_sample(line, &sample))
		return DAMAGED;

	struct known_subject *known = get_subject(reader, line, false);

	if (!known)
		return TOO_MANY_SUBJECTS;
	if (!known->wanted || !reader->visitor->sample)
		return READ;
	if (!take_readings(reader, line))
		return TOO_MANY_COUNTERS;
	reader->visitor->sample(reader->data, &known->subject, &sample, reader->readings,
				reader->reading_count);
	return READ;
}

static bool take_cells(struct reader *reader, const struct node *values, struct grid *grid)
{
	size_t count = 0;

	node_for_each(value, values) {
		array_reach(reader->cells, &reader->cell_capacity, count);
		reader->cells[count++] = node_number(value);
	}
	grid->values = reader->cells;
	return count == (uint64_t)grid->columns * grid->rows;
}

static enum outcome visit_regions(struct reader *reader, const struct node *line)
{
	const struct node *counters = node_get(line, "counters");
	struct grid grid;

	if (!read_grid(line, &grid))
		return DAMAGED;

	struct known_subject *known = get_subject(reader, line, true);

	if (!known)
		return TOO_MANY_SUBJECTS;
	if (!known->wanted || !reader->visitor->grid)
		return READ;
	node_for_each(counter, counters) {
		const struct node *values = node_get(counter, "values");

		if (!values || values->type == NODE_OTHER)
			continue;
		if (!take_cells(reader, values, &grid))
			return DAMAGED;
		grid.counter = get_counter(reader, counter->key, counter);
		if (!grid.counter)
			return TOO_MANY_COUNTERS;
		reader->visitor->grid(reader->data, &grid);
	}
	return READ;
}

static enum outcome visit_lost(struct reader *reader, const struct node *line)
{
	reader->recording->lost += read_whole(line, "count");
	reader->recording->gaps += streq(node_get_string(line, "reason"), "gap");
	return READ;
}

static enum outcome visit_skipped_pass(struct reader *reader, const struct node *line)
{
	gpuc_clean_text(reader->recording->skip_reason, NAME_SIZE, node_get_string(line, "reason"));
	reader->recording->skipped_passes++;
	return READ;
}

static enum outcome visit_line(struct reader *reader, const struct node *line)
{
	static const struct {
		const char *type;
		enum outcome (*visit)(struct reader *reader, const struct node *line);
	} kinds[] = {
		{ "frame", visit_frame },     { "sample", visit_sample },
		{ "regions", visit_regions }, { "lost", visit_lost },
		{ "header", visit_header },   { "skipped_pass", visit_skipped_pass },
	};
	const char *type = node_get_string(line, "type");

	for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
		if (!streq(type, kinds[i].type))
			continue;

		enum outcome outcome = kinds[i].visit(reader, line);

		reader->known_lines += outcome == READ;
		return outcome;
	}
	return *type ? READ : DAMAGED;
}

static const char *what_else_it_is(const struct reader *reader, const char *line, size_t length)
{
	static const struct {
		const char *start, *cause;
	} signs[] = {
		{ "\x1f\x8b", "it is compressed; pipe zcat into the command, with - as the file" },
		{ "\x28\xb5\x2f",
		  "it is compressed; pipe zstdcat into the command, with - as the file" },
		{ "\xff\xfe", "it is UTF-16; convert it with iconv -f UTF-16 -t UTF-8" },
		{ "\xfe\xff", "it is UTF-16; convert it with iconv -f UTF-16 -t UTF-8" },
		{ "#", "it starts with a comment, which JSON Lines does not allow" },
		{ "//", "it starts with a comment, which JSON Lines does not allow" },
		{ "```", "it starts with a Markdown fence; keep only the lines inside" },
		{ "[{", "it is one JSON array, not an object on each line" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(signs); i++)
		if (length >= strlen(signs[i].start) &&
		    memcmp(line, signs[i].start, strlen(signs[i].start)) == 0)
			return signs[i].cause;
	if (length == 1 && (*line == '{' || *line == '['))
		return "its JSON is spread over many lines; write one object a line with jq -c";
	if (memchr(line, '\r', length))
		return "its lines end in CR alone; convert it with tr '\\r' '\\n'";
	if (*line == '{' && line[length - 1] != '}' && reader->lines.unended)
		return "it is cut off in its first line";
	return "it starts with neither a header nor a frame or sample; see 'gpuc run --help'";
}

static int refuse(struct reader *reader, enum outcome outcome, const char *line, size_t length)
{
	const char *name = reader->lines.name;

	lines_hide_bar(&reader->lines);
	if (outcome == NEWER_FORMAT)
		print_error(
			"%s has format version %g, and this gpuc reads only version %d: it needs a newer gpuc",
			name, reader->version, FORMAT_VERSION);
	else if (outcome == TOO_MANY_SUBJECTS)
		print_error("%s holds more than %d processes", name, SUBJECTS_MAX);
	else if (outcome == TOO_MANY_COUNTERS)
		print_error("%s holds more than %d counters", name, COUNTERS_MAX);
	else
		print_error(
			"%s is not a gpuc recording: %s", name,
			outcome == OTHER_FORMAT
				? "its header has another format, or a version that is no number"
				: what_else_it_is(reader, line, length));
	return -1;
}

static int finish(struct reader *reader, int error)
{
	const struct recording *recording = reader->recording;

	lines_hide_bar(&reader->lines);
	if (error == -EMSGSIZE)
		return -print_error("%s is not a gpuc recording: line %" PRIu64
				    " is longer than %d MiB",
				    recording->name, reader->lines.number, LINE_MAX_MIB);
	if (error < 0)
		return -print_error("cannot read %s: %s", recording->name, strerror(-error));
	if (reader->known_lines == 0)
		return -print_error("%s is not a gpuc recording: %s", recording->name,
				    reader->lines.bytes_read ? "it has no header, frame or sample"
							     : "it is empty");
	if (recording->damaged)
		print_error("warning: %s: skipped %" PRIu64 " damaged line%s, from line %" PRIu64,
			    recording->name, recording->damaged, recording->damaged > 1 ? "s" : "",
			    reader->first_damaged);
	if (recording->cut_off)
		print_error("warning: %s is cut off in its last line; the lines before it are used",
			    recording->name);
	return 0;
}

static int read_lines(struct reader *reader)
{
	const char *text;
	ssize_t length;

	while ((length = lines_next(&reader->lines, &text)) > 0) {
		const struct node *line = parser_parse(reader->parser, text, length);
		enum outcome outcome = line ? visit_line(reader, line) : DAMAGED;

		if (outcome == READ)
			continue;
		if (outcome != DAMAGED || reader->known_lines == 0)
			return refuse(reader, outcome, text, length);
		if (!line && reader->lines.unended)
			reader->recording->cut_off = true;
		else if (reader->recording->damaged++ == 0)
			reader->first_damaged = reader->lines.number;
	}
	return finish(reader, (int)length);
}

int recording_read(struct recording *recording, const char *path, const struct filter *filter,
		   const struct visitor *visitor, void *data)
{
	struct reader reader = { .recording = recording, .visitor = visitor, .data = data };
	int r = lines_open(&reader.lines, path);

	*recording = (struct recording){ .name = reader.lines.name };
	if (r < 0)
		return -print_error("cannot open %s: %s", path, strerror(-r));
	recording->catalogue = catalogue_new(filter);
	reader.parser = parser_new();
	r = read_lines(&reader);
	parser_free(reader.parser);
	lines_close(&reader.lines);
	free(reader.readings);
	free(reader.ranges);
	free(reader.cells);
	return r;
}

void recording_release(struct recording *recording)
{
	catalogue_free(recording->catalogue);
}

int recording_lacks(const struct recording *recording, const struct filter *filter,
		    const char *what)
{
	const char *whose = filter->pid || filter->process ? " of that process"
			    : filter->device               ? " of that device"
							   : "";

	return -print_error("%s holds no %s%s", recording->name, what, whose);
}
