/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "daemon/bus/arguments.h"
#include "daemon/bus/job.h"
#include "daemon/bus/path.h"
#include "daemon/bus/session.h"

#define BATCH_BYTES_MAX (2U << 20)
#define SIGNAL_SPACING_MS 20 /* whatever latency was asked for: the bus is everyone's */
#define STALLED_RETRY_MS 100
#define LISTED_SESSIONS_MAX 32
#define PATH_NAME_SIZE (SD_BUS_MAXIMUM_NAME_LENGTH + 24)

static const struct stream {
	const char *kind;
	const char *signal;
	const struct encoding *encoding;
} streams[] = {
	[GPUC_STREAM_SAMPLES] = { "samples", "Samples", &encoding_sample },
	[GPUC_STREAM_FRAMES] = { "frames", "Frames", &encoding_frame },
	[GPUC_STREAM_PROCESSES] = { "processes", "Usage", &encoding_usage },
	[GPUC_STREAM_CGROUPS] = { "cgroups", "Usage", &encoding_usage },
};

static const struct stream grids = { .signal = "Regions", .encoding = &encoding_regions };

struct bus_session {
	struct job job;
	const struct stream *stream;
	bool is_open; /* its owner has been told its path */
	char path[sizeof(SESSIONS_PATH) + PATH_NAME_SIZE];
};

static int new_signal(struct bus_session *session, const char *name, sd_bus_message **ret)
{
	const struct bus_caller *owner = session->job.caller;
	int r = sd_bus_message_new_signal(owner->bus->sd, ret, session->path, SESSION_INTERFACE,
					  name);

	return r < 0 ? r : sd_bus_message_set_destination(*ret, owner->name);
}

static int emit(struct bus_session *session, const char *name, const char *types, ...)
{
	automessage sd_bus_message *signal = NULL;
	va_list arguments;
	int r = new_signal(session, name, &signal);

	va_start(arguments, types);
	if (r >= 0)
		r = sd_bus_message_appendv(signal, types, arguments);
	va_end(arguments);
	return r < 0 ? r : sd_bus_send(NULL, signal, NULL);
}

/* Sends *message and all of its type that follow. Returns 1 if it leaves another one there. */
static int emit_batch(struct bus_session *session, const struct stream *stream,
		      struct message *message)
{
	const struct encoding *encoding = stream->encoding;
	automessage sd_bus_message *signal = NULL;
	int r = new_signal(session, stream->signal, &signal);
	int more = 1;

	if (r >= 0)
		r = sd_bus_message_open_container(signal, 'a', encoding->element);
	while (r >= 0 && more > 0 && message->type == encoding->type) {
		r = encoding->append(signal, message, &session->job.columns);
		more = message_read(&session->job.inbox, MESSAGE_SIZE_MAX, message);
	}
	if (r >= 0)
		r = sd_bus_message_close_container(signal);
	if (r >= 0)
		r = sd_bus_send(NULL, signal, NULL);
	return r < 0 ? r : more;
}

/* Likewise for losses, which are added up for as long as they have the same reason. */
static int emit_lost(struct bus_session *session, struct message *message)
{
	struct lost lost = { .reason = message->lost.reason };
	int more = 1;

	while (more > 0 && message->type == MESSAGE_LOST && message->lost.reason == lost.reason) {
		lost.count += message->lost.count;
		more = message_read(&session->job.inbox, MESSAGE_SIZE_MAX, message);
	}

	int r = emit(session, "Lost", "ts", lost.count,
		     lost.reason == LOST_GAP ? "gap" : "overflow");

	return r < 0 ? r : more;
}

static void emit_inbox(struct bus_session *session)
{
	struct job *job = &session->job;
	struct message message;
	int r = message_read(&job->inbox, MESSAGE_SIZE_MAX, &message);

	job->quiet_until_ms = job_now_ms(job) + (r > 0 ? SIGNAL_SPACING_MS : 0);
	while (r > 0) {
		if (message.type == session->stream->encoding->type)
			r = emit_batch(session, session->stream, &message);
		else if (message.type == MESSAGE_REGIONS)
			r = emit_batch(session, &grids, &message);
		else
			r = message.type == MESSAGE_LOST ? emit_lost(session, &message) : -EBADMSG;
	}
	if (r < 0)
		job_fail(job, -r, strerror(-r));
	bus_caller_count_signal(job->caller, job->inbox_cost);
	if (job->overflowed && !job->inbox_cost)
		job->quiet_until_ms += STALLED_RETRY_MS; /* its user's other jobs hold the room */
	job_inbox_emptied(job);
}

static void finish(struct bus_session *session)
{
	struct job *job = &session->job;
	bool failed = sd_bus_error_is_set(&job->error);

	if (session->is_open)
		emit_inbox(session);
	if (session->is_open && failed)
		emit(session, "Closed", "ss", job->error.name, job->error.message);
	if (job->call && session->is_open)
		sd_bus_reply_method_return(job->call, "");
	else if (job->call && failed)
		sd_bus_reply_method_error(job->call, &job->error);
	job_free(job);
}

static void wake(struct job *job)
{
	struct bus_session *session = container_of(job, struct bus_session, job);

	if (job->is_granted && !session->is_open) {
		sd_bus_reply_method_return(job->call, "o", session->path);
		job->call = sd_bus_message_unref(job->call);
		session->is_open = true;
	}
	if (job->ended) {
		finish(session);
	} else if (session->is_open && bus_caller_keeps_up(job->caller)) {
		emit_inbox(session);
	} else if (session->is_open) {
		job->quiet_until_ms = job_now_ms(job) + STALLED_RETRY_MS;
		job_wake_at(job, job->quiet_until_ms);
	}
}

static const struct job_kind kind = { sizeof(struct bus_session), BATCH_BYTES_MAX, wake };

/* From the owner's name and the call's serial number: a count would tell of others' sessions. */
static void choose_path(struct bus_session *session)
{
	char name[PATH_NAME_SIZE];
	uint64_t serial = 0;

	sd_bus_message_get_cookie(session->job.call, &serial);
	snprintf(name, sizeof(name), "%s_%" PRIu64, session->job.caller->name + 1, serial);
	path_join(session->path, sizeof(session->path), SESSIONS_PATH, name);
}

int bus_session_open(struct bus *bus, sd_bus_message *call, const struct request *request,
		     sd_bus_error *error)
{
	struct message open = { .type = MESSAGE_OPEN, .request = *request };
	struct job *job;
	int r = arguments_read_options(call, &open.request, error);

	if (r >= 0)
		r = job_new(bus, &kind, call, &open, error, &job);
	if (r < 0)
		return r;

	struct bus_session *session = container_of(job, struct bus_session, job);

	session->stream = &streams[request->kind];
	choose_path(session);
	return 1;
}

static int method_close(sd_bus_message *call, void *data, sd_bus_error *error)
{
	struct job *job = data;

	job->call = sd_bus_message_ref(call);
	if (!job->ended)
		job_close(job);
	return 1;
}

static int get_property(sd_bus *sd, const char *path, const char *interface, const char *name,
			sd_bus_message *reply, void *data, sd_bus_error *error)
{
	const struct bus_session *session = data;

	if (streq(name, "Counters"))
		return encode_columns(reply, &session->job.columns);
	return sd_bus_message_append(
		reply, "s", streq(name, "Kind") ? session->stream->kind : session->job.device);
}

static const sd_bus_vtable vtable[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_PROPERTY("Kind", "s", get_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_PROPERTY("Device", "s", get_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_PROPERTY("Counters", "a(ss)", get_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_PROPERTY("PeriodNs", "t", NULL, offsetof(struct bus_session, job.period_ns),
			SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_PROPERTY("LatencyNs", "t", NULL, offsetof(struct bus_session, job.latency_ns),
			SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_METHOD_WITH_ARGS("Close", SD_BUS_NO_ARGS, SD_BUS_NO_RESULT, method_close,
				SD_BUS_VTABLE_UNPRIVILEGED),
	SD_BUS_SIGNAL_WITH_ARGS("Frames", SD_BUS_ARGS("a" FRAME_TYPE, frames), 0),
	SD_BUS_SIGNAL_WITH_ARGS("Regions", SD_BUS_ARGS("a" REGIONS_TYPE, grids), 0),
	SD_BUS_SIGNAL_WITH_ARGS("Samples", SD_BUS_ARGS("a" SAMPLE_TYPE, samples), 0),
	SD_BUS_SIGNAL_WITH_ARGS("Usage", SD_BUS_ARGS("a" USAGE_TYPE, periods), 0),
	SD_BUS_SIGNAL_WITH_ARGS("Lost", SD_BUS_ARGS("t", count, "s", reason), 0),
	SD_BUS_SIGNAL_WITH_ARGS("Closed", SD_BUS_ARGS("s", error, "s", message), 0),
	SD_BUS_VTABLE_END,
};

/* The jobs of whoever sent the message that is being handled, or NULL. */
static struct list *own_jobs(struct bus *bus)
{
	sd_bus_message *call = sd_bus_get_current_message(bus->sd);
	const char *sender = call ? sd_bus_message_get_sender(call) : NULL;
	struct bus_caller *caller = sender ? bus_caller_find(bus, sender) : NULL;

	return caller ? &caller->jobs : NULL;
}

/* An object exists from the answer that names it until the call that closes it. */
static struct bus_session *as_object(struct job *job)
{
	return job->kind == &kind && !job->call ? container_of(job, struct bus_session, job) : NULL;
}

static int find(sd_bus *sd, const char *path, const char *interface, void *data, void **ret,
		sd_bus_error *error)
{
	struct list *jobs = own_jobs(data);

	if (!jobs)
		return 0;
	list_for_each(struct job, job, jobs, link) {
		struct bus_session *session = as_object(job);

		if (session && streq(session->path, path)) {
			*ret = session;
			return 1;
		}
	}
	return 0;
}

/* sd-bus describes all of them in one go, which no user is charged for, so they must be few. */
static int enumerate(sd_bus *sd, const char *prefix, void *data, char ***ret, sd_bus_error *error)
{
	struct list *jobs = own_jobs(data);
	char **paths = calloc(LISTED_SESSIONS_MAX + 1, sizeof(*paths));
	size_t count = 0, counters = 0;

	*ret = paths;
	if (!paths || !jobs)
		return paths ? 0 : -ENOMEM;
	list_for_each(struct job, job, jobs, link) {
		const struct bus_session *session = as_object(job);

		counters += columns_count(&job->columns);
		if (count == LISTED_SESSIONS_MAX || counters > SESSION_COUNTERS_MAX)
			break;
		if (session && (paths[count] = strdup(session->path)))
			count++;
	}
	return 0;
}

int sessions_export(struct bus *bus)
{
	int r = sd_bus_add_fallback_vtable(bus->sd, NULL, SESSIONS_PATH, SESSION_INTERFACE, vtable,
					   find, bus);

	return r < 0 ? r : sd_bus_add_node_enumerator(bus->sd, NULL, SESSIONS_PATH, enumerate, bus);
}
