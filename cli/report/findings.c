/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <math.h>

#include "cli/base/print.h"
#include "cli/base/units.h"
#include "cli/report/report.h"
#include "protocol/util.h"

const struct percentile percentiles[PERCENTILE_COUNT] = {
	{ 50, "median", "p50" }, { 90, "90%", "p90" },      { 95, "95%", "p95" },
	{ 99, "99%", "p99" },    { 99.9, "99.9%", "p999" },
};

#define SAY(sentences, ...) ((sentences)->items[(sentences)->count++] = text_printf(__VA_ARGS__))

void sentences_release(struct sentences *sentences)
{
	while (sentences->count > 0)
		free(sentences->items[--sentences->count]);
}

static const char *plural(double count)
{
	return count == 1 ? "" : "s";
}

static const struct pass *most_blamed(const struct passes *passes)
{
	const struct pass *worst = NULL;

	for (size_t i = 0; i < passes->count; i++)
		if (passes->all[i]->stutters > (worst ? worst->stutters : 0))
			worst = passes->all[i];
	return worst;
}

static struct phrase how_many(uint64_t count, const struct stutters *stutters)
{
	struct phrase words = { "it" };

	if (stutters->count > 1)
		snprintf(words.text, sizeof(words.text), "%s%" PRIu64 " of them",
			 count == stutters->count ? "all " : "", count);
	return words;
}

static void find_stutters(struct sentences *findings, const struct run *run)
{
	const struct stutters *stutters = &run->stutters;
	const struct pass *pass = most_blamed(&run->passes);
	uint64_t gpu = stutters->by_cause[CAUSE_GPU], cpu = stutters->by_cause[CAUSE_CPU];

	if (stutters->count == 0) {
		if (stutters->intervals.count > WINDOW_LEAST)
			SAY(findings, "No stutters.");
		return;
	}

	autofree char *found = text_printf(
		"%" PRIu64 " stutter%s, of %s%.1f ms where %.1f ms was usual.", stutters->count,
		plural((double)stutters->count), stutters->count > 1 ? "up to " : "",
		stutters->worst->ms, stutters->worst->usual_ms);

	if (pass)
		SAY(findings, "%s The pass \"%s\" caused %s.", found, pass->name,
		    how_many(pass->stutters, stutters).text);
	else if (gpu)
		SAY(findings, "%s The GPU caused %s.", found, how_many(gpu, stutters).text);
	else
		SAY(findings, "%s", found);
	if (cpu)
		SAY(findings, "The GPU was on time for %s, so look at the CPU there.",
		    how_many(cpu, stutters).text);
}

struct sentences run_findings(struct run *run)
{
	const struct passes *passes = &run->passes;
	struct sentences findings = { 0 };
	double busy = 100 * run_gpu_busy(run);

	find_stutters(&findings, run);
	if (run_bound(run) == CAUSE_GPU)
		SAY(&findings, "GPU-bound: the GPU worked for it %.0f%% of the time.", busy);
	if (run_bound(run) == CAUSE_CPU)
		SAY(&findings,
		    "CPU-bound, or held by vsync or a limiter: the GPU worked for it %.0f%% of the time.",
		    busy);
	if (passes->count && passes->all[0]->sum > 0)
		SAY(&findings, "The costliest pass is \"%s\": %s a frame, %.0f%% of the GPU time.",
		    passes->all[0]->name, format_ms(pass_mean(passes, passes->all[0])).text,
		    100 * pass_share(passes, passes->all[0]));
	return findings;
}

struct sentences run_caveats(const struct run *run)
{
	const struct frame_statistics *statistics = &run->statistics;
	uint64_t untimed = statistics->frames - statistics->exclusive - statistics->gpu.count;
	struct sentences caveats = { 0 };

	if (untimed)
		SAY(&caveats, "No GPU time was measured in %" PRIu64 " frame%s.", untimed,
		    plural((double)untimed));
	if (run->estimated)
		SAY(&caveats, "The GPU time is an estimate in %" PRIu64 " frame%s.", run->estimated,
		    plural((double)run->estimated));
	if (statistics->exclusive)
		SAY(&caveats, "The times leave out %" PRIu64 " frame%s that a capture slowed.",
		    statistics->exclusive, plural((double)statistics->exclusive));
	if (run->passes.start_up_ms)
		SAY(&caveats, "The passes leave out their first frame, which took %s to start up.",
		    format_ms(run->passes.start_up_ms).text);
	if (run->flags & GPUC_FRAME_CLOCKS_PINNED)
		SAY(&caveats,
		    "The GPU's clocks were pinned, so it did not run at its usual speed.");
	if (run->flags & GPUC_FRAME_TRUNCATED)
		SAY(&caveats, "Some frames were closed at a limit, before the program ended them.");
	return caveats;
}

struct sentences analysis_caveats(const struct analysis *analysis)
{
	const struct recording *recording = &analysis->recording;
	struct sentences caveats = { 0 };

	if (recording->lost)
		SAY(&caveats, "Frames or samples lost while recording: %.0f.", recording->lost);
	if (recording->gaps)
		SAY(&caveats, "Measuring broke off %" PRIu64 " time%s.", recording->gaps,
		    plural((double)recording->gaps));
	if (recording->damaged)
		SAY(&caveats, "Damaged lines that were skipped: %" PRIu64 ".", recording->damaged);
	if (recording->skipped_passes)
		SAY(&caveats, "Passes that could not be measured by region: %" PRIu64 " (%s).",
		    recording->skipped_passes, recording->skip_reason);
	if (recording->cut_off)
		SAY(&caveats, "The recording is cut off in its last line.");
	if (analysis->run_count > RUNS_SHOWN)
		SAY(&caveats,
		    "This shows %d of %zu programs and devices. Choose others with --pid, --process or --device.",
		    RUNS_SHOWN, analysis->run_count);
	return caveats;
}

struct phrase stutter_blame(const struct stutter *stutter)
{
	const struct suspect *suspect = &stutter->suspect;
	struct phrase phrase;

	if (suspect->pass)
		snprintf(phrase.text, sizeof(phrase.text), "%s, %.1f ms over its usual time",
			 suspect->pass->name, suspect->excess_ms);
	else
		snprintf(phrase.text, sizeof(phrase.text), "%s",
			 stutter->cause == CAUSE_GPU   ? "the GPU"
			 : stutter->cause == CAUSE_CPU ? "the CPU, or a wait"
						       : "unknown: no GPU time");
	return phrase;
}
