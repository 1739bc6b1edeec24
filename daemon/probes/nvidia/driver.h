/* SPDX-License-Identifier: MIT */
/* What both probes know of NVIDIA's driver before they call it. */
#pragma once

#include "daemon/probes/probe.h"

struct pci_gpu {
	char id[32]; /* "pci-" and the address */
	int power_status;
};

static inline const char *pci_gpu_address(const struct pci_gpu *gpu)
{
	return gpu->id + strlen("pci-");
}

/* Asking does not wake it, and is cheap enough to do before every read. */
bool pci_gpu_is_asleep(const struct pci_gpu *gpu);

/*
 * Appends a struct pci_gpu for each GPU that the driver is bound to. The libraries would wake a
 * sleeping GPU to list it, and sysfs does not.
 */
void driver_list_gpus(struct buffer *gpus);

struct symbol {
	const char *name;
	void *pointer; /* to a function pointer */
};

/* Loads a library for good. Returns how many of the symbols it lacks, or -ENOENT. */
int driver_load(const char *library, const struct symbol *symbols, size_t count);
