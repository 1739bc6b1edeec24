/* SPDX-License-Identifier: MIT */
/* A thread of the layer's own. It takes none of the program's signals. Zero is not running. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define FOREVER UINT64_MAX

struct worker {
	pthread_t thread;
	sem_t wakes;
	atomic_bool is_running, should_stop;
};

int worker_start(struct worker *worker, const char *name, void *(*run)(void *), void *argument);
void worker_wake(struct worker *worker);

/* For the thread itself: returns once it is woken, or the time is up. */
void worker_sleep(struct worker *worker, uint64_t timeout_ns);

/* Sets should_stop, and gives the thread this long to return. */
void worker_stop(struct worker *worker, uint64_t timeout_ns);

/* For the child of a fork, which does not have the thread. */
void worker_forget(struct worker *worker);

/* For pthread's timed calls, which use the wall clock. */
struct timespec deadline_after(uint64_t timeout_ns);
