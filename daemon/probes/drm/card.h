/* SPDX-License-Identifier: MIT */
/* The GPUs that sysfs shows. Finding them reads nothing that could wake one. */
#pragma once

#include "daemon/probes/probe.h"

#define REDISCOVER_NS NS_PER_S

enum family {
	FAMILY_OTHER,
	FAMILY_AMD,
	FAMILY_INTEL,
	FAMILY_NVIDIA,
	FAMILY_MALI,
	FAMILY_ADRENO,
	FAMILY_V3D,
};

struct card {
	char id[NAME_SIZE];
	char driver[32];
	enum family family;
	bool is_pci;
	char pci_address[32]; /* or "" */
	unsigned pci_vendor, pci_device;
	char compatible[64];            /* from a device tree */
	char node[16], render_node[16]; /* "card0" and "renderD128" or "" */
	char *path;                     /* the node's folder in sysfs */
	char *device;                   /* the GPU's */
	uint64_t stamp;                 /* changes when a driver binds again */
};

/* Calls `announce` with each GPU that has no feed yet. It takes the card, to card_free() it. */
int cards_discover(void (*announce)(struct card *card));
struct card *card_copy(const struct card *card);
void card_free(struct card *card);

/* What a person would call it. The caller frees the text. */
char *card_name(const struct card *card);
