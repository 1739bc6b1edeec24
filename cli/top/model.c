/* SPDX-License-Identifier: MIT */
#include "cli/top/model.h"
#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "protocol/util.h"

#define PROGRAM_RETENTION_NS (5 * NS_PER_S)

const struct track tracks[TRACK_COUNT] = {
	{ "Busy", "gpu.busy", NULL, GPUC_UNIT_PERCENTAGE, 100 },
	{ "Memory", "memory.used", "memory.total", GPUC_UNIT_BYTES, 1 << 30 },
	{ "Power", "gpu.power", "gpu.power_limit", GPUC_UNIT_WATTS, 10 },
	{ "Clock", "gpu.clock", "gpu.clock_limit", GPUC_UNIT_HERTZ, 2e9 },
	{ "Fan", "fan.speed", NULL, GPUC_UNIT_RPM, 2000 },
};

static void add_sample(struct monitored_gpu *gpu, const struct gpuc_event *event)
{
	uint64_t period_ns = gpuc_session_get_period_ns(gpu->session);

	if (!gpu->data)
		gpu->data = must(calloc(1, sizeof(struct gpu_history)));

	struct gpu_history *history = gpu->data;

	history->slot = HISTORY_LENGTH + gpuc_event_get_time_ns(event) / period_ns;
	for (size_t i = 0; i < TRACK_COUNT; i++)
		history_put(
			&history->tracks[i], history->slot,
			gpuc_value_get_number(kept_values_find(&gpu->latest, tracks[i].counter)));
}

static struct program *find_program(const struct model *model, uint32_t pid, uint32_t context,
				    const char *device)
{
	for (size_t i = 0; i < model->program_count; i++)
		if (model->programs[i].pid == pid && model->programs[i].context == context &&
		    streq(model->programs[i].device, device))
			return &model->programs[i];
	return NULL;
}

static struct program *add_program(struct model *model, const struct gpuc_frame *frame)
{
	model->programs = must(
		reallocarray(model->programs, model->program_count + 1, sizeof(*model->programs)));
	model->programs[model->program_count] = (struct program){
		.pid = gpuc_frame_get_pid(frame),
		.context = gpuc_frame_get_context(frame),
		.process = text_cleaned(gpuc_frame_get_process(frame)),
		.device = text_cleaned(gpuc_frame_get_device(frame)),
		.gpu_ms.latest = NAN,
		.cpu_ms.latest = NAN,
	};
	model->changed = true;
	return &model->programs[model->program_count++];
}

static void add_time(struct history *history, struct mean *mean, uint64_t slot, double ms)
{
	history_put(history, slot, ms);
	if (!isnan(ms)) {
		mean->sum += ms;
		mean->count++;
	}
}

static void add_frame(struct model *model, const struct gpuc_frame *frame)
{
	struct program *program =
		find_program(model, gpuc_frame_get_pid(frame), gpuc_frame_get_context(frame),
			     gpuc_frame_get_device(frame));

	if (!program)
		program = add_program(model, frame);
	program->seen_ns = now_ns();
	if (gpuc_frame_get_flags(frame) & GPUC_FRAME_EXCLUSIVE)
		return;

	double end_ms = fmin(gpuc_frame_get_end_time(frame), (double)program->seen_ns / NS_PER_MS);
	uint64_t slot = HISTORY_LENGTH + (uint64_t)(end_ms / FRAME_SLOT_MS);

	add_time(&program->gpu_history, &program->gpu_ms, slot, gpuc_frame_get_time_ms(frame));
	add_time(&program->cpu_history, &program->cpu_ms, slot, gpuc_frame_get_cpu_time_ms(frame));
}

void model_handle(const struct gpuc_event *event, void *data)
{
	struct model *model = data;

	if (gpuc_event_get_frame(event))
		return add_frame(model, gpuc_event_get_frame(event));

	struct monitored_gpu *gpu = monitor_handle(&model->monitor, event);

	if (gpu)
		add_sample(gpu, event);
	model->changed = true;
}

static void close_mean(struct mean *mean)
{
	*mean = (struct mean){ .latest = mean->count > 0 ? mean->sum / mean->count : NAN };
}

static void forget_before(struct model *model, uint64_t time_ns)
{
	for (size_t i = model->program_count; i-- > 0;) {
		if (model->programs[i].seen_ns >= time_ns)
			continue;
		free(model->programs[i].process);
		free(model->programs[i].device);
		model->programs[i] = model->programs[--model->program_count];
	}
}

void model_tick(struct model *model)
{
	uint64_t now = now_ns();

	forget_before(model, now - MIN(now, PROGRAM_RETENTION_NS + model->monitor.period_ns));
	for (size_t i = 0; i < model->program_count; i++) {
		close_mean(&model->programs[i].gpu_ms);
		close_mean(&model->programs[i].cpu_ms);
	}
	monitor_expire(&model->monitor);
	model->disconnected = !gpuc_client_is_connected(model->monitor.client);
	model->changed = true;
}

const struct gpuc_value *row_value(const struct row *row, const char *name)
{
	return row->usage ? kept_values_find(&row->usage->values, name) : NULL;
}

uint32_t row_context(const struct row *row)
{
	return row->program ? row->program->context : 0;
}

/* Under "busy", programs that send frames come first: theirs is the graph that people came for. */
static double rank_of(const struct row *row, enum order order)
{
	if (order == ORDER_PID)
		return 0;
	if (order == ORDER_MEMORY)
		return fmax(gpuc_value_get_number(row_value(row, "memory.resident")), -1);
	return fmax(gpuc_value_get_number(row_value(row, "gpu.busy")), -1) +
	       (row->program ? 1000 : 0);
}

static int compare_rows(const void *first, const void *second, void *order)
{
	const struct row *a = first, *b = second;
	double lead = rank_of(a, *(enum order *)order) - rank_of(b, *(enum order *)order);

	if (lead != 0)
		return lead > 0 ? -1 : 1;
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return row_context(a) != row_context(b) ? (row_context(a) < row_context(b) ? -1 : 1)
						: strcmp(a->device, b->device);
}

static void gather_rows(struct model *model)
{
	const struct usage_rows *usage = &model->monitor.usage;

	model->rows = must(reallocarray(model->rows, usage->count + model->program_count + 1,
					sizeof(*model->rows)));
	model->row_count = model->program_count;
	for (size_t i = 0; i < model->program_count; i++) {
		const struct program *program = &model->programs[i];

		model->rows[i] = (struct row){ program->pid, program->process, program->device,
					       NULL, program };
	}
	for (size_t i = 0; i < usage->count; i++) {
		const struct usage_row *user = &usage->items[i];
		const struct program *program = find_program(model, user->pid, 0, user->device);

		if (program)
			model->rows[program - model->programs].usage = user;
		else
			model->rows[model->row_count++] =
				(struct row){ user->pid, user->process, user->device, user, NULL };
	}
}

static bool is_selected(const struct model *model, size_t index)
{
	return index < model->row_count && model->rows[index].pid == model->selected_pid;
}

void model_sort(struct model *model)
{
	gather_rows(model);
	qsort_r(model->rows, model->row_count, sizeof(*model->rows), compare_rows, &model->order);
	for (size_t i = 0; i < model->row_count && !is_selected(model, model->selected); i++)
		if (is_selected(model, i))
			model->selected = i;
	if (model->selected >= model->row_count)
		model->selected = 0;
}

void model_move_selection(struct model *model, int rows)
{
	model_sort(model);
	if (model->row_count == 0)
		return;
	model->selected =
		(size_t)MAX(MIN((long)model->selected + rows, (long)model->row_count - 1), 0);
	model->selected_pid = model->rows[model->selected].pid;
}

void model_release(struct model *model)
{
	forget_before(model, UINT64_MAX);
	free(model->programs);
	free(model->rows);
	monitor_release(&model->monitor);
}
