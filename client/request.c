/* SPDX-License-Identifier: MIT */
#include <errno.h>

#include "client/request.h"
#include "protocol/text.h"
#include "protocol/util.h"

int copy_argument(char **copy, const char *text, size_t size_max)
{
	size_t size = (text ? strlen(text) : 0) + 1;

	if (size > size_max)
		return -EMSGSIZE;

	char *clean = malloc(size);

	if (!clean)
		return -ENOMEM;
	text_clean(clean, size, text ? text : "");
	free(*copy);
	*copy = clean;
	return 0;
}

int gpuc_request_new(enum gpuc_stream stream, struct gpuc_request **ret)
{
	if (stream > GPUC_STREAM_PAUSE)
		return -EINVAL;

	struct gpuc_request *request = calloc(1, sizeof(*request));

	if (!request)
		return -ENOMEM;
	request->wire.kind = stream;
	request->wire.period_ns = NS_PER_S;
	request->wire.latency_ns = DEFAULT_LATENCY_NS;
	*ret = request;
	return 0;
}

void gpuc_request_free(struct gpuc_request *request)
{
	if (!request)
		return;
	free(request->device);
	free(request->counters);
	free(request);
}

int request_clone(const struct gpuc_request *request, struct gpuc_request **ret)
{
	struct gpuc_request *clone = calloc(1, sizeof(*clone));

	if (!clone)
		return -ENOMEM;
	clone->wire = request->wire;
	if (gpuc_request_set_device(clone, request->device) < 0 ||
	    gpuc_request_set_counters(clone, request->counters) < 0) {
		gpuc_request_free(clone);
		return -ENOMEM;
	}
	*ret = clone;
	return 0;
}

int gpuc_request_set_device(struct gpuc_request *request, const char *device)
{
	int r = copy_argument(&request->device, device, NAME_SIZE);

	request->wire.device = request->device;
	return r;
}

int gpuc_request_set_counters(struct gpuc_request *request, const char *counters)
{
	int r = copy_argument(&request->counters, counters, SELECTION_SIZE);

	request->wire.counters = request->counters;
	return r;
}

void gpuc_request_set_period_ns(struct gpuc_request *request, uint64_t period_ns)
{
	request->wire.period_ns = period_ns;
}

void gpuc_request_set_latency_ns(struct gpuc_request *request, uint64_t latency_ns)
{
	request->wire.latency_ns = latency_ns;
}

void gpuc_request_set_pid(struct gpuc_request *request, uint32_t pid)
{
	request->wire.pid = pid;
}

void gpuc_request_set_tag(struct gpuc_request *request, uint64_t tag)
{
	request->wire.tag = tag;
}

void gpuc_request_set_capture_interval(struct gpuc_request *request, uint32_t frames)
{
	request->wire.capture_interval = frames;
}

void gpuc_request_set_flags(struct gpuc_request *request, uint32_t flags)
{
	request->wire.flags = flags;
}
