/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>

#include "cli/base/decimal.h"
#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/export/export.h"
#include "protocol/util.h"

#define FRAME_HEADINGS                                                                             \
	"pid,process,device,frameIndex,frameBeginTime,timeMs,renderedViewCount,uiViewCount,"       \
	"timeStatus,timeCoverage,cpuFrameTimeMs,frameEndTime,gpuStartTime,gpuEndTime,delimiter,"   \
	"viewMethod,flags,context"
#define SAMPLE_HEADINGS "device,timeNs,durationNs"
#define EMPTY_COUNTER ",,,,"

struct counter_column {
	const struct counter *counter;
	uint64_t first_row;            /* earlier rows stop short of it */
	const struct reading *reading; /* in the row being written */
};

/* A counter may first appear on any line, so rows wait in a file until the headings are known. */
struct sheet {
	FILE *spool;
	uint64_t rows;
	struct counter_column *columns;
	size_t column_count, column_capacity;
	uint16_t column_of[COUNTERS_MAX]; /* from 1 */
};

struct sheets {
	struct sheet frames, samples;
};

static bool is_plain(const char *text)
{
	for (const char *letter = text; *letter; letter++)
		if (*letter < '-' || *letter > 'z' || *letter == ';')
			return false;
	return *text != '=' && *text != '@' && *text != '-';
}

static void put_quoted(FILE *stream, const char *text)
{
	char clean[2 * NAME_SIZE];

	gpuc_clean_text(clean, sizeof(clean), text);

	/* Quotes alone do not stop a spreadsheet from running a formula. */
	char first = clean[strspn(clean, " ")];

	fputs_unlocked(first && strchr("=+-@", first) ? "\"'" : "\"", stream);
	for (const char *letter = clean; *letter; letter++) {
		if (*letter == '"')
			putc_unlocked('"', stream);
		putc_unlocked(*letter, stream);
	}
	putc_unlocked('"', stream);
}

void put_text_cell(FILE *stream, const char *text, char end)
{
	if (is_plain(text))
		fputs_unlocked(text, stream);
	else
		put_quoted(stream, text);
	if (end)
		putc_unlocked(end, stream);
}

void put_number_cell(FILE *stream, double number, char end)
{
	char text[DECIMAL_SIZE + 1];
	size_t length = format_decimal(text, number);

	text[length] = end;
	fwrite_unlocked(text, 1, length + (end != '\0'), stream);
}

static struct counter_column *column_for(struct sheet *sheet, const struct counter *counter)
{
	if (!sheet->column_of[counter->index]) {
		array_reach(sheet->columns, &sheet->column_capacity, sheet->column_count);
		sheet->columns[sheet->column_count++] =
			(struct counter_column){ counter, .first_row = sheet->rows };
		sheet->column_of[counter->index] = sheet->column_count;
	}
	return &sheet->columns[sheet->column_of[counter->index] - 1];
}

/* Continues a row whose last cell has no comma after it yet. */
static void end_row(struct sheet *sheet, const struct reading *readings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		column_for(sheet, readings[i].counter)->reading = &readings[i];
	for (size_t i = 0; i < sheet->column_count; i++) {
		const struct reading *reading = sheet->columns[i].reading;

		sheet->columns[i].reading = NULL;
		fputs_unlocked(reading ? "," : EMPTY_COUNTER, sheet->spool);
		if (!reading)
			continue;
		put_number_cell(sheet->spool, reading->number, ',');
		put_text_cell(sheet->spool, gpuc_unit_name(reading->counter->unit), ',');
		put_text_cell(sheet->spool, gpuc_status_name(reading->status), ',');
		put_number_cell(sheet->spool, reading->coverage, '\0');
	}
	putc_unlocked('\n', sheet->spool);
	sheet->rows++;
}

static void put_flags(FILE *stream, uint32_t flags)
{
	for (uint32_t flag = 1; flag <= flags; flag <<= 1)
		if (flags & flag)
			fprintf(stream, "%s%s", flags & (flag - 1) ? " " : "",
				gpuc_frame_flag_name(flag));
}

static void add_frame(void *data, const struct subject *subject, const struct frame *frame,
		      const struct reading *readings, size_t count)
{
	struct sheet *sheet = &((struct sheets *)data)->frames;
	FILE *spool = sheet->spool;

	put_number_cell(spool, subject->pid, ',');
	put_text_cell(spool, subject->process, ',');
	put_text_cell(spool, subject->device, ',');
	put_number_cell(spool, frame->index, ',');
	put_number_cell(spool, frame->begin_time, ',');
	put_number_cell(spool, frame->time_ms, ',');
	put_number_cell(spool, frame->views, ',');
	put_number_cell(spool, frame->ui_views, ',');
	put_text_cell(spool, gpuc_status_name(frame->time_status), ',');
	put_number_cell(spool, frame->time_coverage, ',');
	put_number_cell(spool, frame->cpu_time_ms, ',');
	put_number_cell(spool, frame->end_time, ',');
	put_number_cell(spool, frame->gpu_start_time, ',');
	put_number_cell(spool, frame->gpu_end_time, ',');
	put_text_cell(spool, frame->delimiter, ',');
	put_text_cell(spool, frame->view_method, ',');
	put_flags(spool, frame->flags);
	putc_unlocked(',', spool);
	put_number_cell(spool, subject->context, '\0');
	end_row(sheet, readings, count);
}

static void add_sample(void *data, const struct subject *subject, const struct sample *sample,
		       const struct reading *readings, size_t count)
{
	struct sheet *sheet = &((struct sheets *)data)->samples;

	put_text_cell(sheet->spool, subject->device, ',');
	put_number_cell(sheet->spool, sample->time_ns, ',');
	put_number_cell(sheet->spool, sample->duration_ns, '\0');
	end_row(sheet, readings, count);
}

static void put_headings(const struct sheet *sheet, const char *fixed, FILE *stream)
{
	static const char *const suffixes[] = { "", ":unit", ":status", ":coverage" };

	fputs(fixed, stream);
	for (size_t i = 0; i < sheet->column_count; i++) {
		for (size_t j = 0; j < ARRAY_LENGTH(suffixes); j++) {
			autofree char *heading =
				text_printf("%s%s", sheet->columns[i].counter->name, suffixes[j]);

			putc(',', stream);
			put_text_cell(stream, heading, '\0');
		}
	}
	putc('\n', stream);
}

/* /tmp is often memory, and a long recording's rows are hundreds of megabytes. */
static const char *spool_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

static int spool_failed(void)
{
	return -print_error("cannot keep rows in %s: %s; set TMPDIR to another folder",
			    spool_folder(), strerror(errno));
}

static int put_sheet(const struct sheet *sheet, const char *headings, FILE *stream)
{
	autofree char *line = NULL;
	size_t capacity = 0, columns = 0;

	if (fflush(sheet->spool) != 0 || ferror(sheet->spool))
		return spool_failed();
	rewind(sheet->spool);
	put_headings(sheet, headings, stream);
	for (uint64_t row = 0; row < sheet->rows && !ferror(stream); row++) {
		ssize_t length = getline(&line, &capacity, sheet->spool);

		if (length <= 0)
			return spool_failed();
		fwrite_unlocked(line, 1, length - 1, stream);
		while (columns < sheet->column_count && sheet->columns[columns].first_row <= row)
			columns++;
		for (size_t i = columns; i < sheet->column_count; i++)
			fputs_unlocked(EMPTY_COUNTER, stream);
		putc_unlocked('\n', stream);
	}
	return 0;
}

static int open_sheet(struct sheet *sheet)
{
	autofree char *path = text_printf("%s/gpuc-XXXXXX", spool_folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return spool_failed();
	unlink(path);
	sheet->spool = must(fdopen(fd, "w+"));
	return 0;
}

static void release_sheet(struct sheet *sheet)
{
	if (sheet->spool)
		fclose(sheet->spool);
	free(sheet->columns);
}

int export_csv(const struct export *export)
{
	static const struct visitor visitor = { .frame = add_frame, .sample = add_sample };
	struct recording recording = { 0 };
	struct sheets sheets = { 0 };
	int r;

	if (open_sheet(&sheets.frames) < 0 || open_sheet(&sheets.samples) < 0 ||
	    recording_read(&recording, export->path, &export->filter, &visitor, &sheets) < 0)
		r = -1;
	else if (sheets.frames.rows)
		r = put_sheet(&sheets.frames, FRAME_HEADINGS, export->stream);
	else if (sheets.samples.rows && !export->filter.pid && !export->filter.process)
		r = put_sheet(&sheets.samples, SAMPLE_HEADINGS, export->stream);
	else
		r = recording_lacks(&recording, &export->filter, "frames or samples");
	release_sheet(&sheets.frames);
	release_sheet(&sheets.samples);
	recording_release(&recording);
	return r;
}
