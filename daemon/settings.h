/* SPDX-License-Identifier: MIT */
/* What an administrator can choose, and the INI file that holds it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SETTINGS_PATH SYSCONFDIR "/gpuc/gpucd.conf"

/* What one user can hold of the daemon. */
enum resource {
	RESOURCE_CONNECTIONS,
	RESOURCE_SESSIONS,
	RESOURCE_FEEDS,    /* Vulkan devices, or marked streams, of its programs */
	RESOURCE_COUNTERS, /* that it reads, once for each program and device followed */
	RESOURCE_QUEUED_BYTES,
	RESOURCE_COUNT,
};

struct settings {
	char group[64];            /* whose members may read everything */
	uint64_t sensor_period_ms; /* the shortest for everyone else */
	uint64_t limits[RESOURCE_COUNT];
	uint64_t client_queue_bytes;
};

extern const struct settings default_settings;

/* Reads a file over the defaults. On failure `error` names the file, the line and the cause. */
int settings_load(const char *path, struct settings *ret, char *error, size_t error_size);
