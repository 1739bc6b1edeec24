/* SPDX-License-Identifier: MIT */
/* A lane's thread, which starts when the lane is first wanted, and its mail in both directions. */
#include <pthread.h>
#include <sys/timerfd.h>

#include "daemon/probes/harness.h"
#include "protocol/text.h"

#define AT_ONCE 1
#define STANDBY_NS NS_PER_MS /* how late a carried lane's own thread steps in */

struct lane {
	uint32_t feed_id;
	const struct lane_ops *ops;
	void *data;

	struct lane *carried;
	atomic_uint holders; /* itself, and a lane that carries it */
	int alarm; /* a timerfd: unlike a timeout, another thread can put it off without a wake-up
		    */

	pthread_mutex_t lock;
	struct buffer channels; /* of struct channel *, by position; NULL for another lane's */
	struct buffer inbox;    /* messages from the daemon */
	size_t last_plan_size;  /* if a plan is the last of them */
	bool reads_usage, has_thread;
	atomic_bool ended;

	pthread_mutex_t stepping; /* guards the rest, and the source's data */
	uint64_t due_ns;
	struct buffer mail, entries, weights, output;
	uint64_t latency_ns;
	uint32_t next_position; /* of a resolved counter */
	struct grid grid;
};

struct lane *lane_new(uint32_t feed_id, const struct lane_ops *ops, void *data)
{
	struct lane *lane = must(malloc(sizeof(*lane)));

	*lane = (struct lane){
		.feed_id = feed_id,
		.ops = ops,
		.data = data,
		.holders = 1,
		.alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.stepping = PTHREAD_MUTEX_INITIALIZER,
		.due_ns = NEVER,
		.grid = { .ops = ops, .data = data },
	};
	if (lane->alarm < 0)
		probe_give_up("cannot make a timer", errno);
	return lane;
}

void lane_carry(struct lane *lane, struct lane *carried)
{
	lane->carried = carried;
	carried->holders++;
}

static void lane_free(struct lane *lane)
{
	if (lane->ops->destroy)
		lane->ops->destroy(lane->data);
	array_for_each(struct channel *, channel, &lane->channels)
		free(*channel);
	buffer_release(&lane->channels);
	buffer_release(&lane->inbox);
	buffer_release(&lane->mail);
	buffer_release(&lane->weights);
	buffer_release(&lane->entries);
	buffer_release(&lane->output);
	grid_release(&lane->grid);
	close(lane->alarm);
	free(lane);
}

static void lane_release(struct lane *lane)
{
	if (lane->carried && --lane->carried->holders == 0)
		lane_free(lane->carried);
	if (--lane->holders == 0)
		lane_free(lane);
}

void lane_add_channel(struct lane *lane, uint32_t position, const struct counter_info *counter,
		      const void *data)
{
	struct channel *channel = must(malloc(sizeof(*channel)));

	*channel = (struct channel){
		.data = data,
		.counter = position,
		.combine = counter->combine,
		.shortest_period_ns = counter->shortest_period_ns,
		.value = value_missing(GPUC_STATUS_NOT_SCHEDULED, counter->unit),
	};
	pthread_mutex_lock(&lane->lock);
	while (array_count(struct channel *, &lane->channels) < position)
		*array_add(struct channel *, &lane->channels) = NULL;
	*array_add(struct channel *, &lane->channels) = channel;
	lane->reads_usage |= counter->scope == GPUC_SCOPE_PROCESS;
	pthread_mutex_unlock(&lane->lock);
}

struct channel *lane_channel(const struct lane *lane, uint32_t counter)
{
	struct channel **channels = buffer_data(&lane->channels);

	return channels && counter < array_count(struct channel *, &lane->channels)
		       ? channels[counter]
		       : NULL;
}

void lane_send(struct lane *lane, struct message message)
{
	message.id = lane->feed_id;
	probe_write(&lane->output, &message);
}

void lane_flush(struct lane *lane)
{
	if (buffer_size(&lane->output))
		probe_flush(&lane->output, &lane->ended);
}

static int compare_entries(const void *first, const void *second)
{
	const struct plan_entry *a = first, *b = second;

	if (a->counter != b->counter)
		return a->counter < b->counter ? -1 : 1;
	if (a->period_ns != b->period_ns)
		return a->period_ns < b->period_ns ? -1 : 1;
	return (a->pass > b->pass) - (a->pass < b->pass);
}

static bool is_ours(const struct lane *lane, const struct plan_entry *entry)
{
	if (entry->period_ns == 0)
		return false;
	if (entry->counter == PLAN_USAGE)
		return lane->reads_usage;
	return lane_channel(lane, entry->counter) != NULL;
}

static void follow_plan(struct lane *lane, struct plan plan)
{
	array_clear(&lane->entries);
	for (uint32_t i = 0; i < plan.entry_count; i++) {
		if (is_ours(lane, &plan.entries[i]))
			*array_add(struct plan_entry, &lane->entries) = plan.entries[i];
	}
	array_sort(&lane->entries, sizeof(struct plan_entry), compare_entries);
	array_clear(&lane->weights);
	for (uint32_t i = 0; i < plan.pass_count; i++)
		*array_add(float, &lane->weights) = plan.weights[i];

	plan.entries = buffer_data(&lane->entries);
	plan.entry_count = array_count(struct plan_entry, &lane->entries);
	plan.weights = buffer_data(&lane->weights);
	lane->latency_ns = plan.latency_ns;
	if (lane->ops->read)
		grid_plan(&lane->grid, lane, &plan);
	else
		lane->ops->plan(lane->data, lane, &plan);
}

static void resolve(struct lane *lane, const char *name)
{
	struct counter_info counter = { .name = name };
	const void *data = NULL;
	char reason[TEXT_SIZE];
	int r = lane->ops->resolve(lane->data, name, &counter, &data);

	if (r < 0) {
		text_clean(reason, sizeof(reason),
			   counter.description ? counter.description : strerror(-r));
		lane_send(lane, (struct message){ MESSAGE_ERROR, .error = { -r, reason } });
		return;
	}
	lane_add_channel(lane, lane->next_position++, &counter, data);
	probe_write_counter(&lane->output, lane->feed_id, &counter);
}

static void read_mail(struct lane *lane)
{
	struct message message;

	while (message_read(&lane->mail, MESSAGE_SIZE_MAX, &message) > 0) {
		if (message.type == MESSAGE_PLAN)
			follow_plan(lane, message.plan);
		else if (message.type == MESSAGE_RESOLVE)
			resolve(lane, message.name);
		else
			lane->ops->lease(lane->data, lane, message.slice);
	}
}

/* With the lock held. */
static void set_alarm(struct lane *lane, uint64_t time_ns)
{
	struct itimerspec time = { 0 };

	if (lane->ended || buffer_size(&lane->inbox))
		time_ns = AT_ONCE;
	if (time_ns != NEVER)
		time.it_value = timespec_from_ns(MAX(time_ns, AT_ONCE));
	timerfd_settime(lane->alarm, TFD_TIMER_ABSTIME, &time, NULL);
}

static void wake_when_due(struct lane *lane, uint64_t delay_ns)
{
	pthread_mutex_lock(&lane->lock);
	set_alarm(lane, lane->due_ns == NEVER ? NEVER : lane->due_ns + delay_ns);
	pthread_mutex_unlock(&lane->lock);
}

/* Waits for mail or the due time. Returns false once the feed has ended. */
static bool await(struct lane *lane)
{
	uint64_t expirations;

	while (read(lane->alarm, &expirations, sizeof(expirations)) < 0 && errno == EINTR)
		continue;
	pthread_mutex_lock(&lane->lock);

	bool ended = lane->ended;

	pthread_mutex_unlock(&lane->lock);
	return !ended;
}

static bool fetch_mail(struct lane *lane)
{
	pthread_mutex_lock(&lane->lock);
	array_swap(&lane->inbox, &lane->mail);
	lane->last_plan_size = 0;
	pthread_mutex_unlock(&lane->lock);
	return buffer_size(&lane->mail) > 0;
}

/*
 * Batches end at multiples of the latency, so that all lanes send together and the daemon finds its
 * samples whole. Output waits only if the next step belongs to the same batch.
 */
static bool may_wait(const struct lane *lane, uint64_t due_ns, uint64_t next_ns)
{
	if (!lane->latency_ns || !due_ns)
		return false;

	uint64_t batch_end = tick_after(due_ns - 1, lane->latency_ns);

	return next_ns <= batch_end && now_ns() < batch_end;
}

static void step(struct lane *lane, bool had_mail)
{
	uint64_t last_due = lane->due_ns;

	lane->due_ns = lane->ops->read ? grid_step(&lane->grid, lane, now_ns())
				       : lane->ops->step(lane->data, lane);
	if (had_mail || !may_wait(lane, last_due, lane->due_ns))
		lane_flush(lane);
}

static void serve(struct lane *lane)
{
	pthread_mutex_lock(&lane->stepping);

	bool has_mail = fetch_mail(lane);

	if (has_mail) {
		/* A tick that has already passed is owed to the old plan. */
		if (lane->ops->read && lane->due_ns <= now_ns())
			grid_step(&lane->grid, lane, now_ns());
		read_mail(lane);
		lane_flush(lane);
	}
	/* Otherwise its carrier came first, and has set the alarm. */
	if (has_mail || lane->due_ns <= now_ns()) {
		step(lane, has_mail);
		wake_when_due(lane, 0);
	}
	pthread_mutex_unlock(&lane->stepping);
}

/* Does its tick, and expects to do the next. Returns when that is. */
static uint64_t carry(struct lane *lane)
{
	pthread_mutex_lock(&lane->stepping);
	if (lane->due_ns <= now_ns())
		step(lane, false);
	wake_when_due(lane, STANDBY_NS);

	uint64_t due_ns = lane->due_ns;

	pthread_mutex_unlock(&lane->stepping);
	return due_ns;
}

static void set_down(struct lane *lane)
{
	pthread_mutex_lock(&lane->stepping);
	wake_when_due(lane, 0);
	pthread_mutex_unlock(&lane->stepping);
}

static void *run_lane(void *pointer)
{
	struct lane *lane = pointer;

	while (await(lane)) {
		uint64_t carried_due_ns = lane->carried ? carry(lane->carried) : NEVER;

		serve(lane);
		if (lane->carried && carried_due_ns < lane->due_ns)
			set_down(lane->carried);
	}
	pthread_mutex_lock(&lane->stepping);
	follow_plan(lane, (struct plan){ 0 });
	lane->due_ns = NEVER;
	pthread_mutex_unlock(&lane->stepping);
	lane_release(lane);
	return NULL;
}

static bool concerns(const struct lane *lane, const struct message *message)
{
	if (message->type == MESSAGE_RESOLVE)
		return lane->ops->resolve;
	if (message->type == MESSAGE_LEASE)
		return lane->ops->lease;
	if (message->type != MESSAGE_PLAN)
		return false;
	for (uint32_t i = 0; i < message->plan.entry_count; i++) {
		if (is_ours(lane, &message->plan.entries[i]))
			return true;
	}
	return lane->has_thread;
}

/* A plan replaces one that is still waiting, so a slow or hung lane gathers no backlog. */
static void post(struct lane *lane, const struct message *message)
{
	bool is_plan = message->type == MESSAGE_PLAN;

	if (is_plan)
		lane->inbox.end -= lane->last_plan_size;

	size_t size = buffer_size(&lane->inbox);

	probe_write(&lane->inbox, message);
	lane->last_plan_size = is_plan ? buffer_size(&lane->inbox) - size : 0;
}

void lane_deliver(struct lane *lane, const struct message *message, uint32_t announced_count)
{
	pthread_mutex_lock(&lane->lock);
	if (concerns(lane, message)) {
		post(lane, message);
		if (!lane->has_thread) {
			lane->next_position = announced_count;
			probe_start_thread(run_lane, lane);
		}
		lane->has_thread = true;
		set_alarm(lane, AT_ONCE);
	}
	pthread_mutex_unlock(&lane->lock);
}

void lane_end(struct lane *lane)
{
	pthread_mutex_lock(&lane->lock);

	bool has_thread = lane->has_thread;

	lane->ended = true;
	set_alarm(lane, AT_ONCE);
	pthread_mutex_unlock(&lane->lock);
	if (!has_thread)
		lane_release(lane);
}
