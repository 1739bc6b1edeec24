/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/live/connect.h"
#include "cli/live/monitor.h"
#include "protocol/util.h"

#define GRACE_NS (2 * NS_PER_S)

static uint64_t expiry_of(const struct gpuc_event *event)
{
	return now_ns() + 2 * gpuc_session_get_period_ns(gpuc_event_get_session(event)) + GRACE_NS;
}

struct monitored_gpu *monitor_find(const struct monitor *monitor, const char *id)
{
	for (size_t i = 0; i < monitor->gpu_count; i++)
		if (monitor->gpus[i].id && streq(monitor->gpus[i].id, id))
			return &monitor->gpus[i];
	return NULL;
}

static void release_gpus(struct monitor *monitor)
{
	for (size_t i = 0; i < monitor->gpu_count; i++) {
		struct monitored_gpu *gpu = &monitor->gpus[i];

		gpuc_session_free(gpu->session);
		kept_values_clear(&gpu->latest);
		free(gpu->id);
		free(gpu->name);
		free(gpu->driver);
		free(gpu->data);
	}
	free(monitor->gpus);
}

/* Moves the GPU's session and history over, if it was known before. */
static struct monitored_gpu carry_over(struct monitor *monitor, const struct gpuc_device *device,
				       size_t index)
{
	struct monitored_gpu gpu = { 0 }, *old = monitor_find(monitor, gpuc_device_get_id(device));

	if (old) {
		gpu = *old;
		*old = (struct monitored_gpu){ .name = gpu.name, .driver = gpu.driver };
	} else {
		gpu.id = text_cleaned(gpuc_device_get_id(device));
	}
	gpu.name = text_cleaned(gpuc_device_get_name(device));
	gpu.driver = text_cleaned(gpuc_device_get_driver(device));
	gpu.index = index;
	return gpu;
}

static int list_gpus(struct monitor *monitor)
{
	autolist struct gpuc_list *devices = NULL;
	const struct gpuc_device *device;
	int r = gpuc_client_list_devices(monitor->client, &devices);

	if (r < 0)
		return r;

	struct monitored_gpu *gpus = must(calloc(gpuc_list_get_count(devices) + 1, sizeof(*gpus)));
	size_t count = 0;

	for (size_t i = 0; (device = gpuc_list_get_device(devices, i)); i++)
		if (!monitor->only_id || streq(monitor->only_id, gpuc_device_get_id(device)))
			gpus[count++] = carry_over(monitor, device, i);
	release_gpus(monitor);
	monitor->gpus = gpus;
	monitor->gpu_count = count;
	return 0;
}

static int open_samples(struct monitor *monitor, struct monitored_gpu *gpu)
{
	autorequest struct gpuc_request *request =
		must(make_request(GPUC_STREAM_SAMPLES, gpu->id, monitor->counters, 0));

	gpuc_request_set_period_ns(request, monitor->period_ns);

	int r = gpuc_session_open(monitor->client, request, &gpu->session);

	if (r < 0 || monitor->counters)
		return r;

	/* Without sensors the daemon offers frame counters, which would reveal what users run. */
	const struct gpuc_counter *first =
		gpuc_list_get_counter(gpuc_session_get_counters(gpu->session), 0);

	if (!first || !(gpuc_counter_get_flags(first) & GPUC_COUNTER_SENSOR)) {
		gpuc_session_free(gpu->session);
		gpu->session = NULL;
	}
	return 0;
}

static int open_stream(struct monitor *monitor, struct monitored_stream *stream)
{
	if (!stream->request || stream->session)
		return 0;

	int r = gpuc_session_open(monitor->client, stream->request, &stream->session);

	return r == -EOPNOTSUPP ? 0 : r;
}

/* A GPU may lack the counters, so long as some GPU has them. */
static int open_missing(struct monitor *monitor)
{
	size_t lacking = 0;
	int r = list_gpus(monitor);

	for (size_t i = 0; r == 0 && i < monitor->gpu_count; i++) {
		r = monitor->gpus[i].session ? 0 : open_samples(monitor, &monitor->gpus[i]);
		if (r == -ENOENT && ++lacking < monitor->gpu_count)
			r = 0;
	}
	if (r == 0)
		r = open_stream(monitor, &monitor->frames);
	return r < 0 ? r : open_stream(monitor, &monitor->users);
}

int monitor_add_stream(struct monitor *monitor, enum gpuc_stream stream)
{
	struct gpuc_request *request = make_request(stream, monitor->device, NULL, 0);

	if (!request)
		return EXIT_FAILURE;
	gpuc_request_set_period_ns(request, monitor->period_ns);
	(stream == GPUC_STREAM_FRAMES ? &monitor->frames : &monitor->users)->request = request;
	return EXIT_SUCCESS;
}

int monitor_start(struct monitor *monitor)
{
	autorequest struct gpuc_request *checked =
		make_request(GPUC_STREAM_SAMPLES, NULL, monitor->counters, 0);
	autolist struct gpuc_list *devices = NULL;

	if (!checked)
		return EXIT_FAILURE;
	if (gpuc_client_watch_devices(monitor->client) < 0 ||
	    gpuc_client_list_devices(monitor->client, &devices) < 0)
		return print_client_error(monitor->client);
	if (monitor->device) {
		const struct gpuc_device *device = find_device(devices, monitor->device);

		if (!device)
			return EXIT_FAILURE;
		monitor->only_id = text_cleaned(gpuc_device_get_id(device));
	}

	int r = open_missing(monitor);

	if (r == -ENOENT && !monitor->device)
		return print_lacking_counters(monitor->client, monitor->counters);
	return r < 0 ? print_client_error(monitor->client) : EXIT_SUCCESS;
}

void monitor_release(struct monitor *monitor)
{
	release_gpus(monitor);
	usage_rows_release(&monitor->usage);
	gpuc_request_free(monitor->frames.request);
	gpuc_request_free(monitor->users.request);
	free(monitor->only_id);
}

/* An ended session is opened again when the devices next change. */
static void take_break(struct gpuc_session **session, const struct gpuc_event *event)
{
	if (*session == gpuc_event_get_session(event) &&
	    gpuc_event_get_type(event) == GPUC_EVENT_END) {
		gpuc_session_free(*session);
		*session = NULL;
	}
}

static void handle_break(struct monitor *monitor, const struct gpuc_event *event)
{
	const struct gpuc_session *session = gpuc_event_get_session(event);

	if (session == monitor->frames.session)
		return take_break(&monitor->frames.session, event);
	if (session == monitor->users.session) {
		usage_rows_release(&monitor->usage);
		return take_break(&monitor->users.session, event);
	}

	struct monitored_gpu *gpu = monitor_find(monitor, gpuc_session_get_device(session));

	kept_values_clear(&gpu->latest);
	take_break(&gpu->session, event);
}

struct monitored_gpu *monitor_handle(struct monitor *monitor, const struct gpuc_event *event)
{
	struct monitored_gpu *gpu = NULL;

	switch (gpuc_event_get_type(event)) {
	case GPUC_EVENT_SAMPLE:
		gpu = monitor_find(monitor, gpuc_event_get_device(event));
		kept_values_set(&gpu->latest, gpuc_event_get_values(event));
		gpu->expiry_ns = expiry_of(event);
		break;
	case GPUC_EVENT_USAGE:
		usage_rows_update(&monitor->usage, event, expiry_of(event));
		break;
	case GPUC_EVENT_DEVICES:
		open_missing(monitor);
		break;
	case GPUC_EVENT_GAP:
	case GPUC_EVENT_END:
		handle_break(monitor, event);
		break;
	default:
		break;
	}
	return gpu;
}

void monitor_expire(struct monitor *monitor)
{
	uint64_t now = now_ns();

	for (size_t i = 0; i < monitor->gpu_count; i++)
		if (now > monitor->gpus[i].expiry_ns)
			kept_values_clear(&monitor->gpus[i].latest);
	usage_rows_expire(&monitor->usage, now);
}
