/* SPDX-License-Identifier: MIT */
/* The page, and the plots in it. The limits here and in report-json.c keep it under 5 MB. */
#include <math.h>

#include "cli/report/report.h"
#include "protocol/util.h"

#define PLOTTED_PASSES 7
#define PLOTTED_COUNTERS 24
#define COUNTER_POINTS 512
#define HISTOGRAM_BINS 60
#define HEATMAP_CELLS_MAX 66000

static void write_track(struct writer *writer, const char *key, struct track *track,
			uint64_t length, size_t limit,
			double (*read)(const struct track *track, size_t index))
{
	size_t count = track_fit(track, length, limit);

	begin_array(writer, key);
	for (size_t i = 0; i < count; i++)
		write_rough(writer, read(track, i));
	end_array(writer);
}

/* Frame indexes and times need every digit. */
static void write_axis(struct writer *writer, const char *key, struct track *track,
		       const struct run *run)
{
	size_t count = track_fit(track, run->length, run->point_limit);

	begin_array(writer, key);
	for (size_t i = 0; i < count; i++)
		write_number(writer, NULL, rint(track_max(track, i) * 1000) / 1000);
	end_array(writer);
}

static void write_series(struct writer *writer, const char *key, struct track *track,
			 uint64_t length, size_t limit)
{
	begin_object(writer, key);
	write_track(writer, "mean", track, length, limit, track_mean);
	if (track->shift)
		write_track(writer, "max", track, length, limit, track_max);
	write_number(writer, "stride", ldexp(1, (int)track->shift));
	end_object(writer);
}

void write_counter_plot(struct writer *writer, const struct run *run, size_t index)
{
	struct counter_history *history = run->counters[index];
	size_t plotted = 0;

	for (size_t i = 0; i < index; i++)
		plotted += run->counters[i]->track.points != NULL;
	if (!history->track.points || plotted >= PLOTTED_COUNTERS)
		return;
	write_text(writer, "description", history->counter->description);
	write_series(writer, "plot", &history->track, run->length,
		     MIN(run->point_limit, COUNTER_POINTS));
}

static void write_pass_plot(struct writer *writer, struct run *run, struct pass *pass)
{
	size_t count = track_fit(&pass->track, run->length, run->point_limit);

	begin_object(writer, NULL);
	write_text(writer, "name", pass->name);
	begin_array(writer, "mean");
	for (size_t i = 0; i < count; i++)
		write_rough(writer, pass_mean_at(&run->passes, pass, i));
	end_array(writer);
	if (pass->track.shift)
		write_track(writer, "max", &pass->track, run->length, run->point_limit, track_max);
	end_object(writer);
}

/* A pass that is cheap on average may still be the one that stutters, so those go first. */
static void write_pass_plots(struct writer *writer, struct run *run)
{
	const struct passes *passes = &run->passes;
	size_t blamed = 0, blamed_room, other_room;

	for (size_t i = 0; i < passes->count; i++)
		blamed += passes->all[i]->stutters > 0;
	blamed_room = MIN(blamed, PLOTTED_PASSES - 2);
	other_room = PLOTTED_PASSES - blamed_room;
	track_fit(&run->passes.gpu, run->length, run->point_limit);
	begin_array(writer, "passes");
	for (size_t i = 0; i < passes->count; i++) {
		size_t *room = passes->all[i]->stutters && blamed_room ? &blamed_room : &other_room;

		if (*room > 0 && passes->all[i]->sum > 0) {
			--*room;
			write_pass_plot(writer, run, passes->all[i]);
		}
	}
	end_array(writer);
}

/* The last bin also holds everything longer, so that one outlier does not squeeze the rest. */
static void write_histogram(struct writer *writer, struct frame_statistics *statistics)
{
	struct distribution *both[] = { &statistics->cpu, &statistics->gpu };
	double end = fmax(distribution_percentile(both[0], 99.5),
			  distribution_percentile(both[1], 99.5));
	double width = fmax(end * 1.1, 1e-6) / HISTOGRAM_BINS;

	begin_object(writer, "histogram");
	write_number(writer, "binMs", width);
	for (size_t i = 0; i < ARRAY_LENGTH(both); i++) {
		uint64_t below = 0;

		begin_array(writer, i ? "gpu" : "cpu");
		for (int bin = 1; bin <= HISTOGRAM_BINS; bin++) {
			uint64_t upto = distribution_count_below(
				both[i], bin < HISTOGRAM_BINS ? bin * width : INFINITY);

			write_number(writer, NULL, (double)(upto - below));
			below = upto;
		}
		end_array(writer);
	}
	end_object(writer);
}

void write_run_plots(struct writer *writer, struct run *run)
{
	begin_object(writer, "plot");
	write_axis(writer, "seconds", &run->times, run);
	write_number(writer, "stride", ldexp(1, (int)run->times.shift));
	if (run->subject->has_frames) {
		write_axis(writer, "indexes", &run->indexes, run);
		write_series(writer, "cpu", &run->cpu, run->length, run->point_limit);
		write_series(writer, "gpu", &run->gpu, run->length, run->point_limit);
		write_track(writer, "stutters", &run->stutter_marks, run->length, run->point_limit,
			    track_max);
		write_pass_plots(writer, run);
		write_histogram(writer, &run->statistics);
	}
	end_object(writer);
}

static void write_hot_spots(struct writer *writer, const struct heatmap *heatmap)
{
	begin_array(writer, "hotSpots");
	for (size_t i = 0; i < heatmap->hot_spot_count; i++) {
		const struct hot_spot *spot = &heatmap->hot_spots[i];

		begin_object(writer, NULL);
		write_number(writer, "column", spot->column);
		write_number(writer, "row", spot->row);
		write_text(writer, "place", hot_spot_place(heatmap, spot).text);
		write_text(writer, "cost", hot_spot_cost(heatmap, spot).text);
		end_object(writer);
	}
	end_array(writer);
}

static void write_heatmap(struct writer *writer, const struct heatmap *heatmap)
{
	const struct grid *grid = &heatmap->grid;

	begin_object(writer, NULL);
	write_text(writer, "counter", grid->counter->name);
	write_text(writer, "unit", gpuc_unit_name(grid->counter->unit));
	write_text(writer, "pass", grid->pass);
	write_number(writer, "layer", grid->layer);
	write_text(writer, "caption", heatmap_describe(heatmap).text);
	write_number(writer, "width", grid->width);
	write_number(writer, "height", grid->height);
	write_number(writer, "regionWidth", grid->region_width);
	write_number(writer, "regionHeight", grid->region_height);
	write_number(writer, "columns", grid->columns);
	write_number(writer, "low", heatmap->low);
	write_number(writer, "high", heatmap->high);
	write_hot_spots(writer, heatmap);
	begin_array(writer, "values");
	for (size_t i = 0; i < (size_t)grid->columns * grid->rows; i++)
		write_rough(writer, grid->values[i]);
	end_array(writer);
	end_object(writer);
}

void write_heatmaps(struct writer *writer, const struct gallery *gallery)
{
	size_t room = HEATMAP_CELLS_MAX;

	begin_array(writer, "heatmaps");
	for (const struct heatmap *item = gallery->items; item < gallery->items + gallery->count;
	     item++) {
		size_t cells = (size_t)item->grid.columns * item->grid.rows;

		if (cells > room)
			continue;
		room -= cells;
		write_heatmap(writer, item);
	}
	end_array(writer);

	begin_array(writer, "heatColors");
	for (int step = 0; step <= HEAT_STEPS; step++) {
		struct color color = heat_color((double)step / HEAT_STEPS);

		begin_array(writer, NULL);
		write_rough(writer, 255 * color.red);
		write_rough(writer, 255 * color.green);
		write_rough(writer, 255 * color.blue);
		end_array(writer);
	}
	end_array(writer);
}

void report_write_page(struct analysis *analysis, FILE *stream)
{
	fprintf(stream, "%s<style>\n%s</style>\n", page_html, page_css);
	fputs("<script id=\"data\" type=\"application/json\">", stream);
	report_write_json(analysis, stream, true);
	fprintf(stream, "</script>\n<script type=\"module\">\n%s</script>\n", page_js);
}
