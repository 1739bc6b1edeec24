/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "daemon/access.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/period.h"
#include "daemon/question.h"
#include "daemon/samples.h"
#include "daemon/session.h"
#include "daemon/source.h"
#include "daemon/tap.h"

static struct counter *find_in_program(struct binding *binding, const struct counter_info *wanted)
{
	struct feed *program = binding->tap->program;
	struct counter *counter = feed_find_counter(program, wanted->name, GPUC_SCOPE_FRAME);
	const char *refusal;

	if (!counter && (wanted->flags & GPUC_COUNTER_UNLISTED))
		binding->awaited = question_ask(program, wanted->name, &refusal) > 0;
	return counter;
}

static struct counter *find_in_device(struct binding *binding, const struct counter_info *wanted)
{
	const struct tap *tap = binding->tap;
	struct counter *counter = device_find_counter(tap->device, wanted->name, GPUC_SCOPE_DEVICE);
	const char *refusal;

	if (counter) {
		bool restricted = counter->info->flags & GPUC_COUNTER_RESTRICTED;

		return !restricted || tap->session->privileged ? counter : NULL;
	}
	if (wanted->scope != GPUC_SCOPE_DEVICE || !(wanted->flags & GPUC_COUNTER_UNLISTED))
		return NULL;
	list_for_each(struct feed, feed, &tap->device->feeds, device_link)
		if (streq(source_name(feed->source), wanted->source))
			binding->awaited = question_ask(feed, wanted->name, &refusal) > 0;
	return NULL;
}

/*
 * A frame takes what its program measures, else the device's reading. The device's own tap keeps
 * the probes running before the first program comes.
 */
static struct counter *find_counter(struct binding *binding, const struct counter_info *wanted)
{
	const struct tap *tap = binding->tap;
	bool of_frames = tap->session->kind == GPUC_STREAM_FRAMES;
	bool of_device = wanted->scope == GPUC_SCOPE_DEVICE;
	struct counter *counter = NULL;

	binding->awaited = false;
	if (tap->program && (of_frames || !of_device))
		counter = find_in_program(binding, wanted);
	if (!counter && !binding->awaited && (tap->program ? of_frames : of_device))
		counter = find_in_device(binding, wanted);
	return counter && counter->info->unit == wanted->unit ? counter : NULL;
}

static uint64_t reading_period(const struct session *session, const struct counter *counter)
{
	uint64_t shortest = period_shortest(counter->info);

	if (!counter->feed->source)
		return 0;
	if (session->kind == GPUC_STREAM_SAMPLES)
		return period_round_up(shortest, session->tick_ns);
	if (counter_is_attributed(counter))
		return shortest;
	return period_round_up(shortest, access_public_period(session->core));
}

static void unbind(struct binding *binding)
{
	if (!binding->counter)
		return;
	feed_mark_stale(binding->counter->feed);
	list_remove(&binding->link);
	free(binding->operands);
	binding->operands = NULL;
	binding->counter = NULL;
}

static void bind_column(struct tap *tap, uint32_t column)
{
	struct binding *binding = &tap->bindings[column];
	struct counter *counter = find_counter(binding, tap->session->columns[column]);

	if (counter == binding->counter)
		return;
	unbind(binding);
	if (counter && tap->session->kind == GPUC_STREAM_SAMPLES) {
		binding->operands = calloc(counter->operand_count + 1, sizeof(*binding->operands));
		if (!binding->operands)
			return;
	}
	if (!counter)
		return;
	binding->counter = counter;
	binding->period_ns = reading_period(tap->session, counter);
	list_append(&counter->feed->bindings, &binding->link);
	feed_mark_stale(counter->feed);
}

/* A plan depends on the taps as well as on their bindings. */
static void mark_feed_stale(const struct tap *tap)
{
	struct feed *feed = tap->program;

	if (!feed && session_reads_usage(tap->session))
		feed = device_usage_feed(tap->device);
	if (feed)
		feed_mark_stale(feed);
	core_changed(tap->session->core);
}

static int tap_add(struct session *session, struct device *device, struct feed *program)
{
	uint32_t columns = session->column_count;

	if (!user_charge(session->client->user, RESOURCE_COUNTERS, columns + 1))
		return -EDQUOT;

	struct tap *tap = calloc(1, sizeof(*tap) + columns * sizeof(tap->bindings[0]));

	if (!tap) {
		user_refund(session->client->user, RESOURCE_COUNTERS, columns + 1);
		return -ENOMEM;
	}
	tap->session = session;
	tap->device = device;
	tap->program = program;
	list_append(&session->taps, &tap->session_link);
	list_append(&device->taps, &tap->device_link);
	list_init(&tap->program_link);
	if (program)
		list_append(&program->taps, &tap->program_link);

	for (uint32_t i = 0; i < columns; i++) {
		tap->bindings[i].tap = tap;
		bind_column(tap, i);
	}
	mark_feed_stale(tap);
	return 0;
}

static void free_if_finished(struct feed *program)
{
	if (!program->connection && list_is_empty(&program->taps))
		feed_free(program);
}

static void detach(struct tap *tap)
{
	struct session *session = tap->session;

	if (tap->program && session->kind == GPUC_STREAM_SAMPLES)
		samples_collect_program(tap);
	for (uint32_t i = 0; i < session->column_count; i++)
		unbind(&tap->bindings[i]);
	mark_feed_stale(tap);
	list_remove(&tap->session_link);
	list_remove(&tap->device_link);
	list_remove(&tap->program_link);

	user_refund(session->client->user, RESOURCE_COUNTERS, session->column_count + 1);
	client_refund_bytes(session->client, buffer_size(&tap->held));
	buffer_release(&tap->held);
	free(tap);
}

void tap_free(struct tap *tap)
{
	struct feed *program = tap->program;

	detach(tap);
	if (program)
		free_if_finished(program);
}

static bool covers(const struct session *session, const struct device *device)
{
	return !*session->device || streq(session->device, device->id);
}

static bool follows(const struct session *session, const struct feed *program)
{
	return session_follows(session, &program->program) && covers(session, program->device);
}

int taps_add_session(struct session *session)
{
	int r = 0;

	list_for_each(struct device, device, &session->core->devices, link)
		if (r == 0 && device_is_listed(device) && covers(session, device))
			r = tap_add(session, device, NULL);
	list_for_each(struct feed, program, &session->core->programs, program_link)
		if (r == 0 && follows(session, program))
			r = tap_add(session, program->device, program);
	return r;
}

void taps_add_device(struct device *device)
{
	list_for_each(struct session, session, &device->core->sessions, link)
		if (covers(session, device) && tap_add(session, device, NULL) < 0)
			session_mark_gap(session);
}

void taps_add_program(struct feed *program)
{
	list_for_each(struct session, session, &program->core->sessions, link)
		if (follows(session, program) && tap_add(session, program->device, program) < 0)
			session_mark_gap(session);
}

void taps_drop_device(struct device *device)
{
	list_for_each_safe(struct tap, tap, &device->taps, device_link) {
		if (tap->program)
			continue;
		if (*tap->session->device)
			session_mark_gap(tap->session);
		detach(tap);
	}
}

void taps_drop_program(struct feed *program)
{
	list_for_each_safe(struct tap, tap, &program->taps, program_link)
		if (buffer_size(&tap->held) == 0)
			detach(tap);
	free_if_finished(program);
}

static void bind_taps(struct device *device, bool only_awaited)
{
	list_for_each(struct tap, tap, &device->taps, device_link)
		for (uint32_t i = 0; i < tap->session->column_count; i++)
			if (!only_awaited || tap->bindings[i].awaited)
				bind_column(tap, i);
}

void taps_rebind(struct device *device)
{
	bind_taps(device, false);
}

void taps_bind_awaited(struct device *device)
{
	bind_taps(device, true);
}

bool binding_has_started(const struct binding *binding)
{
	if (!binding->counter)
		return !binding->awaited;

	const struct feed *feed = binding->counter->feed;

	if (!feed->source || source_has_failed(feed->source))
		return true;
	if (!feed->connection || !list_is_empty(&feed->stale_link))
		return false;

	for (uint32_t i = 0; i < binding->counter->operand_count; i++) {
		const struct counter *operand = binding_operand(binding, i);

		if (!operand->series.started_ns || (operand->info->block && !feed->bank_answered))
			return false;
	}
	return true;
}
