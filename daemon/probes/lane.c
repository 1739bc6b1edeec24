/* SPDX-License-Identifier: MIT */
/* A lane's thread, which starts when the lane is first wanted, and its mail in both directions. */
#include <pthread.h>
#include <semaphore.h>

#include "daemon/probes/harness.h"
#include "protocol/text.h"

struct lane {
	uint32_t feed_id;
	const struct lane_ops *ops;
	void *data;

	sem_t doorbell; /* a condition variable would cost each tick another system call */
	pthread_mutex_t lock;
	struct buffer channels; /* of struct channel *, by position; NULL for another lane's */
	struct buffer inbox;    /* messages from the daemon */
	size_t last_plan_size;  /* if a plan is the last of them */
	bool reads_usage, has_thread;
	atomic_bool ended;

	/* The thread's own. */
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
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.grid = { .ops = ops, .data = data },
	};
	sem_init(&lane->doorbell, 0, 0);
	return lane;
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
	sem_destroy(&lane->doorbell);
	free(lane);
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

/* Waits for mail or the due time. Returns false once the feed has ended. */
static bool await(struct lane *lane, uint64_t due_ns)
{
	struct timespec due = timespec_from_ns(due_ns);
	int r;

	do
		r = due_ns == NEVER ? sem_wait(&lane->doorbell)
				    : sem_clockwait(&lane->doorbell, CLOCK_MONOTONIC, &due);
	while (r < 0 && errno == EINTR);
	if (r < 0)
		return true;

	pthread_mutex_lock(&lane->lock);
	array_swap(&lane->inbox, &lane->mail);
	lane->last_plan_size = 0;

	bool ended = lane->ended;

	pthread_mutex_unlock(&lane->lock);
	return !ended;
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

static void *run_lane(void *pointer)
{
	struct lane *lane = pointer;
	uint64_t due = NEVER;

	while (await(lane, due)) {
		bool had_mail = buffer_size(&lane->mail) > 0;
		uint64_t last_due = due;

		/* A tick that has already passed is owed to the old plan. */
		if (had_mail && lane->ops->read && due <= now_ns())
			grid_step(&lane->grid, lane, now_ns());
		read_mail(lane);
		if (had_mail)
			lane_flush(lane);
		due = lane->ops->read ? grid_step(&lane->grid, lane, now_ns())
				      : lane->ops->step(lane->data, lane);
		if (had_mail || !may_wait(lane, last_due, due))
			lane_flush(lane);
	}
	follow_plan(lane, (struct plan){ 0 });
	lane_free(lane);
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

	if (!buffer_size(&lane->inbox))
		sem_post(&lane->doorbell);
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
	}
	pthread_mutex_unlock(&lane->lock);
}

void lane_end(struct lane *lane)
{
	pthread_mutex_lock(&lane->lock);

	bool has_thread = lane->has_thread;

	lane->ended = true;
	sem_post(&lane->doorbell);
	pthread_mutex_unlock(&lane->lock);
	if (!has_thread)
		lane_free(lane);
}
