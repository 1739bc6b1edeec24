/* SPDX-License-Identifier: MIT */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "daemon/probes/nvidia/driver.h"
#include "daemon/probes/sysfs.h"

void driver_list_gpus(struct buffer *gpus)
{
	autoglob glob_t found = sysfs_glob(probe_sysroot(), "sys/bus/pci/drivers/nvidia/*:*");

	for (size_t i = 0; i < found.gl_pathc; i++) {
		autofree char *status = format_text("%s/" RUNTIME_STATUS, found.gl_pathv[i]);
		struct pci_gpu *gpu = array_add(struct pci_gpu, gpus);

		snprintf(gpu->id, sizeof(gpu->id), "pci-%s", strrchr(found.gl_pathv[i], '/') + 1);
		gpu->power_status = open(status, O_RDONLY | O_CLOEXEC);
	}
}

bool pci_gpu_is_asleep(const struct pci_gpu *gpu)
{
	char status[16] = "";

	return pread(gpu->power_status, status, sizeof(status) - 1, 0) > 0 &&
	       runtime_status_is_asleep(status);
}

int driver_load(const char *library, const struct symbol *symbols, size_t count)
{
	void *handle = dlopen(library, RTLD_NOW);
	int missing = 0;

	if (!handle)
		return -ENOENT;
	for (size_t i = 0; i < count; i++) {
		void *address = dlsym(handle, symbols[i].name);

		memcpy(symbols[i].pointer, &address, sizeof(address));
		missing += !address;
	}
	return missing;
}
