/* SPDX-License-Identifier: MIT */
/* The daemon's permission to program the GPU's one bank of counters, and giving it back. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct device;

struct lease {
	pthread_mutex_t lock; /* taken before the device's, and never by the program's threads */
	uint64_t granted;     /* the slice; 0 once it is recalled */
	uint64_t acquired;    /* the slice that the hardware was last taken under */
	uint64_t owed;        /* the slice that the daemon awaits a RELEASE for */
	bool may_hold_hardware;
	uint64_t changed_ns, retry_ns;
};

/* A slice of 0 recalls it. */
void lease_receive(struct device *device, uint64_t slice);

/* As a recall that needs no answer. */
void lease_disconnect(struct device *device);

/* Goes on taking or returning it. Returns how soon to call again, or FOREVER. */
uint64_t lease_tend(struct device *device);
