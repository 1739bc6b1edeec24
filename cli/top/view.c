/* SPDX-License-Identifier: MIT */
#include "cli/top/view.h"
#include "cli/base/units.h"
#include "cli/top/processes.h"
#include "protocol/util.h"

#define GRAPH_WIDTH_MIN 38
#define GRAPH_HEIGHT_MIN 3 /* with its box */
#define GRAPH_HEIGHT_MAX 14
#define METER_WIDTH_MIN 19

struct layout {
	int gpu_lines;    /* for each GPU: its name, its readings, and without graphs its meters */
	int graph_height; /* of each band of graphs, or 0 */
};

static const struct gpuc_value *sensor(const struct monitored_gpu *gpu, const char *name)
{
	return name ? kept_values_find(&gpu->latest, name) : NULL;
}

/* One that does not fit whole is left out. */
static void draw_reading(struct area *line, const char *title, const struct gpuc_value *value,
			 const struct gpuc_value *limit)
{
	bool has_limit =
		!isnan(gpuc_value_get_number(value)) && !isnan(gpuc_value_get_number(limit));
	autofree char *text =
		text_printf("%s%s%s", format_value(value).text, has_limit ? " / " : "",
			    has_limit ? format_value(limit).text : "");

	if (!value || text_width(title) + text_width(text) + 3 > line->width)
		return;
	draw_text(line, STYLE_FAINT, "  %s ", title);
	draw_text(line, STYLE_PLAIN, "%s", text);
}

static void draw_readings(struct area line, const struct monitored_gpu *gpu)
{
	const struct gpuc_value *first = kept_values_get(&gpu->latest, 0);
	bool roomy = line.width >= 100;

	if (!gpu->session)
		return draw_text(&line, STYLE_FAINT, "  no sensors");
	if (first && gpuc_value_get_status(first) == GPUC_STATUS_ASLEEP)
		return draw_text(&line, STYLE_FAINT, "  asleep");
	draw_reading(&line, "Busy", sensor(gpu, "gpu.busy"), NULL);
	draw_reading(&line, "Mem", sensor(gpu, "memory.used"),
		     line.width >= 60 ? sensor(gpu, "memory.total") : NULL);
	draw_reading(&line, "Power", sensor(gpu, "gpu.power"),
		     roomy ? sensor(gpu, "gpu.power_limit") : NULL);
	draw_reading(&line, "Temp", sensor(gpu, "gpu.temperature"), NULL);
	draw_reading(&line, "Clock", sensor(gpu, "gpu.clock"), NULL);
	draw_reading(&line, "Fan", sensor(gpu, "fan.speed"), NULL);
	draw_reading(&line, "Mem clock", sensor(gpu, "memory.clock"), NULL);
}

static int count_tracks(const struct monitored_gpu *gpu)
{
	int count = 0;

	for (size_t i = 0; gpu->data && gpu->session && i < TRACK_COUNT; i++)
		count += sensor(gpu, tracks[i].counter) != NULL;
	return count;
}

static double limit_of(const struct monitored_gpu *gpu, const struct track *track)
{
	return track->unit == GPUC_UNIT_PERCENTAGE
		       ? 100
		       : gpuc_value_get_number(sensor(gpu, track->limit));
}

static void draw_tracks(struct area band, const struct monitored_gpu *gpu)
{
	const struct gpu_history *history = gpu->data;
	int left = MIN(count_tracks(gpu), MAX(band.width / GRAPH_WIDTH_MIN, 1));

	for (int i = 0; i < TRACK_COUNT && left > 0; i++) {
		const struct track *track = &tracks[i];
		struct graph graph = {
			.title = track->title,
			.history = &history->tracks[i],
			.last_slot = history->slot,
			.slot_ns = gpuc_session_get_period_ns(gpu->session),
			.unit = track->unit,
			.scale = 1,
			.limit = limit_of(gpu, track),
			.least = track->least,
			.style = STYLE_GRAPH + i,
		};

		if (sensor(gpu, track->counter))
			draw_graph(take_columns(&band, band.width / left--), &graph);
	}
}

static void draw_meters(struct area line, const struct monitored_gpu *gpu)
{
	int width = MAX(line.width / 3, METER_WIDTH_MIN);

	for (int i = 0; i < TRACK_COUNT && line.width >= width; i++) {
		double share = gpuc_value_get_number(sensor(gpu, tracks[i].counter)) /
			       limit_of(gpu, &tracks[i]);

		if (!isfinite(share))
			continue;

		struct area meter = take_columns(&line, width);

		draw_text(&meter, STYLE_GRAPH + i, "  %s ", tracks[i].title);
		draw_meter(meter, STYLE_GRAPH + i, share);
	}
}

static void draw_throttling(struct area *line, const struct monitored_gpu *gpu)
{
	static const char *const reasons[][2] = {
		{ "gpu.throttled_thermal", "throttled by heat" },
		{ "gpu.throttled_power", "throttled by power" },
		{ "gpu.throttled", "throttled" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(reasons); i++)
		if (gpuc_value_get_number(sensor(gpu, reasons[i][0])) > 0)
			return draw_text(line, STYLE_WARNING, "  %s", reasons[i][1]);
}

static void draw_gpu(struct area *screen, const struct monitored_gpu *gpu,
		     const struct layout *layout)
{
	struct area line = take_lines(screen, 1);
	const char *name = *gpu->name ? gpu->name : gpu->id;

	draw_text(&line, STYLE_TITLE, "%zu ", gpu->index);
	if (layout->gpu_lines == 1) {
		draw_cell(&line, STYLE_TITLE, -MIN(line.width / 4, 24), name);
		return draw_readings(line, gpu);
	}
	draw_text(&line, STYLE_TITLE, "%s", name);
	draw_throttling(&line, gpu);
	if (text_width(gpu->driver) + text_width(gpu->id) + 4 <= line.width)
		draw_text(&line, STYLE_FAINT, "  %s  %s", gpu->driver, gpu->id);
	draw_readings(take_lines(screen, 1), gpu);
	if (count_tracks(gpu) > 0 && layout->graph_height > 0)
		draw_tracks(take_lines(screen, layout->graph_height), gpu);
	else if (count_tracks(gpu) > 0 && layout->gpu_lines > 2)
		draw_meters(take_lines(screen, 1), gpu);
}

static void draw_frames(struct area band, const struct program *program)
{
	struct graph graph = {
		.title = "GPU time",
		.history = &program->gpu_history,
		.last_slot = program->cpu_history.end - 1,
		.slot_ns = FRAME_SLOT_MS * NS_PER_MS,
		.unit = GPUC_UNIT_NANOSECONDS,
		.scale = NS_PER_MS,
		.limit = NAN,
		.least = NS_PER_MS,
		.style = STYLE_GRAPH,
	};
	struct area line = take_lines(&band, 1);
	int count = band.width >= 2 * GRAPH_WIDTH_MIN ? 2 : 1;

	draw_text(&line, STYLE_TITLE, "%s", program->process);
	draw_text(&line, STYLE_FAINT, "  slowest frame of each %d ms", FRAME_SLOT_MS);
	draw_graph(take_columns(&band, band.width / count), &graph);
	graph.title = "CPU time";
	graph.history = &program->cpu_history;
	graph.style = STYLE_GRAPH + 4;
	if (count == 2)
		draw_graph(band, &graph);
}

static void draw_key(struct area *line, const char *key, const char *action)
{
	draw_text(line, STYLE_KEY, " %s ", key);
	draw_text(line, STYLE_PLAIN, " %s  ", action);
}

static void draw_footer(struct area line, const struct model *model)
{
	autofree char *sort = text_printf("sort: %s", order_name(model->order));

	if (model->disconnected)
		draw_text(&line, STYLE_WARNING, "Waiting for gpucd to return.  ");
	draw_key(&line, "q", "quit");
	draw_key(&line, "s", sort);
	draw_key(&line, "j/k", "select");
}

static struct layout plan_layout(const struct model *model, int height)
{
	int gpus = (int)model->monitor.gpu_count, bands = model->program_count > 0;
	int table = 1 + (int)MAX(MIN(model->row_count, (size_t)height / 4), 1);
	int spare = height - table - 2 * gpus - bands;

	for (int i = 0; i < gpus; i++)
		bands += count_tracks(&model->monitor.gpus[i]) > 0;

	int each = bands ? MIN(spare / bands, GRAPH_HEIGHT_MAX) : 0;

	return (struct layout){ MAX(MIN((height - table) / MAX(gpus, 1), 3), 1),
				each >= GRAPH_HEIGHT_MIN ? each : 0 };
}

/* The selected process, or failing that the first that sends frames. */
static const struct program *program_to_graph(const struct model *model)
{
	const struct program *program =
		model->row_count ? model->rows[model->selected].program : NULL;

	for (size_t i = 0; i < model->row_count && !program; i++)
		program = model->rows[i].program;
	return program;
}

void view_draw(struct model *model)
{
	struct area footer = screen_begin(),
		    screen = take_lines(&footer, footer.height - (footer.height > 4));

	model_sort(model);

	struct layout layout = plan_layout(model, screen.height);
	const struct program *program = program_to_graph(model);

	if (model->monitor.gpu_count == 0) {
		struct area line = take_lines(&screen, 1);

		draw_text(&line, STYLE_WARNING, "No GPU was found; see 'gpuc doctor'.");
	}
	for (size_t i = 0; i < model->monitor.gpu_count; i++)
		draw_gpu(&screen, &model->monitor.gpus[i], &layout);
	if (program && layout.graph_height > 0)
		draw_frames(take_lines(&screen, 1 + layout.graph_height), program);
	draw_processes(screen, model);
	draw_footer(footer, model);
	screen_show();
}
