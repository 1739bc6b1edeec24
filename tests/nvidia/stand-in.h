/* SPDX-License-Identifier: MIT */
/*
 * What the stand-ins for NVIDIA's libraries share. A GPU is numbered by its PCI bus, and a test
 * steers and watches it through files in $STAND_IN_DIR/gpuBUS. Its load is divided by that number.
 */
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "protocol/util.h"

#define EXPORT __attribute__((visibility("default")))
#define BUS_MAX 2

static inline int gpu_open(unsigned bus, const char *file, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/gpu%u/%s", getenv("STAND_IN_DIR"), bus, file);
	return open(path, flags | O_CLOEXEC, 0666);
}

static inline bool gpu_has(unsigned bus, const char *file)
{
	autoclose int fd = gpu_open(bus, file, O_RDONLY);

	return fd >= 0;
}

static inline void gpu_log(unsigned bus, const char *text)
{
	autoclose int fd = gpu_open(bus, "calls", O_WRONLY | O_CREAT | O_APPEND);

	dprintf(fd, "%s\n", text);
}

/* 0 if the address is no GPU's. */
static inline unsigned gpu_find(const char *address)
{
	unsigned bus = has_prefix(address, "0000:") ? strtoul(address + 5, NULL, 16) : 0;

	return bus <= BUS_MAX && gpu_has(bus, ".") ? bus : 0;
}
