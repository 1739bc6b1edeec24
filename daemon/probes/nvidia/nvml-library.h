/* SPDX-License-Identifier: MIT */
/* NVML, loaded at run time, and the parts of the probe that read it. */
#pragma once

#include "daemon/probes/nvidia/driver.h"
#include "daemon/probes/nvidia/nvml-abi.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declared name. */
#define NVML_MEMBER(name, ...) int (*name)(__VA_ARGS__);

extern struct nvml_library {
	NVML_FUNCTIONS(NVML_MEMBER)
} nvml;

/*
 * Returns 0, -EOPNOTSUPP (also if the driver is too old to have the function), -ENOENT, -ENOBUFS
 * or -EIO.
 */
#define NVML_CALL(function, ...)                                                                   \
	nvml_check(nvml.function ? nvml.function(__VA_ARGS__) : NVML_ERROR_FUNCTION_NOT_FOUND)
int nvml_check(int result);

bool nvml_load(void);

/* One lane's hold on a GPU. NVML counts them, and closes the device with the last. */
struct hold {
	struct pci_gpu gpu;
	struct nvml_device *device; /* NULL unless held */
};

/* Call before each read. Returns -EHOSTDOWN if the GPU is asleep. After any error, drop it. */
int hold_take(struct hold *hold);
void hold_drop(struct hold *hold);

/* Each adds its lanes, and the counters that the GPU has: all of them if it is not held. */
void sensors_announce(struct feed *feed, const struct hold *hold);
void gpm_announce(struct feed *feed, const struct hold *hold);
void usage_announce(struct feed *feed, const struct hold *hold);
