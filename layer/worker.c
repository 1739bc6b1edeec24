/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "layer/worker.h"
#include "protocol/util.h"

int worker_start(struct worker *worker, const char *name, void *(*run)(void *), void *argument)
{
	sigset_t all, previous;

	worker->should_stop = false;
	worker->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (worker->wake_fd < 0)
		return -errno;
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
		eventfd_write(worker->wake_fd, 1);
}

void worker_sleep(struct worker *worker, struct pollfd *also, uint64_t timeout_ns)
{
	struct pollfd fds[] = { { .fd = worker->wake_fd, .events = POLLIN },
				also ? *also : (struct pollfd){ .fd = -1 } };
	struct timespec timeout = timespec_from_ns(timeout_ns);
	eventfd_t count;

	ppoll(fds, ARRAY_LENGTH(fds), timeout_ns == FOREVER ? NULL : &timeout, NULL);
	if (fds[0].revents & POLLIN)
		eventfd_read(worker->wake_fd, &count);
	/* A program that closes every descriptor must not leave this thread spinning. */
	if (fds[0].revents & POLLNVAL)
		worker->should_stop = true;
	if (also)
		also->revents = fds[1].revents;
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
	if (atomic_exchange(&worker->is_running, false))
		close(worker->wake_fd);
}
