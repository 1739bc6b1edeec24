/* SPDX-License-Identifier: MIT */
/* The two CSV layouts of PresentMon 2, as it writes them with --qpc_time and all tracking on. */
#include <math.h>

#include "cli/base/memory.h"
#include "cli/export/export.h"
#include "protocol/util.h"

/* Windows' performance counter runs at 10 MHz. Whole ticks make every identity exact. */
#define TICKS_PER_MS 1e4

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define COMMON_HEADINGS                                                                            \
	"Application,ProcessID,SwapChainAddress,PresentRuntime,SyncInterval,PresentFlags,"         \
	"AllowsTearing,PresentMode,FrameType"
#define COMMON_CELLS "Other,-1,0,0,Other,Application"

enum metric {
	UNKNOWN,
	CPU_START,
	PRESENT_TIME,
	BETWEEN_PRESENTS,
	PRESENT_LATENCY,
	FRAME_TIME,
	CPU_BUSY,
	CPU_WAIT,
	GPU_LATENCY,
	GPU_TIME,
	GPU_BUSY,
	GPU_WAIT,
	METRIC_COUNT,
};

struct heading {
	const char *name;
	enum metric metric;
};

static const struct heading default_layout[] = {
	{ "TimeInQPC", PRESENT_TIME },
	{ "MsBetweenSimulationStart", UNKNOWN },
	{ "MsBetweenPresents", BETWEEN_PRESENTS },
	{ "MsBetweenDisplayChange", UNKNOWN },
	{ "MsInPresentAPI", UNKNOWN },
	{ "MsRenderPresentLatency", PRESENT_LATENCY },
	{ "MsUntilDisplayed", UNKNOWN },
	{ "MsPCLatency", UNKNOWN },
	{ "CPUStartQPC", CPU_START },
	{ "MsBetweenAppStart", FRAME_TIME },
	{ "MsCPUBusy", CPU_BUSY },
	{ "MsCPUWait", CPU_WAIT },
	{ "MsGPULatency", GPU_LATENCY },
	{ "MsGPUTime", GPU_TIME },
	{ "MsGPUBusy", GPU_BUSY },
	{ "MsGPUWait", GPU_WAIT },
	{ "MsVideoBusy", UNKNOWN },
	{ "MsAnimationError", UNKNOWN },
	{ "AnimationTime", UNKNOWN },
	{ "MsFlipDelay", UNKNOWN },
	{ "MsAllInputToPhotonLatency", UNKNOWN },
	{ "MsClickToPhotonLatency", UNKNOWN },
	{ "MsInstrumentedLatency", UNKNOWN },
	{ 0 },
};

static const struct heading v2_layout[] = {
	{ "CPUStartQPC", CPU_START },
	{ "FrameTime", FRAME_TIME },
	{ "CPUBusy", CPU_BUSY },
	{ "CPUWait", CPU_WAIT },
	{ "GPULatency", GPU_LATENCY },
	{ "GPUTime", GPU_TIME },
	{ "GPUBusy", GPU_BUSY },
	{ "GPUWait", GPU_WAIT },
	{ "VideoBusy", UNKNOWN },
	{ "DisplayLatency", UNKNOWN },
	{ "DisplayedTime", UNKNOWN },
	{ "AnimationError", UNKNOWN },
	{ "AnimationTime", UNKNOWN },
	{ "MsFlipDelay", UNKNOWN },
	{ "AllInputToPhotonLatency", UNKNOWN },
	{ "ClickToPhotonLatency", UNKNOWN },
	{ "InstrumentedLatency", UNKNOWN },
	{ 0 },
};

/* A frame's wait lasts until the next frame starts, so each is written one frame late. */
struct row {
	const struct subject *subject;
	double index;
	double metrics[METRIC_COUNT]; /* in ticks */
};

struct log {
	FILE *stream;
	const struct heading *layout;
	struct row *waiting; /* by subject */
	size_t capacity;
};

static void put_headings(const struct log *log)
{
	fputs(BYTE_ORDER_MARK COMMON_HEADINGS, log->stream);
	for (const struct heading *heading = log->layout; heading->name; heading++)
		fprintf(log->stream, ",%s", heading->name);
	putc('\n', log->stream);
}

static void put_row(const struct log *log, struct row *row, double next_start)
{
	row->metrics[FRAME_TIME] = next_start - row->metrics[CPU_START];
	row->metrics[CPU_WAIT] = row->metrics[FRAME_TIME] - row->metrics[CPU_BUSY];

	put_text_cell(log->stream, row->subject->process, ',');
	put_number_cell(log->stream, row->subject->pid, ',');
	fprintf(log->stream, "0x%X," COMMON_CELLS ",", row->subject->context);
	for (const struct heading *heading = log->layout; heading->name; heading++) {
		bool in_ticks = heading->metric == CPU_START || heading->metric == PRESENT_TIME;
		double ticks = row->metrics[heading->metric];

		if (isnan(ticks))
			fputs_unlocked("NA", log->stream);
		put_number_cell(log->stream, in_ticks ? ticks : ticks / TICKS_PER_MS,
				heading[1].name ? ',' : '\n');
	}
}

static double to_ticks(double ms)
{
	return rint(ms * TICKS_PER_MS);
}

/* Unlike fmax(), it keeps a NaN. */
static double at_least(double number, double least)
{
	return number < least ? least : number;
}

static void fill_row(struct row *row, const struct frame *frame, double start)
{
	double *metrics = row->metrics;

	row->index = frame->index;
	metrics[UNKNOWN] = NAN;
	metrics[CPU_START] = start;
	metrics[PRESENT_TIME] = at_least(to_ticks(frame->end_time), start);
	metrics[CPU_BUSY] = metrics[PRESENT_TIME] - start;
	metrics[BETWEEN_PRESENTS] = to_ticks(frame->interval_ms);
	metrics[PRESENT_LATENCY] = to_ticks(frame->gpu_end_time) - metrics[PRESENT_TIME];
	metrics[GPU_LATENCY] = at_least(to_ticks(frame->gpu_start_time) - start, 0);
	metrics[GPU_BUSY] = to_ticks(frame->time_ms);
	metrics[GPU_TIME] =
		at_least(to_ticks(frame->gpu_end_time - frame->gpu_start_time), metrics[GPU_BUSY]);
	metrics[GPU_WAIT] = metrics[GPU_TIME] - metrics[GPU_BUSY];
}

static void add_frame(void *data, const struct subject *subject, const struct frame *frame,
		      const struct reading *readings, size_t count)
{
	struct log *log = data;

	if (log->capacity == 0)
		put_headings(log);
	array_reach(log->waiting, &log->capacity, subject->index);

	struct row *row = &log->waiting[subject->index];
	bool follows = row->subject && frame->index == row->index + 1;
	double start = to_ticks(frame->begin_time);

	/* A program may record ahead, but PresentMon's frames never overlap. */
	if (follows)
		start = at_least(start, fmax(row->metrics[PRESENT_TIME], row->metrics[CPU_START]));
	if (row->subject)
		put_row(log, row, follows ? start : NAN);
	row->subject = subject;
	fill_row(row, frame, start);
}

static int export_layout(const struct export *export, const struct heading *layout)
{
	static const struct visitor visitor = { .frame = add_frame };
	struct log log = { export->stream, .layout = layout };
	struct recording recording;
	int r = recording_read(&recording, export->path, &export->filter, &visitor, &log);

	if (r == 0 && log.capacity == 0)
		r = recording_lacks(&recording, &export->filter, "frames");
	for (size_t i = 0; i < log.capacity; i++)
		if (log.waiting[i].subject)
			put_row(&log, &log.waiting[i], NAN);
	free(log.waiting);
	recording_release(&recording);
	return r;
}

int export_presentmon(const struct export *export)
{
	return export_layout(export, default_layout);
}

int export_presentmon_v2(const struct export *export)
{
	return export_layout(export, v2_layout);
}
