/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>

#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/regions.h"
#include "daemon/session.h"
#include "daemon/tap.h"

/* A grid as it came, with each counter's values by its index in the feed. */
struct source_grid {
	const struct pass_grid *grid;
	size_t regions;
	const double *values[FEED_COUNTERS_MAX];
};

static bool vet(const struct feed *program, const struct regions *regions,
		struct source_grid *source)
{
	for (uint32_t i = 0; i < regions->value_count; i++)
		if (!(regions->values[i] >= 0 && regions->values[i] <= 0x1p64))
			return false;
	for (uint32_t i = 0; i < regions->counter_count; i++) {
		const struct counter *counter =
			feed_counter_at(program, regions->counters[i].counter);

		if (!counter || counter->info->scope != GPUC_SCOPE_REGION)
			return false;
		source->values[counter->index] = regions->values + i * source->regions;
	}
	return true;
}

static bool is_per_region(const struct binding *binding)
{
	return binding->counter && binding->counter->feed == binding->tap->program &&
	       binding->counter->info->scope == GPUC_SCOPE_REGION;
}

/* Regions are not comparable from one frame to the next, so all operands must be in this grid. */
static bool is_in_grid(const struct binding *binding, const struct source_grid *source)
{
	for (uint32_t i = 0; is_per_region(binding) && i < binding->counter->operand_count; i++)
		if (!source->values[binding->counter->operands[i]])
			return false;
	return is_per_region(binding);
}

static void evaluate(const struct counter *counter, const struct source_grid *source, double *ret)
{
	struct value operands[FORMULA_OPERANDS_MAX];

	if (!counter->formula) {
		memcpy(ret, source->values[counter->index], source->regions * sizeof(*ret));
		return;
	}
	for (size_t region = 0; region < source->regions; region++) {
		for (uint32_t i = 0; i < counter->operand_count; i++)
			operands[i] = value_measured(source->values[counter->operands[i]][region],
						     GPUC_UNIT_GENERIC);
		ret[region] = counter_evaluate(counter, operands, NAN).number;
	}
}

static void stream_regions(struct tap *tap, struct regions regions)
{
	regions.process = tap->program->program.name;
	regions.pid = (uint32_t)tap->program->program.pid;
	regions.device = tap->device->id;
	session_stream(tap->session,
		       &(struct message){ .type = MESSAGE_REGIONS, .regions = regions }, 0);
}

/* Sends as many counters from `column` on as fit in a message. Returns the next column. */
static uint32_t send_columns(struct tap *tap, const struct source_grid *source, uint32_t column)
{
	static struct grid_counter counters[GRID_COUNTERS_MAX];
	static double values[GRID_VALUES_MAX];
	const struct session *session = tap->session;
	uint32_t room = MIN(GRID_VALUES_MAX / MAX(source->regions, 1), GRID_COUNTERS_MAX),
		 count = 0;

	for (; column < session->column_count && count < room; column++) {
		if (!is_in_grid(&tap->bindings[column], source))
			continue;
		counters[count] = (struct grid_counter){ .unit = session->columns[column]->unit };
		snprintf(counters[count].name, NAME_SIZE, "%s", session->columns[column]->name);
		evaluate(tap->bindings[column].counter, source, values + count++ * source->regions);
	}
	if (count)
		stream_regions(tap, (struct regions){ .grid = source->grid,
						      .counters = counters,
						      .counter_count = count,
						      .values = values,
						      .value_count = count * source->regions });
	return column;
}

static bool wants_to_know(const struct tap *tap, enum gpuc_skip skip)
{
	bool spares_totals = skip == GPUC_SKIP_UNKNOWN_ORDER || skip == GPUC_SKIP_OVERFLOW;

	if (spares_totals && !(tap->session->flags & GPUC_REQUEST_REGIONS))
		return false;
	for (uint32_t i = 0; i < tap->session->column_count; i++)
		if (is_per_region(&tap->bindings[i]))
			return true;
	return false;
}

static void send_to(struct tap *tap, const struct source_grid *source)
{
	const struct session *session = tap->session;

	if (source->grid->skip) {
		if (wants_to_know(tap, source->grid->skip))
			stream_regions(tap, (struct regions){ .grid = source->grid });
	} else if (session->flags & GPUC_REQUEST_REGIONS) {
		for (uint32_t column = 0; column < session->column_count;)
			column = send_columns(tap, source, column);
	}
}

int regions_receive(struct feed *program, const struct regions *regions)
{
	struct source_grid source = { .grid = regions->grid,
				      .regions = grid_regions(regions->grid) };

	if (!vet(program, regions, &source))
		return -EPROTO;
	list_for_each(struct tap, tap, &program->taps, program_link)
		if (tap->session->kind == GPUC_STREAM_FRAMES &&
		    tap->session->state == SESSION_STREAMING && !tap->closed)
			send_to(tap, &source);
	return 0;
}
