/* SPDX-License-Identifier: MIT */
/* Chrome's JSON trace format, which Perfetto opens. */
#include <math.h>

#include "cli/base/decimal.h"
#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/base/writer.h"
#include "cli/export/export.h"
#include "protocol/util.h"

#define LANES_MAX 16
#define NESTING_MAX 32
#define PID_LIMIT (1 << 22) /* the kernel's: ids from here on are free for devices and lanes */

/* Slices on one track must nest, so one that only overlaps moves to another lane. Times are ns. */
struct lane {
	double latest_begin;
	double ends[NESTING_MAX];
	size_t depth;
};

struct lanes {
	struct lane *items;
	size_t count, capacity;
};

enum side {
	SIDE_CPU,
	SIDE_GPU,
	SIDE_COUNT,
};

struct owner {
	const struct subject *subject;
	double pid;
	bool shares_pid; /* with an earlier owner: another device or context */
	struct lanes sides[SIDE_COUNT];
};

struct trace {
	struct writer writer;
	FILE *stream;
	struct owner *owners; /* by subject */
	size_t capacity;
};

static void begin_event(struct trace *trace, const struct owner *owner, const char *phase,
			const char *name)
{
	begin_object(&trace->writer, NULL);
	write_text(&trace->writer, "ph", phase);
	write_text(&trace->writer, "name", name);
	write_number(&trace->writer, "pid", owner->pid);
}

static void name_track(struct trace *trace, const struct owner *owner, double tid, const char *name)
{
	begin_event(trace, owner, "M", tid ? "thread_name" : "process_name");
	if (tid)
		write_number(&trace->writer, "tid", tid);
	begin_object(&trace->writer, "args");
	write_text(&trace->writer, "name", name);
	end_object(&trace->writer);
	end_object(&trace->writer);
}

static struct owner *get_owner(struct trace *trace, const struct subject *subject)
{
	if (trace->capacity == 0) {
		writer_open(&trace->writer, trace->stream, false);
		begin_object(&trace->writer, NULL);
		write_text(&trace->writer, "displayTimeUnit", "ms");
		begin_array(&trace->writer, "traceEvents");
	}
	array_reach(trace->owners, &trace->capacity, subject->index);

	struct owner *owner = &trace->owners[subject->index];

	if (!owner->subject) {
		owner->subject = subject;
		owner->pid = subject->has_frames ? subject->pid : PID_LIMIT + subject->index;
		for (size_t i = 0; i < subject->index; i++)
			owner->shares_pid |= trace->owners[i].pid == owner->pid;
		name_track(trace, owner, 0,
			   subject->has_frames ? subject->process : subject->device_name);
	}
	return owner;
}

static bool take_place(struct lane *lane, double begin, double end)
{
	size_t depth = lane->depth;

	while (depth > 0 && lane->ends[depth - 1] <= begin)
		depth--;
	if (begin < lane->latest_begin || depth == NESTING_MAX ||
	    (depth > 0 && end > lane->ends[depth - 1]))
		return false;
	lane->latest_begin = begin;
	lane->ends[depth] = end;
	lane->depth = depth + 1;
	return true;
}

/* The last lane takes whatever fits nowhere. */
static double find_tid(struct trace *trace, struct owner *owner, enum side side, double begin,
		       double end)
{
	struct lanes *lanes = &owner->sides[side];
	size_t first =
		PID_LIMIT + SUBJECTS_MAX + (owner->subject->index * SIDE_COUNT + side) * LANES_MAX;

	for (size_t i = 0;; i++) {
		if (i == lanes->count) {
			const struct subject *subject = owner->subject;
			autofree char *name = text_printf(
				subject->context ? "%s%s: %s, context %u" : "%s%s: %s",
				side == SIDE_CPU ? "CPU" : "GPU", i ? " (overlapping)" : "",
				subject->device_name, subject->context);

			array_reach(lanes->items, &lanes->capacity, i);
			lanes->count++;
			name_track(trace, owner, (double)(first + i), name);
		}
		if (take_place(&lanes->items[i], begin, end) || i == LANES_MAX - 1)
			return (double)(first + i);
	}
}

/* Leaves the event open, unless it has no time and so was not begun. */
static bool begin_slice(struct trace *trace, struct owner *owner, enum side side, const char *name,
			double begin_ms, double end_ms)
{
	double begin = rint(begin_ms * 1e6), end = rint(end_ms * 1e6);

	if (!isgreaterequal(end, begin))
		return false;

	double tid = find_tid(trace, owner, side, begin, end);

	begin_event(trace, owner, "X", name);
	write_number(&trace->writer, "tid", tid);
	write_number(&trace->writer, "ts", begin / 1e3);
	write_number(&trace->writer, "dur", (end - begin) / 1e3);
	return true;
}

/* The format has no NaN and no units, so a missing value is left out and the name has the unit. */
static void add_counter(struct trace *trace, const struct owner *owner, const char *name,
			const char *unit, double time_ms, double number)
{
	char title[2 * NAME_SIZE];

	if (isnan(number) || isnan(time_ms))
		return;
	stpcpy(stpcpy(stpcpy(stpcpy(title, name), " ("), unit), ")");
	begin_event(trace, owner, "C", title);
	if (owner->shares_pid)
		write_number(&trace->writer, "id", (double)owner->subject->index);
	write_number(&trace->writer, "ts", rint(time_ms * 1e6) / 1e3);
	begin_object(&trace->writer, "args");
	write_number(&trace->writer, "value", number);
	end_object(&trace->writer);
	end_object(&trace->writer);
}

static void add_readings(struct trace *trace, const struct owner *owner, double time_ms,
			 const struct reading *readings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_counter(trace, owner, readings[i].counter->name,
			    gpuc_unit_name(readings[i].counter->unit), time_ms, readings[i].number);
}

static void add_ranges(struct trace *trace, struct owner *owner, const struct frame *frame)
{
	char label[NAME_SIZE];

	for (size_t i = 0; i < frame->range_count; i++) {
		const struct range *range = &frame->ranges[i];

		gpuc_clean_text(label, sizeof(label), range->raw_label);
		if (begin_slice(trace, owner, SIDE_GPU, label, range->begin_time,
				range->begin_time + range->time_ms))
			end_object(&trace->writer);
	}
}

static void add_frame(void *data, const struct subject *subject, const struct frame *frame,
		      const struct reading *readings, size_t count)
{
	struct trace *trace = data;
	struct owner *owner = get_owner(trace, subject);
	char name[sizeof("frame ") + DECIMAL_SIZE] = "frame ";
	bool placed = !isnan(frame->gpu_start_time + frame->gpu_end_time);

	format_decimal(name + strlen(name), frame->index);
	if (begin_slice(trace, owner, SIDE_CPU, name, frame->begin_time, frame->end_time))
		end_object(&trace->writer);
	if (begin_slice(trace, owner, SIDE_GPU, name,
			placed ? frame->gpu_start_time : frame->begin_time,
			placed ? frame->gpu_end_time : frame->begin_time + frame->time_ms)) {
		begin_object(&trace->writer, "args");
		write_number(&trace->writer, "timeMs", frame->time_ms);
		if (!placed)
			write_text(&trace->writer, "start", "unknown: drawn from frameBeginTime");
		end_object(&trace->writer);
		end_object(&trace->writer);
	}
	add_ranges(trace, owner, frame);
	add_readings(trace, owner, frame->begin_time, readings, count);
}

/* A viewer holds a value from its time onwards, so it goes at the start of what it covers. */
static void add_sample(void *data, const struct subject *subject, const struct sample *sample,
		       const struct reading *readings, size_t count)
{
	add_readings(data, get_owner(data, subject),
		     (sample->time_ns - fmax(sample->duration_ns, 0)) / 1e6, readings, count);
}

int export_trace(const struct export *export)
{
	static const struct visitor visitor = { .frame = add_frame, .sample = add_sample };
	struct trace trace = { .stream = export->stream };
	struct recording recording;
	int r = recording_read(&recording, export->path, &export->filter, &visitor, &trace);

	if (trace.capacity > 0) {
		end_array(&trace.writer);
		end_object(&trace.writer);
		writer_close(&trace.writer);
	} else if (r == 0) {
		r = recording_lacks(&recording, &export->filter, "frames or samples");
	}
	for (size_t i = 0; i < trace.capacity; i++)
		for (int side = 0; side < SIDE_COUNT; side++)
			free(trace.owners[i].sides[side].items);
	free(trace.owners);
	recording_release(&recording);
	return r;
}
