/* SPDX-License-Identifier: MIT */
/* `autounlock pthread_mutex_t *lock = hold(&mutex);` holds it to the end of the scope. */
#pragma once

#include <pthread.h>

#define autounlock __attribute__((cleanup(unlock_indirect), unused))

static inline pthread_mutex_t *hold(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
	return mutex;
}

static inline void unlock_indirect(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}
