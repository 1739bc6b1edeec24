/* SPDX-License-Identifier: MIT */
#include "layer/bracket.h"
#include "layer/report.h"

#define SHORTEST_PERIOD_NS (2 * NS_PER_MS) /* below it, frames are sent one by one */
#define LONGEST_PERIOD_NS (100 * NS_PER_MS)
#define WAIT_STEP_NS (50 * NS_PER_MS)
#define LAST_WAIT_NS NS_PER_S
#define CALIBRATION_PERIOD_NS (100 * NS_PER_MS) /* an H100 drifts by 14 us a second */
#define CALIBRATION_TRIES 3

/* A point on a queue's timeline. */
struct target {
	VkSemaphore timeline;
	uint64_t signal;
};

/* What the thread does between two rounds. */
struct pause {
	struct target target; /* if it has a timeline, wait for that */
	uint64_t timeout_ns;
};

/* The GPU's timestamp at one moment of our clock. */
struct calibration {
	uint64_t ticks, ns; /* 0 if the driver failed */
};

static bool needs_calibration(const struct device *device, uint64_t now, uint64_t age_max_ns)
{
	return device->features.calibration && !device->is_lost &&
	       (!device->clock.ns || now >= device->clock.ns + age_max_ns);
}

/* Reads the GPU's clock between two readings of ours, and keeps the quickest try. */
static struct calibration read_clocks(struct device *device)
{
	VkCalibratedTimestampInfoEXT domain = {
		.sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
		.timeDomain = VK_TIME_DOMAIN_DEVICE_EXT,
	};
	struct calibration best = { 0 };
	uint64_t quickest = UINT64_MAX;

	for (int i = 0; i < CALIBRATION_TRIES; i++) {
		uint64_t ticks, deviation, before = now_ns();
		VkResult result = device->vk.GetCalibratedTimestampsEXT(device->handle, 1, &domain,
									&ticks, &deviation);
		uint64_t took = now_ns() - before;

		if (result == VK_SUCCESS && took < quickest) {
			quickest = took;
			best = (struct calibration){ ticks, before + took / 2 };
		}
	}
	return best;
}

static void calibrate(struct device *device, struct calibration calibration)
{
	if (calibration.ns > device->clock.ns)
		gpu_clock_set(&device->clock, calibration.ticks, device->timestamp_bits,
			      calibration.ns);
}

/* It takes system calls, which the program must not wait for. */
static void calibrate_unlocked(struct device *device)
{
	pthread_mutex_unlock(&device->lock);

	struct calibration calibration = read_clocks(device);

	pthread_mutex_lock(&device->lock);
	calibrate(device, calibration);
}

void collector_note_loss(struct device *device)
{
	if (device->is_lost)
		return;
	device->is_lost = true;

	uint32_t unfinished = frames_give_up(&device->frames);

	if (device->frames.plan_flags & PLAN_FRAMES)
		link_send(&device->feed,
			  (struct message){ .type = MESSAGE_LOST,
					    .lost = { MAX(unfinished, 1), LOST_GAP } });
	device_set_plan(device, 0, 0);
	device_for_each_queue(queue, device)
		list_for_each(struct bracket, bracket, &queue->running, link)
			bracket->is_void = true;
	worker_wake(&device->collector.worker);
}

void collect_up_to(struct queue *queue, uint64_t reached)
{
	uint64_t now = now_ns();

	list_for_each_safe(struct bracket, bracket, &queue->running, link) {
		if (bracket->signal > reached && !bracket->is_void)
			break;
		/* Rarely: the thread renews it sooner. */
		if (bracket->frame && !bracket->is_void &&
		    needs_calibration(queue->device, now, 3 * CALIBRATION_PERIOD_NS))
			calibrate(queue->device, read_clocks(queue->device));
		bracket_finish(queue, bracket, now);
	}
}

static void collect_queue(struct queue *queue)
{
	struct device *device = queue->device;
	uint64_t reached = 0;

	if (!device->is_lost &&
	    device->vk.GetSemaphoreCounterValue(device->handle, queue->timeline, &reached) ==
		    VK_ERROR_DEVICE_LOST)
		collector_note_loss(device);
	collect_up_to(queue, reached);
}

void collect(struct device *device)
{
	device_for_each_queue(queue, device)
		if (!list_is_empty(&queue->running))
			collect_queue(queue);
	report_finished_frames(device);
}

/* Something that a frame still waits for. With NULL, something that any bracket does. */
static struct target target_of(struct device *device, const struct frame_state *frame)
{
	struct target target = { 0 };

	device_for_each_queue(queue, device)
		list_for_each(struct bracket, bracket, &queue->running, link)
			if (!bracket->is_void && (!frame || bracket->frame == frame))
				target = (struct target){ queue->timeline, bracket->signal };
	return target;
}

static VkResult wait_for(struct device *device, struct target target, uint64_t timeout_ns)
{
	VkSemaphoreWaitInfo info = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
				     .semaphoreCount = 1,
				     .pSemaphores = &target.timeline,
				     .pValues = &target.signal };

	return device->vk.WaitSemaphores(device->handle, &info, timeout_ns);
}

/*
 * While frames come, the thread polls at the latency that was asked for, so the program never pays
 * for waking it. Once they stop, it sleeps until it is woken.
 */
static struct pause plan_pause(struct device *device, bool saw_work, uint64_t until_expiry_ns)
{
	const struct frame_state *oldest = frames_oldest(&device->frames);
	bool is_wanted = device->frames.plan_flags & PLAN_FRAMES;
	bool is_active = oldest || (is_wanted && saw_work);

	device->collector.interest = INTEREST_NONE;
	if (is_active && device->latency_ns >= SHORTEST_PERIOD_NS)
		return (struct pause){ .timeout_ns = MIN(device->latency_ns, LONGEST_PERIOD_NS) };
	if (oldest)
		return (struct pause){ target_of(device, oldest), WAIT_STEP_NS };
	if (is_wanted)
		device->collector.interest = is_active ? INTEREST_CLOSED_FRAME : INTEREST_ANY_WORK;
	return (struct pause){ .timeout_ns = is_active ? LONGEST_PERIOD_NS : until_expiry_ns };
}

static bool has_new_work(const struct device *device)
{
	return MAX(device->last_submit_ns, device->frames.last_end_ns) >=
	       device->collector.last_round_ns;
}

static struct pause run_round(struct device *device)
{
	pthread_mutex_lock(&device->lock);

	if (has_new_work(device) && needs_calibration(device, now_ns(), CALIBRATION_PERIOD_NS))
		calibrate_unlocked(device);

	uint64_t now = now_ns();
	bool saw_work = has_new_work(device);

	collect(device);

	uint64_t expiry = frames_expire(&device->frames, now);

	report_finished_frames(device);
	if (!channel_is_congested())
		report_dropped_frames(device);

	struct pause pause = plan_pause(device, saw_work || device->frames.dropped,
					expiry == UINT64_MAX ? FOREVER : expiry - now);

	device->collector.last_round_ns = now;
	pthread_mutex_unlock(&device->lock);
	if (device_measures_passes(device))
		regions_report(device);

	uint64_t lease_timeout_ns = lease_tend(device);

	pause.timeout_ns = MIN(pause.timeout_ns, lease_timeout_ns);
	channel_flush();
	return pause;
}

static void finish(struct device *device)
{
	uint64_t deadline = now_ns() + LAST_WAIT_NS;

	pthread_mutex_lock(&device->lock);
	frames_finish(&device->frames, now_ns());
	for (uint64_t now = now_ns(); now < deadline; now = now_ns()) {
		struct target target = target_of(device, NULL);

		if (!target.timeline)
			break;
		pthread_mutex_unlock(&device->lock);
		wait_for(device, target, deadline - now);
		pthread_mutex_lock(&device->lock);
		collect(device);
		/* A program that exits may have other threads that go on submitting. */
		if (!frames_oldest(&device->frames) && device->last_submit_ns > now)
			break;
	}
	collect(device);
	pthread_mutex_unlock(&device->lock);
	regions_report(device);
	pthread_mutex_lock(&device->lock);
	device->frames.dropped += frames_give_up(&device->frames);
	report_dropped_frames(device);
	pthread_mutex_unlock(&device->lock);
	channel_flush();
}

static void *run(void *argument)
{
	struct device *device = argument;
	struct worker *worker = &device->collector.worker;

	while (!worker->should_stop) {
		struct pause pause = run_round(device);

		if (!pause.target.timeline || wait_for(device, pause.target, pause.timeout_ns) < 0)
			worker_sleep(worker, pause.timeout_ns);
	}
	device->collector.interest = INTEREST_NONE;
	if (device->collector.is_exiting)
		finish(device);
	return NULL;
}

void collector_follow_plan(struct device *device)
{
	struct worker *worker = &device->collector.worker;

	if (worker->is_running)
		worker_wake(worker);
	else if (device->frames.plan_flags & PLAN_FRAMES && !device->collector.is_exiting)
		worker_start(worker, "gpuc-collect", run, device);
}

void collector_notify(struct device *device)
{
	struct collector *collector = &device->collector;

	if (collector->interest == INTEREST_NONE)
		return;
	pthread_mutex_lock(&device->lock);

	bool should_wake = collector->interest == INTEREST_ANY_WORK ||
			   (collector->interest == INTEREST_CLOSED_FRAME &&
			    device->frames.last_end_ns >= collector->last_round_ns);

	if (should_wake)
		collector->interest = INTEREST_NONE;
	pthread_mutex_unlock(&device->lock);
	if (should_wake)
		worker_wake(&collector->worker);
}

/* The thread does the work, since this one may have been interrupted with the lock held. */
void collector_finish_at_exit(struct device *device)
{
	device->collector.is_exiting = true;
	worker_stop(&device->collector.worker, 2 * LAST_WAIT_NS);
}

void collector_finish(struct device *device)
{
	worker_stop(&device->collector.worker, FOREVER);
	finish(device);
}
