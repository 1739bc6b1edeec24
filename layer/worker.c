/* SPDX-License-Identifier: MIT */
#include <signal.h>

#include "layer/worker.h"
#include "protocol/util.h"

int worker_start(struct worker *worker, const char *name, void *(*run)(void *), void *argument)
{
	sigset_t all, previous;

	worker->should_stop = false;
	sem_init(&worker->wakes, 0, 0);
	worker->is_running = true;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);

	int r = pthread_create(&worker->thread, NULL, run, argument);

	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (r == 0)
		pthread_setname_np(worker->thread, name);
	else
		worker_forget(worker);
	return -r;
}

void worker_wake(struct worker *worker)
{
	if (worker->is_running)
		sem_post(&worker->wakes);
}

void worker_sleep(struct worker *worker, uint64_t timeout_ns)
{
	struct timespec deadline = timespec_from_ns(now_ns() + timeout_ns);

	if (timeout_ns == FOREVER)
		sem_wait(&worker->wakes);
	else
		sem_clockwait(&worker->wakes, CLOCK_MONOTONIC, &deadline);
	while (sem_trywait(&worker->wakes) == 0)
		;
}

struct timespec deadline_after(uint64_t timeout_ns)
{
	return timespec_from_ns(clock_ns(CLOCK_REALTIME) + timeout_ns);
}

void worker_stop(struct worker *worker, uint64_t timeout_ns)
{
	struct timespec deadline = deadline_after(timeout_ns);

	worker->should_stop = true;
	if (!worker->is_running)
		return;
	worker_wake(worker);
	if ((timeout_ns == FOREVER ? pthread_join(worker->thread, NULL)
				   : pthread_timedjoin_np(worker->thread, NULL, &deadline)) == 0)
		worker_forget(worker);
}

void worker_forget(struct worker *worker)
{
	worker->is_running = false;
}
