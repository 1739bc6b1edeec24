/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/file.h>

#include "daemon/connection.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/log.h"
#include "daemon/session.h"
#include "daemon/source.h"
#include "daemon/tap.h"

#define SHORTEST_SLICE_NS (150 * NS_PER_MS)
#define LONGEST_SLICE_NS (600 * NS_PER_MS) /* before its length is varied */
#define FRAMES_IN_SLICE 36
#define RECALL_PATIENCE_NS NS_PER_S
#define IDLE_NS NS_PER_S               /* a program with no frame for so long loses its turns */
#define GPU_DRAIN_NS (100 * NS_PER_MS) /* for work that nobody will report the end of */
#define LOCK_RETRY_NS NS_PER_S

static void on_timer(void *data)
{
	core_changed(data);
}

int lease_init(struct device *device)
{
	device->lease.lock_fd = -1;
	device->lease.timer = timer_new(device->core->loop, on_timer, device->core);
	return device->lease.timer ? 0 : -ENOMEM;
}

static void unlock_device(struct lease *lease)
{
	close_indirect(&lease->lock_fd);
	lease->lock_fd = -1;
}

void lease_release(struct device *device)
{
	unlock_device(&device->lease);
	timer_free(device->lease.timer);
}

/* "pci-X" is /sys/bus/pci/devices/X. Software devices, and NVIDIA's without DRM, have no node. */
static bool find_render_node(const struct device *device, char *path, size_t size)
{
	const char *root = device->core->sysroot ? device->core->sysroot : "";
	const char *dash = strchr(device->id, '-');
	glob_t found;

	if (!dash)
		return false;
	snprintf(path, size, "%s/sys/bus/%.*s/devices/%s/drm/renderD*", root,
		 (int)(dash - device->id), device->id, dash + 1);
	if (glob(path, 0, NULL, &found) != 0)
		return false;
	snprintf(path, size, "%s/dev/dri/%s", root, basename(found.gl_pathv[0]));
	globfree(&found);
	return true;
}

/* Keeps a second daemon, such as a user's own beside the system's, off the same bank. */
static bool lock_device(struct device *device)
{
	char path[PATH_MAX];

	if (device->lease.lock_fd >= 0 || !find_render_node(device, path, sizeof(path)))
		return true;

	autoclose int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0) {
		if (!device->lease.withheld)
			log_warning("counters of %s are busy: cannot lock %s: %s", device->id, path,
				    errno == EWOULDBLOCK ? "another daemon has it"
							 : strerror(errno));
		return false;
	}
	device->lease.lock_fd = take_fd(&fd);
	return true;
}

/* A process that we cannot see is taken to be running. */
static uint64_t cpu_time(const struct feed *feed)
{
	uint64_t used = process_cpu_ns(feed->program.pid);

	return used ? used : now_ns();
}

/* A process that has used no CPU time has submitted nothing. */
static void watch_overdue_holders(struct device *device)
{
	list_for_each(struct feed, feed, &device->programs, device_link) {
		uint64_t cpu = feed->overdue_slice ? cpu_time(feed) : feed->overdue_cpu_ns;

		if (cpu != feed->overdue_cpu_ns)
			device->lease.disturbed_ns = now_ns() + RECALL_PATIENCE_NS;
		feed->overdue_cpu_ns = cpu;
	}
}

/* RADV counts under a clock mode that it finds in place, and reads 0 once its owner has gone. */
static bool slice_is_spoiled(const struct lease *lease)
{
	return lease->granted_ns < lease->drained_ns;
}

bool lease_vouches(struct feed *feed, uint64_t slice, uint64_t begin_ns)
{
	struct lease *lease = &feed->device->lease;

	if (lease->holder != feed || lease->slice != slice || slice_is_spoiled(lease))
		return false;
	if (lease->overdue_count > 0)
		watch_overdue_holders(feed->device);
	return begin_ns >= lease->disturbed_ns;
}

bool lease_pinned_clocks(const struct lease *lease, struct interval time)
{
	return time.begin_ns < lease->pinned.end_ns && time.end_ns >= lease->pinned.begin_ns;
}

static void send_lease(struct feed *feed, uint64_t slice)
{
	struct message message = { .type = MESSAGE_LEASE, .id = feed->id, .slice = slice };

	connection_send(feed->connection, &message, 0);
}

static void end_slice(struct device *device)
{
	struct lease *lease = &device->lease;

	lease->holder->leased_ns = now_ns();
	lease->pinned.end_ns = MIN(lease->pinned.end_ns, lease->holder->leased_ns);
	lease->holder = NULL;
	core_changed(device->core);
}

static void clear_overdue(struct feed *feed)
{
	feed->overdue_slice = 0;
	feed->device->lease.overdue_count--;
	core_changed(feed->core);
}

void lease_take_back(struct feed *feed, uint64_t slice)
{
	struct lease *lease = &feed->device->lease;

	if (lease->holder == feed && lease->slice == slice) {
		end_slice(feed->device);
	} else if (slice && feed->overdue_slice == slice) {
		clear_overdue(feed);
		lease->disturbed_ns = lease->drained_ns = now_ns();
	}
}

void lease_forget(struct feed *feed)
{
	struct lease *lease = &feed->device->lease;

	feed->wants_lease = false;
	if (lease->holder == feed)
		end_slice(feed->device);
	else if (feed->overdue_slice)
		clear_overdue(feed);
	else
		return;
	lease->disturbed_ns = lease->drained_ns = now_ns() + GPU_DRAIN_NS;
}

static void give_up_on_holder(struct device *device)
{
	struct feed *holder = device->lease.holder;

	/* A probe can be ended. A program cannot, so it is watched instead. */
	if (holder->source)
		return source_fail(holder->source, "kept the counters after they were recalled");

	log_warning("%s (%d) keeps the counters of %s; samples are discarded whenever it runs",
		    holder->program.name, holder->program.pid, device->id);
	holder->overdue_slice = device->lease.slice;
	holder->overdue_cpu_ns = cpu_time(holder);
	device->lease.overdue_count++;
	end_slice(device);
}

/* Users take turns before feeds do, so that running more programs gains nothing. */
static uint64_t user_last_leased(const struct feed *feed)
{
	uint64_t last = feed->leased_ns;

	list_for_each(struct feed, other, &feed->device->programs, device_link)
		if (other->program.user == feed->program.user && other->wants_lease)
			last = MAX(last, other->leased_ns);
	return last;
}

struct candidate {
	struct feed *feed;
	bool idle;
	uint64_t user_leased_ns;
};

static void consider(struct candidate *best, struct feed *feed, uint64_t now)
{
	if (!feed->wants_lease || feed->overdue_slice || feed == feed->device->lease.holder)
		return;

	struct candidate this = { feed, lease_finds_idle(feed, now), user_last_leased(feed) };
	bool better;

	if (!best->feed)
		better = true;
	else if (this.idle != best->idle)
		better = best->idle;
	else if (this.user_leased_ns != best->user_leased_ns)
		better = this.user_leased_ns < best->user_leased_ns;
	else
		better = feed->leased_ns < best->feed->leased_ns;
	if (better)
		*best = this;
}

bool lease_finds_idle(const struct feed *feed, uint64_t now)
{
	return !feed->source && feed->heard_ns + IDLE_NS < now;
}

static struct candidate next_in_line(struct device *device, uint64_t now)
{
	struct candidate best = { 0 };

	list_for_each(struct feed, feed, &device->feeds, device_link)
		consider(&best, feed, now);
	list_for_each(struct feed, feed, &device->programs, device_link)
		consider(&best, feed, now);
	return best;
}

static bool is_paused(const struct device *device)
{
	list_for_each(struct tap, tap, &device->taps, device_link)
		if (tap->session->kind == GPUC_STREAM_PAUSE)
			return true;
	return false;
}

/*
 * Each edge of a turn can cut a pattern of heavy frames short, so slow programs get longer turns.
 * Lengths vary by the golden ratio, so that turns cannot fall in step with such a pattern.
 */
static uint64_t slice_length(const struct feed *feed, uint64_t slice)
{
	uint64_t least = MIN(feed->frame_interval_ns * FRAMES_IN_SLICE, LONGEST_SLICE_NS);

	least = MAX(least, SHORTEST_SLICE_NS);
	return least + (slice * 40503 % 65536) * (least * 2 / 3) / 65536;
}

static void grant(struct lease *lease, struct feed *feed, uint64_t now)
{
	lease->holder = feed;
	lease->granted_ns = now;
	lease->recalled_ns = 0;
	lease->ends_ns = now + slice_length(feed, ++lease->slice);
	send_lease(feed, lease->slice);
}

static void note_pinned_clocks(struct lease *lease, uint64_t now)
{
	if (!lease->holder->pins_clocks || lease->pinned.end_ns == UINT64_MAX)
		return;
	/* Results from before a mere hand-over may still be on their way. */
	if (lease->pinned.end_ns + GPU_DRAIN_NS < now)
		lease->pinned.begin_ns = now;
	lease->pinned.end_ns = UINT64_MAX;
}

/* Returns when to look again. */
static uint64_t supervise_holder(struct device *device, bool contended, uint64_t now)
{
	struct lease *lease = &device->lease;
	bool turn_is_over = (contended && now >= lease->ends_ns) || slice_is_spoiled(lease);

	note_pinned_clocks(lease, now);
	if (!lease->recalled_ns &&
	    (turn_is_over || lease->withheld || !lease->holder->wants_lease)) {
		lease->recalled_ns = now;
		send_lease(lease->holder, 0);
	}
	if (!lease->recalled_ns)
		return contended ? lease->ends_ns : UINT64_MAX;
	if (now >= lease->recalled_ns + RECALL_PATIENCE_NS)
		give_up_on_holder(device);
	return lease->recalled_ns + RECALL_PATIENCE_NS;
}

void lease_update(struct device *device)
{
	struct lease *lease = &device->lease;
	uint64_t now = now_ns(), wake = UINT64_MAX;
	struct candidate next = next_in_line(device, now);
	bool paused = is_paused(device);

	if (!lease->holder && (paused || !next.feed)) {
		unlock_device(lease);
	} else if (!lease->holder && now < lease->drained_ns) {
		wake = lease->drained_ns;
	} else if (!lease->holder && lock_device(device)) {
		grant(lease, next.feed, now);
		next = next_in_line(device, now);
	} else if (!lease->holder) {
		wake = now + LOCK_RETRY_NS;
	}

	lease->withheld = paused || wake != UINT64_MAX;
	if (lease->holder)
		wake = supervise_holder(device, next.feed && !next.idle, now);
	timer_set(lease->timer, wake);
}
