/* SPDX-License-Identifier: MIT */
/*
 * A marker is a program's feed with no counters. It has no thread and no timer, so it reads its
 * plan, reconnects and sends only when a frame ends.
 */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#include "client/request.h"
#include "protocol/mark.h"
#include "protocol/outbox.h"
#include "protocol/socket.h"
#include "protocol/util.h"

#define FEED_ID 1
#define RESERVE 4096
#define RETRY_NS NS_PER_S

struct gpuc_marker {
	char *device;
	struct frame_record frame; /* the current one */

	int fd;
	pid_t pid; /* who connected: a forked child must not speak for its parent */
	uint64_t next_attempt_ns;
	struct buffer input, scratch;
	struct outbox outbox; /* so that what a slow daemon has not yet read outlives the program */
	bool followed;
	uint64_t lost;

	unsigned long long objects_seen; /* by the last search for the layer */
	void *layer;
	typeof(gpuc_layer_mark) *layer_mark;
};

struct search {
	unsigned long long objects_seen;
	bool started;
	char *path;
};

/* Stops at the first object unless some were loaded since the last search. */
static int look_for_layer(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;
	const char *file = strrchr(object->dlpi_name, '/');

	if (!search->started && object->dlpi_adds == search->objects_seen)
		return 1;
	search->started = true;
	search->objects_seen = object->dlpi_adds;
	if (!file || !strstr(file, "gpuc") || has_prefix(file, "/libgpuc.so"))
		return 0;
	search->path = strdup(object->dlpi_name);
	return 1;
}

/* The Vulkan loader keeps the layer's symbols local, and would unload it with the instance. */
static void find_layer(struct gpuc_marker *marker)
{
	struct search search = { .objects_seen = marker->objects_seen };

	dl_iterate_phdr(look_for_layer, &search);
	marker->objects_seen = search.objects_seen;
	if (search.path && (marker->layer = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD))) {
		marker->layer_mark = dlsym(marker->layer, "gpuc_layer_mark");
		if (!marker->layer_mark)
			dlclose(marker->layer);
	}
	free(search.path);
}

static bool layer_takes(struct gpuc_marker *marker, enum mark mark)
{
	if (!marker->layer_mark)
		find_layer(marker);
	return marker->layer_mark &&
	       marker->layer_mark(mark, marker->frame.views, marker->frame.ui_views);
}

static void disconnect(struct gpuc_marker *marker)
{
	close_indirect(&marker->fd);
	marker->fd = -1;
	marker->followed = false;
	marker->lost = 0;
	buffer_release(&marker->input);
	buffer_release(&marker->scratch);
	outbox_close(&marker->outbox);
}

static int queue(struct gpuc_marker *marker, const struct message *message)
{
	struct buffer *scratch = &marker->scratch;
	int r = message_write(scratch, message);

	if (r == 0)
		r = outbox_append(&marker->outbox, buffer_data(scratch), buffer_size(scratch));
	buffer_consume(scratch, buffer_size(scratch));
	return r;
}

static void dial(struct gpuc_marker *marker, uint64_t now)
{
	const char *tag = secure_getenv("GPUC_TAG");
	const struct message greeting[] = {
		{ MESSAGE_HELLO, 0,
		  .hello = { PROTOCOL_VERSION, ROLE_PROGRAM, tag ? strtoull(tag, NULL, 16) : 0 } },
		{ MESSAGE_DEVICE, FEED_ID, .device = { .id = marker->device, .source = "marks" } },
		{ .type = MESSAGE_DONE, .id = FEED_ID },
	};

	marker->next_attempt_ns = now + RETRY_NS;
	marker->fd = socket_connect(NULL);
	if (marker->fd < 0 || outbox_open(&marker->outbox, OUTBOX_CAPACITY) < 0)
		return disconnect(marker);
	marker->pid = getpid();

	/* Until a plan says otherwise: to wait for it would block, or lose the first frames. */
	marker->followed = true;
	for (size_t i = 0; i < ARRAY_LENGTH(greeting); i++)
		if (queue(marker, &greeting[i]) < 0)
			return disconnect(marker);
}

static int read_plans(struct gpuc_marker *marker)
{
	struct message message;
	ssize_t size;
	int r = 0;

	while (r == 0 && (size = buffer_receive(&marker->input, marker->fd)) != -EAGAIN) {
		if (size <= 0)
			return -ECONNRESET;
		while ((r = message_read(&marker->input, MESSAGE_SIZE_MAX, &message)) > 0)
			if (message.type == MESSAGE_PLAN)
				marker->followed = message.plan.flags & PLAN_FRAMES;
	}
	return r;
}

static void report_losses(struct gpuc_marker *marker)
{
	struct message lost = { MESSAGE_LOST, FEED_ID, .lost = { marker->lost, LOST_OVERFLOW } };

	if (marker->lost && queue(marker, &lost) == 0)
		marker->lost = 0;
}

static void queue_frame(struct gpuc_marker *marker)
{
	struct interval marked = { marker->frame.begin_ns, marker->frame.end_ns };
	struct message frame = {
		.type = MESSAGE_MEASURED_FRAME,
		.id = FEED_ID,
		.measured = { .record = &marker->frame, .intervals = &marked, .interval_count = 1 },
	};

	/* There is always room left to say how many were lost. */
	bool has_room = outbox_size(&marker->outbox) < OUTBOX_CAPACITY - RESERVE;

	if (has_room)
		report_losses(marker);
	if (!has_room || queue(marker, &frame) < 0)
		marker->lost++;
}

static void send_frame(struct gpuc_marker *marker)
{
	if (marker->fd >= 0 && marker->pid != getpid()) {
		disconnect(marker);
		marker->next_attempt_ns = 0;
	}
	if (marker->fd >= 0 && read_plans(marker) < 0)
		disconnect(marker);
	if (marker->fd < 0 && marker->frame.end_ns >= marker->next_attempt_ns)
		dial(marker, marker->frame.end_ns);
	if (marker->fd < 0)
		return;
	if (marker->followed)
		queue_frame(marker);

	int r = outbox_send(&marker->outbox, marker->fd);

	if (r < 0 && r != -EAGAIN)
		disconnect(marker);
}

int gpuc_marker_new(const char *device, struct gpuc_marker **ret)
{
	struct gpuc_marker *marker = calloc(1, sizeof(*marker));
	int r = marker ? copy_argument(&marker->device, device, NAME_SIZE) : -ENOMEM;

	if (r < 0) {
		free(marker);
		return r;
	}
	marker->fd = -1;
	marker->frame = (struct frame_record){
		.begin_ns = now_ns(),
		.delimiter = GPUC_DELIMITER_MARK,
		.view_method = GPUC_VIEWS_MARKS,
	};
	layer_takes(marker, MARK_BEGIN_FRAME);
	*ret = marker;
	return 0;
}

void gpuc_marker_free(struct gpuc_marker *marker)
{
	if (!marker)
		return;
	if (marker->fd >= 0 && marker->pid == getpid()) {
		report_losses(marker);
		outbox_send(&marker->outbox, marker->fd);
	}
	disconnect(marker);
	if (marker->layer_mark)
		dlclose(marker->layer);
	free(marker->device);
	free(marker);
}

void gpuc_marker_begin_frame(struct gpuc_marker *marker)
{
	layer_takes(marker, MARK_BEGIN_FRAME);
	marker->frame.begin_ns = now_ns();
}

void gpuc_marker_add_view(struct gpuc_marker *marker, bool ui_only)
{
	marker->frame.views++;
	marker->frame.ui_views += ui_only;
}

static struct value supplied_time(double time_ms)
{
	double ns = time_ms * NS_PER_MS;

	if (isfinite(ns) && ns >= 0)
		return value_measured(ns, GPUC_UNIT_NANOSECONDS);
	return value_missing(isnan(ns) ? GPUC_STATUS_UNSUPPORTED : GPUC_STATUS_FAILED,
			     GPUC_UNIT_NANOSECONDS);
}

void gpuc_marker_end_frame(struct gpuc_marker *marker, double time_ms)
{
	struct frame_record *frame = &marker->frame;
	uint64_t now = now_ns();

	frame->cpu_interval_ns = frame->end_ns ? now - frame->end_ns : 0;
	frame->end_ns = now;
	frame->time = supplied_time(time_ms);
	if (!layer_takes(marker, MARK_END_FRAME))
		send_frame(marker);
	else if (marker->fd >= 0)
		disconnect(marker);

	frame->index++;
	frame->begin_ns = now;
	frame->views = frame->ui_views = 0;
}
