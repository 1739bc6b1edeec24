/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <signal.h>
#include <stdio.h>

#include "daemon/access.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/grant.h"
#include "daemon/period.h"
#include "daemon/session.h"

#define FRAMES_PERIOD_MIN_NS NS_PER_MS
#define USAGE_PERIOD_MAX_NS (60 * NS_PER_S)
#define TICK_MAX_NS (5 * NS_PER_S)

static int refuse(char error[TEXT_SIZE], int code, const char *text)
{
	snprintf(error, TEXT_SIZE, "%s", text);
	return code;
}

static bool runs_own_program(const struct session *session)
{
	list_for_each(struct feed, feed, &session->core->programs, program_link)
		if (feed->program.pid == session->pid &&
		    feed->program.user == session->client->user)
			return true;
	return false;
}

static int check_process(const struct session *session, struct grant *grant, char error[TEXT_SIZE])
{
	if ((session->flags & GPUC_REQUEST_OWN_PROCESS) && !session->pid)
		return refuse(error, -ESRCH,
			      "the daemon cannot see this process from its container");
	if (!session->pid || session->pid == session->client->peer.pid || runs_own_program(session))
		return 0;

	if (session->pid < 0 || (kill(session->pid, 0) < 0 && errno == ESRCH)) {
		snprintf(error, TEXT_SIZE, "no process %u", (unsigned)session->pid);
		return -ESRCH;
	}
	if (session->privileged || !access_is_foreign(&session->client->peer, session->pid))
		return 0;
	grant->wants_privilege = true;
	return access_refuse(session->core, "another user's process", error);
}

/*
 * A long period is put together from shorter ticks. Its first sample then need not wait for a
 * distant tick, and however many periods are asked for, a probe has few to serve.
 */
static uint64_t tick_of(uint64_t period, uint64_t step, uint64_t shortest)
{
	if (period <= TICK_MAX_NS)
		return period;
	for (uint64_t tick = period_round_down(TICK_MAX_NS, step); tick >= shortest; tick -= step)
		if (period % tick == 0)
			return tick;
	return period;
}

static void grant_sample_period(const struct session *session, struct grant *grant)
{
	uint64_t public = access_public_period(session->core), shortest = 0;

	for (uint32_t i = 0; i < grant->selection.count; i++)
		if (grant->selection.counters[i]->scope == GPUC_SCOPE_DEVICE)
			shortest = MAX(shortest, period_shortest(grant->selection.counters[i]));

	uint64_t period = MAX(session->period_ns, shortest ? shortest : FRAMES_PERIOD_MIN_NS);

	if (shortest && period % public != 0 && (!session->privileged || period > TICK_MAX_NS)) {
		grant->wants_privilege |= !session->privileged && period < public;
		period = period_round_up(period, public);
	}
	grant->period_ns = period;
	grant->tick_ns = shortest ? tick_of(period, public, shortest) : period;
}

static int grant_usage(const struct session *session, struct grant *grant, char error[TEXT_SIZE])
{
	bool offered = false;

	list_for_each(struct device, device, &session->core->devices, link)
		offered |= (!grant->device || device == grant->device) && device_usage_feed(device);
	if (!offered)
		return refuse(error, -EOPNOTSUPP, "no GPU's driver reports use by process");

	grant->period_ns = period_round_up(MIN(session->period_ns, USAGE_PERIOD_MAX_NS),
					   access_public_period(session->core));
	grant->wants_privilege |= !session->pid && !(session->flags & GPUC_REQUEST_OWN_USER);
	return 0;
}

static int grant_counters(const struct session *session, struct grant *grant, char error[TEXT_SIZE])
{
	struct selector selector = {
		.core = session->core,
		.device = grant->device,
		.user = session->client->user,
		.privileged = session->privileged,
		.for_frames = session->kind == GPUC_STREAM_FRAMES,
		.for_regions = session->kind == GPUC_STREAM_FRAMES &&
			       session->flags & GPUC_REQUEST_REGIONS,
	};
	int r = selection_make(&selector, session->selection, &grant->selection, error);

	grant->wants_privilege |= grant->selection.wants_privilege;
	if (r == 0 && session->kind == GPUC_STREAM_SAMPLES)
		grant_sample_period(session, grant);
	return r;
}

int grant_work_out(const struct session *session, struct grant *grant, char error[TEXT_SIZE])
{
	bool periodic = session->kind == GPUC_STREAM_SAMPLES || session_reads_usage(session);
	struct device *device = NULL;
	int r = 0;

	*grant = (struct grant){ 0 };
	if (periodic && (session->period_ns == 0 || session->period_ns > PERIOD_MAX_NS))
		return refuse(error, -EINVAL, "the period must be above zero, and a day at most");
	if (*session->device || session->kind == GPUC_STREAM_SAMPLES)
		r = device_find(session->core, session->device, &device, error);
	if (r == 0)
		r = check_process(session, grant, error);
	if (r < 0)
		return r;

	grant->device = device;
	if (session_reads_usage(session))
		return grant_usage(session, grant, error);
	if (session->kind != GPUC_STREAM_PAUSE)
		return grant_counters(session, grant, error);

	grant->wants_privilege = true;
	return session->privileged
		       ? 0
		       : access_refuse(session->core, "pausing everyone's counters", error);
}

int grant_apply(struct session *session, const struct grant *grant)
{
	uint32_t count = grant->selection.count;

	if (grant->device)
		snprintf(session->device, sizeof(session->device), "%s", grant->device->id);
	session->period_ns = grant->period_ns;
	session->tick_ns = grant->tick_ns;
	session->reads_frames = session->kind == GPUC_STREAM_FRAMES;

	session->columns = calloc(count + 1, sizeof(*session->columns));
	session->values = calloc(count + 1, sizeof(*session->values));
	session->totals = calloc(count + 1, sizeof(*session->totals));
	if (!session->columns || !session->values || !session->totals)
		return -ENOMEM;

	for (; session->column_count < count; session->column_count++) {
		struct counter_info column = *grant->selection.counters[session->column_count];

		column.device = session->device;
		session->reads_frames |= scope_is_per_frame(column.scope);
		session->columns[session->column_count] = counter_info_clone(&column);
		if (!session->columns[session->column_count])
			return -ENOMEM;
	}
	return 0;
}
