/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <pwd.h>

#include "cli/base/units.h"
#include "cli/top/screen.h"
#include "cli/top/view.h"
#include "protocol/util.h"

#define GRAPH_WIDTH_MIN 38
#define GRAPH_HEIGHT_MIN 3 /* with its title */
#define GRAPH_HEIGHT_MAX 13
#define PROCESS_WIDTH_MIN 14

struct layout {
	int gpu_lines;    /* of text for each GPU */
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

	for (size_t i = 0; gpu->data && i < TRACK_COUNT; i++)
		count += sensor(gpu, tracks[i].counter) != NULL;
	return count;
}

/* Takes the next of `count` panels that share a band, and draws a graph under its title. */
static void draw_panel(struct area *band, int count, const char *title, const struct graph *graph)
{
	struct area panel = take_columns(band, band->width / count),
		    heading = take_lines(&panel, 1);

	take_columns(&heading, 2);
	draw_text(&heading, graph->style, "%s", title);
	draw_graph(panel, graph);
}

static void draw_tracks(struct area band, const struct monitored_gpu *gpu)
{
	const struct gpu_history *history = gpu->data;
	int left = MIN(count_tracks(gpu), MAX(band.width / GRAPH_WIDTH_MIN, 1));

	for (int i = 0; i < TRACK_COUNT && left > 0; i++) {
		const struct track *track = &tracks[i];
		double limit = track->unit == GPUC_UNIT_PERCENTAGE
				       ? 100
				       : gpuc_value_get_number(sensor(gpu, track->limit));
		struct graph graph = { &history->tracks[i], history->slot, track->unit, 1, limit,
				       STYLE_GRAPH + i };

		if (sensor(gpu, track->counter))
			draw_panel(&band, left--, track->title, &graph);
	}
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
	if (text_width(gpu->driver) + text_width(gpu->id) + 4 <= line.width)
		draw_text(&line, STYLE_FAINT, "  %s  %s", gpu->driver, gpu->id);
	draw_readings(take_lines(screen, 1), gpu);
	if (layout->graph_height > 0 && count_tracks(gpu) > 0) {
		draw_tracks(take_lines(screen, layout->graph_height), gpu);
		take_lines(screen, 1);
	}
}

static void draw_frames(struct area band, const struct program *program)
{
	uint64_t slot = program->cpu_history.end - 1;
	struct graph gpu = {
		&program->gpu_history, slot, GPUC_UNIT_NANOSECONDS, NS_PER_MS, NAN, STYLE_GRAPH
	};
	struct graph cpu = { &program->cpu_history, slot, GPUC_UNIT_NANOSECONDS, NS_PER_MS, NAN,
			     STYLE_GRAPH + 4 };
	struct area line = take_lines(&band, 1);
	int count = band.width >= 2 * GRAPH_WIDTH_MIN ? 2 : 1;

	draw_text(&line, STYLE_TITLE, "%s", program->process);
	draw_text(&line, STYLE_FAINT, "  slowest frame of each %d ms", FRAME_SLOT_MS);
	draw_panel(&band, count, "GPU time", &gpu);
	if (count == 2)
		draw_panel(&band, 1, "CPU time", &cpu);
}

enum field {
	FIELD_PID,
	FIELD_USER,
	FIELD_GPU,
	FIELD_BUSY,
	FIELD_MEMORY,
	FIELD_FPS,
	FIELD_GPU_TIME,
	FIELD_CPU_TIME,
	FIELD_COUNT,
};

static const struct {
	const char *heading;
	int width;
	int rank; /* the highest go first as the screen narrows */
} fields[FIELD_COUNT] = {
	{ "PID", 8, 0 },     { "USER", 9, 7 }, { "GPU", 4, 6 },       { "BUSY", 8, 1 },
	{ "MEMORY", 10, 3 }, { "FPS", 7, 2 },  { "GPU TIME", 10, 4 }, { "CPU TIME", 10, 5 },
};

static int ranks_that_fit(int width)
{
	int left = width - PROCESS_WIDTH_MIN, rank = 0;

	for (; rank < FIELD_COUNT; rank++)
		for (size_t i = 0; i < FIELD_COUNT; i++)
			if (fields[i].rank == rank && (left -= fields[i].width) < 0)
				return rank;
	return rank;
}

static void draw_fields(struct area line, enum style style, const struct quantity *texts,
			const char *process)
{
	int ranks = ranks_that_fit(line.width);

	draw_text(&line, style, "%s", style == STYLE_SELECTED ? ">" : " ");
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		if (fields[i].rank >= ranks)
			continue;
		draw_cell(&line, style, fields[i].width - 1,
			  texts ? texts[i].text : fields[i].heading);
		draw_text(&line, style, " ");
	}
	draw_cell(&line, style, -line.width, process);
}

static struct quantity format_user(const struct usage_row *usage)
{
	const struct passwd *account = usage ? getpwuid(usage->uid) : NULL;
	struct quantity name = { "-" };

	if (account)
		gpuc_clean_text(name.text, sizeof(name.text), account->pw_name);
	else if (usage)
		snprintf(name.text, sizeof(name.text), "%" PRIu32, usage->uid);
	return name;
}

static void draw_row(struct area line, const struct model *model, size_t index)
{
	const struct row *row = &model->rows[index];
	const struct monitored_gpu *gpu = monitor_find(&model->monitor, row->device);
	double gpu_ms = row->program ? row->program->gpu_ms.latest : NAN;
	double cpu_ms = row->program ? row->program->cpu_ms.latest : NAN;
	struct quantity texts[FIELD_COUNT] = {
		[FIELD_USER] = format_user(row->usage),
		[FIELD_GPU] = format_quantity(gpu ? (double)gpu->index : NAN, GPUC_UNIT_GENERIC),
		[FIELD_BUSY] = format_quantity(gpuc_value_get_number(row_value(row, "gpu.busy")),
					       GPUC_UNIT_PERCENTAGE),
		[FIELD_MEMORY] = format_quantity(
			gpuc_value_get_number(row_value(row, "memory.resident")), GPUC_UNIT_BYTES),
		[FIELD_FPS] = format_quantity(1000 / cpu_ms, GPUC_UNIT_GENERIC),
		[FIELD_GPU_TIME] = format_quantity(gpu_ms * NS_PER_MS, GPUC_UNIT_NANOSECONDS),
		[FIELD_CPU_TIME] = format_quantity(cpu_ms * NS_PER_MS, GPUC_UNIT_NANOSECONDS),
	};

	snprintf(texts[FIELD_PID].text, sizeof(texts->text), "%" PRIu32, row->pid);
	draw_fields(line, index == model->selected ? STYLE_SELECTED : STYLE_PLAIN, texts,
		    row->process);
}

static void draw_table(struct area area, const struct model *model)
{
	draw_fields(take_lines(&area, 1), STYLE_BAR, NULL, "PROCESS");
	if (model->row_count == 0)
		return draw_text(&area, STYLE_FAINT,
				 "  Start a program with GPUC_ENABLE=1 to see its frames here.");

	size_t first = model->selected - MIN(model->selected, (size_t)MAX(area.height - 1, 0));

	for (size_t i = first; i < model->row_count && area.height > 0; i++)
		draw_row(take_lines(&area, 1), model, i);
}

static void draw_footer(struct area line, const struct model *model)
{
	static const char *const orders[ORDER_COUNT] = { "busy", "memory", "pid" };

	if (model->disconnected)
		draw_text(&line, STYLE_WARNING, "Waiting for gpucd to return.  ");
	draw_text(&line, STYLE_FAINT, "q quit   up/down select   s sort: %s", orders[model->order]);
}

static struct layout plan_layout(const struct model *model, int height)
{
	int gpus = (int)model->monitor.gpu_count, bands = model->program_count > 0;
	int table = 1 + (int)MAX(MIN(model->row_count, (size_t)height / 4), 1);
	int spare = height - table - 2 * gpus - bands;

	for (int i = 0; i < gpus; i++)
		bands += count_tracks(&model->monitor.gpus[i]) > 0;

	int each = bands ? MIN(spare / bands - 1, GRAPH_HEIGHT_MAX) : 0;

	return (struct layout){ height - table >= 2 * gpus ? 2 : 1,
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
	if (program && layout.graph_height > 0) {
		draw_frames(take_lines(&screen, 1 + layout.graph_height), program);
		take_lines(&screen, 1);
	}
	draw_table(screen, model);
	draw_footer(footer, model);
	screen_show();
}
