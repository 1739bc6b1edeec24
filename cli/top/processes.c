/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <pwd.h>

#include "cli/base/units.h"
#include "cli/top/processes.h"
#include "protocol/util.h"

#define PROCESS_WIDTH_MIN 14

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

static const struct {
	const char *name;
	enum field field;
} orders[ORDER_COUNT] = { { "busy", FIELD_BUSY },
			  { "memory", FIELD_MEMORY },
			  { "pid", FIELD_PID } };

static int ranks_that_fit(int width)
{
	int left = width - PROCESS_WIDTH_MIN, rank = 0;

	for (; rank < FIELD_COUNT; rank++)
		for (size_t i = 0; i < FIELD_COUNT; i++)
			if (fields[i].rank == rank && (left -= fields[i].width) < 0)
				return rank;
	return rank;
}

/* Without texts it draws the headings, and marks that of the order. */
static void draw_fields(struct area line, enum style style, const struct quantity *texts,
			const char *process, enum order order)
{
	int ranks = ranks_that_fit(line.width);

	draw_text(&line, style, "%s", style == STYLE_SELECTED ? ">" : " ");
	for (enum field i = 0; i < FIELD_COUNT; i++) {
		enum style own = !texts && i == orders[order].field ? STYLE_KEY : style;

		if (fields[i].rank >= ranks)
			continue;
		draw_cell(&line, own, fields[i].width - 1,
			  texts ? texts[i].text : fields[i].heading);
		draw_text(&line, own, " ");
	}
	draw_text(&line, style, " ");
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
	autofree char *name = text_printf(row_context(row) ? "%s (context %u)" : "%s", row->process,
					  row_context(row));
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
	draw_fields(line, index == model->selected ? STYLE_SELECTED : STYLE_PLAIN, texts, name,
		    model->order);
}

void draw_processes(struct area area, const struct model *model)
{
	draw_fields(take_lines(&area, 1), STYLE_BAR, NULL, "PROCESS", model->order);
	if (model->row_count == 0)
		return draw_text(&area, STYLE_FAINT,
				 "  Start a program with GPUC_ENABLE=1 to see its frames here.");

	size_t first = model->selected - MIN(model->selected, (size_t)MAX(area.height - 1, 0));

	for (size_t i = first; i < model->row_count && area.height > 0; i++)
		draw_row(take_lines(&area, 1), model, i);
}

const char *order_name(enum order order)
{
	return orders[order].name;
}
