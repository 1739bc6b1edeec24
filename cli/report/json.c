/* SPDX-License-Identifier: MIT */
/* The report as data: the output of --json, and with plots added, all that the page shows. */
#include <math.h>

#include "cli/report/report.h"
#include "protocol/util.h"

#define PAGE_PASSES_MAX 100
#define PAGE_COUNTERS_MAX 500

static void write_sentences(struct writer *writer, const char *key, struct sentences sentences)
{
	begin_array(writer, key);
	for (size_t i = 0; i < sentences.count; i++)
		write_text(writer, NULL, sentences.items[i]);
	end_array(writer);
	sentences_release(&sentences);
}

static void write_times(struct writer *writer, const char *key, struct distribution *times)
{
	begin_object(writer, key);
	write_number(writer, "count", (double)times->count);
	write_number(writer, "mean", distribution_mean(times));
	for (size_t i = 0; i < PERCENTILE_COUNT; i++)
		write_number(writer, percentiles[i].key,
			     distribution_percentile(times, percentiles[i].percent));
	write_number(writer, "max", distribution_max(times));
	end_object(writer);
}

static void write_stutters(struct writer *writer, const struct stutters *stutters)
{
	write_number(writer, "stutterCount", (double)stutters->count);
	begin_array(writer, "stutters");
	for (size_t i = 0; i < stutters->kept; i++) {
		const struct stutter *stutter = &stutters->worst[i];

		begin_object(writer, NULL);
		write_number(writer, "frameIndex", stutter->frame_index);
		write_number(writer, "frameTimeMs", stutter->ms);
		write_number(writer, "usualMs", stutter->usual_ms);
		write_text(writer, "cause", cause_name(stutter->cause));
		write_text(writer, "pass",
			   stutter->suspect.pass ? stutter->suspect.pass->name : NULL);
		if (writer->in_page) {
			write_number(writer, "position", (double)stutter->position);
			write_text(writer, "blame", stutter_blame(stutter).text);
		}
		end_object(writer);
	}
	end_array(writer);
}

static void write_passes(struct writer *writer, const struct passes *passes)
{
	write_number(writer, "passCount", (double)passes->count);
	begin_array(writer, "passes");
	for (size_t i = 0; i < passes->count; i++) {
		const struct pass *pass = passes->all[i];

		if (writer->in_page && i >= PAGE_PASSES_MAX)
			break;
		begin_object(writer, NULL);
		write_text(writer, "name", pass->name);
		write_number(writer, "meanMs", pass_mean(passes, pass));
		write_number(writer, "withNestedMs", pass_mean_with_nested(passes, pass));
		write_number(writer, "maxMs", pass->frames > pass->unmeasured ? pass->max : NAN);
		write_number(writer, "share", pass_share(passes, pass));
		write_number(writer, "frames", (double)pass->frames);
		write_number(writer, "stutters", (double)pass->stutters);
		end_object(writer);
	}
	end_array(writer);
}

static void write_counter(struct writer *writer, const struct counter_history *history)
{
	const struct counter *counter = history->counter;
	const struct counter_summary *summary = &history->summary;
	struct estimate mean = counter_summary_mean(summary, counter->combine);

	write_text(writer, "name", counter->name);
	write_text(writer, "unit", gpuc_unit_name(counter->unit));
	write_text(writer, "status", gpuc_status_name(mean.status));
	write_number(writer, "coverage", mean.coverage);
	write_number(writer, "mean", mean.number);
	write_number(writer, "min", summary->measured ? summary->min : NAN);
	write_number(writer, "max", summary->measured ? summary->max : NAN);
	if (counter->combine == GPUC_COMBINE_SUM)
		write_number(writer, "total", counter_summary_total(summary).number);
}

static void write_counters(struct writer *writer, const struct run *run)
{
	write_number(writer, "counterCount", (double)run->counter_count);
	begin_array(writer, "counters");
	for (size_t i = 0; i < run->counter_count; i++) {
		if (writer->in_page && i >= PAGE_COUNTERS_MAX)
			break;
		begin_object(writer, NULL);
		write_counter(writer, run->counters[i]);
		if (writer->in_page)
			write_counter_plot(writer, run, i);
		end_object(writer);
	}
	end_array(writer);
}

static void write_program(struct writer *writer, struct run *run)
{
	write_number(writer, "pid", run->subject->pid);
	write_number(writer, "context", run->subject->context);
	write_text(writer, "process", run->subject->process);
	write_number(writer, "frames", (double)run->length);
	write_number(writer, "fps", frame_statistics_fps(&run->statistics));
	write_number(writer, "low1Fps", run_low_fps(run, 1));
	write_number(writer, "low01Fps", run_low_fps(run, 0.1));
	write_text(writer, "bound", cause_name(run_bound(run)));
	write_number(writer, "gpuBusy", run_gpu_busy(run));
	write_times(writer, "cpuFrameTimeMs", &run->statistics.cpu);
	write_times(writer, "timeMs", &run->statistics.gpu);
	write_sentences(writer, "findings", run_findings(run));
	write_sentences(writer, "notes", run_caveats(run));
	write_stutters(writer, &run->stutters);
	write_passes(writer, &run->passes);
}

static void write_runs(struct writer *writer, const struct analysis *analysis, bool programs)
{
	size_t count = writer->in_page ? MIN(analysis->run_count, RUNS_SHOWN) : analysis->run_count;

	begin_array(writer, programs ? "programs" : "devices");
	for (size_t i = 0; i < count; i++) {
		struct run *run = analysis->runs[i];

		if (run->subject->has_frames != programs)
			continue;
		begin_object(writer, NULL);
		write_text(writer, "device", run->subject->device);
		write_text(writer, "deviceName", run->subject->device_name);
		write_number(writer, "seconds", run_seconds(run));
		if (programs)
			write_program(writer, run);
		else
			write_number(writer, "samples", (double)run->length);
		write_counters(writer, run);
		if (writer->in_page)
			write_run_plots(writer, run);
		end_object(writer);
	}
	end_array(writer);
}

void report_write_json(struct analysis *analysis, FILE *stream, bool in_page)
{
	const struct recording *recording = &analysis->recording;
	struct writer writer;

	writer_open(&writer, stream, in_page);
	begin_object(&writer, NULL);
	write_text(&writer, "command", recording->command);
	write_text(&writer, "created", recording->created);
	write_number(&writer, "lost", recording->lost);
	write_number(&writer, "gaps", (double)recording->gaps);
	write_number(&writer, "damagedLines", (double)recording->damaged);
	write_boolean(&writer, "cutOff", recording->cut_off);
	write_runs(&writer, analysis, true);
	write_runs(&writer, analysis, false);
	if (in_page) {
		write_sentences(&writer, "notes", analysis_caveats(analysis));
		write_heatmaps(&writer, &analysis->gallery);
	}
	end_object(&writer);
	writer_close(&writer);
}
