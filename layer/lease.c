/* SPDX-License-Identifier: MIT */
#include "layer/device.h"

#define ACQUIRE_RETRY_NS NS_PER_S
#define RECALL_POLL_NS (2 * NS_PER_MS)

/* Past this, the program is idle in the middle of a frame, and others must not wait for its end. */
#define FRAME_PATIENCE_NS (200 * NS_PER_MS)

static uint64_t acquire(struct device *device, struct lease *lease, uint64_t now)
{
	if (now < lease->retry_ns)
		return lease->retry_ns - now;
	lease->may_hold_hardware = true;
	if (capture_acquire(device->capture, lease->granted)) {
		lease->acquired = lease->granted;
		return FOREVER;
	}
	lease->retry_ns = now + ACQUIRE_RETRY_NS;
	return ACQUIRE_RETRY_NS;
}

static bool any_has_samples(const struct list *frames)
{
	list_for_each(struct frame_state, frame, frames, link)
		if (frame->sums.slice)
			return true;
	return false;
}

/* The daemon believes no sample that comes after the release. */
static bool has_unreported_samples(struct device *device)
{
	pthread_mutex_lock(&device->lock);

	bool has = any_has_samples(&device->frames.open) || any_has_samples(&device->frames.closed);

	pthread_mutex_unlock(&device->lock);
	return has;
}

static uint64_t release(struct device *device, struct lease *lease, uint64_t now)
{
	uint64_t waited = now - lease->changed_ns;

	if (!capture_release(device->capture) ||
	    (waited < FRAME_PATIENCE_NS && has_unreported_samples(device)))
		return MIN(MAX(waited / 4, RECALL_POLL_NS), NS_PER_S / 2);
	if (lease->owed)
		link_send(&device->feed,
			  (struct message){ .type = MESSAGE_RELEASE, .slice = lease->owed });
	lease->owed = lease->acquired = 0;
	lease->may_hold_hardware = false;
	return FOREVER;
}

uint64_t lease_tend(struct device *device)
{
	struct lease *lease = &device->lease;
	uint64_t again_ns = FOREVER;

	if (!device->capture)
		return FOREVER;
	pthread_mutex_lock(&lease->lock);
	if (lease->granted && lease->granted != lease->acquired)
		again_ns = acquire(device, lease, now_ns());
	else if (!lease->granted && (lease->may_hold_hardware || lease->owed))
		again_ns = release(device, lease, now_ns());
	pthread_mutex_unlock(&lease->lock);
	return again_ns;
}

/* Tended here first, so that a device that awaits its first plan also starts with its lease. */
static void change(struct device *device, uint64_t slice, bool is_connected)
{
	struct lease *lease = &device->lease;

	pthread_mutex_lock(&lease->lock);
	lease->granted = slice;
	if (slice || !is_connected)
		lease->owed = slice;
	lease->acquired = lease->retry_ns = 0;
	lease->changed_ns = now_ns();
	pthread_mutex_unlock(&lease->lock);
	if (lease_tend(device) != FOREVER)
		worker_wake(&device->collector.worker);
}

void lease_receive(struct device *device, uint64_t slice)
{
	change(device, slice, true);
}

void lease_disconnect(struct device *device)
{
	change(device, 0, false);
}
