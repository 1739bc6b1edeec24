/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/metrics/histograms.h"
#include "protocol/util.h"

/* Users choose process names, and must not be able to make series without end. */
#define PROGRAMS_MAX 256
#define RETENTION_NS (600 * NS_PER_S)

/* From 7 ms, each is just above the frame time of 144, 120, 90, 60, 50, 40, 30, 20 or 10 fps. */
static const char *const bounds[] = {
	"0.0005", "0.001", "0.002", "0.004", "0.007", "0.0085", "0.0115", "0.017",
	"0.021",  "0.026", "0.034", "0.051", "0.101", "0.25",   "1.0",    "+Inf",
};

struct histogram {
	uint64_t counts[ARRAY_LENGTH(bounds)];
	double sum;
};

struct program_times {
	char *device, *process;
	struct histogram gpu, cpu;
	uint64_t seen_ns;
};

static void observe(struct histogram *histogram, double ms)
{
	static double limits[ARRAY_LENGTH(bounds)];
	size_t bucket = 0;

	if (isnan(ms))
		return;
	if (limits[0] == 0)
		for (size_t i = 0; i < ARRAY_LENGTH(bounds); i++)
			limits[i] = strtod(bounds[i], NULL);
	while (ms / 1000 > limits[bucket])
		bucket++;
	histogram->counts[bucket]++;
	histogram->sum += ms / 1000;
}

/* Past the limit, new names share one series with no device and no name. */
static struct program_times *times_for(struct histograms *histograms, const char *device,
				       const char *process)
{
	for (size_t i = 0; i < histograms->count; i++)
		if (streq(histograms->items[i].process, process) &&
		    streq(histograms->items[i].device, device))
			return &histograms->items[i];
	if (histograms->count >= PROGRAMS_MAX && (*device || *process))
		return times_for(histograms, "", "");

	histograms->items = must(
		reallocarray(histograms->items, histograms->count + 1, sizeof(*histograms->items)));
	histograms->items[histograms->count] =
		(struct program_times){ .device = text_cleaned(device),
					.process = text_cleaned(process) };
	return &histograms->items[histograms->count++];
}

void histograms_add(struct histograms *histograms, const struct gpuc_frame *frame)
{
	if (gpuc_frame_get_flags(frame) & GPUC_FRAME_EXCLUSIVE)
		return;

	struct program_times *times =
		times_for(histograms, gpuc_frame_get_device(frame), gpuc_frame_get_process(frame));

	observe(&times->gpu, gpuc_frame_get_time_ms(frame));
	observe(&times->cpu, gpuc_frame_get_cpu_time_ms(frame));
	times->seen_ns = now_ns();
}

static void publish(struct page *page, const struct metric *metric,
		    const struct program_times *times, const struct histogram *histogram)
{
	const char *labels[] = {
		"device", times->device, "process", times->process, "le", "", NULL
	};
	uint64_t count = 0;

	if (histogram->sum == 0 && histogram->counts[0] == 0)
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(bounds); i++) {
		count += histogram->counts[i];
		labels[5] = bounds[i];
		page_add(page, metric, "_bucket", labels, (double)count);
	}
	labels[4] = NULL;
	page_add(page, metric, "_count", labels, (double)count);
	page_add(page, metric, "_sum", labels, histogram->sum);
}

static void forget_before(struct histograms *histograms, uint64_t time_ns)
{
	for (size_t i = histograms->count; i-- > 0;) {
		struct program_times *times = &histograms->items[i];

		if (times->seen_ns >= time_ns)
			continue;
		free(times->device);
		free(times->process);
		*times = histograms->items[--histograms->count];
	}
}

void histograms_publish(struct histograms *histograms, struct page *page)
{
	static const struct metric gpu = { "gpuc_frame_gpu_seconds", METRIC_HISTOGRAM, "seconds",
					   "GPU time of each frame" };
	static const struct metric cpu = {
		"gpuc_frame_interval_seconds", METRIC_HISTOGRAM, "seconds",
		"Time from the end of one frame to the end of the next"
	};
	static const struct metric lost = {
		"gpuc_frames_lost", METRIC_COUNTER, "",
		"Frames that the histograms miss, because a queue was full"
	};
	uint64_t now = now_ns();

	forget_before(histograms, now - MIN(now, RETENTION_NS));
	for (size_t i = 0; i < histograms->count; i++) {
		publish(page, &gpu, &histograms->items[i], &histograms->items[i].gpu);
		publish(page, &cpu, &histograms->items[i], &histograms->items[i].cpu);
	}
	page_add(page, &lost, "", NULL, (double)histograms->lost);
}

void histograms_release(struct histograms *histograms)
{
	forget_before(histograms, UINT64_MAX);
	free(histograms->items);
}
