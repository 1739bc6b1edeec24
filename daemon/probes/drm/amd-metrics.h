/* SPDX-License-Identifier: MIT */
/* amdgpu's gpu_metrics table, as the kernel's kgd_pp_interface.h lays it out. No I/O. */
#pragma once

#include "daemon/probes/drm/sensors.h"

#define METRICS_VERSION(format, content) ((format) << 8 | (content))

/* The version does not fix the units: these follow the chip and its firmware. */
enum metrics_quirk {
	QUIRK_WHOLE_PERCENT = 1 << 0, /* in format 2, which otherwise counts hundredths */
	QUIRK_HUNDREDTHS = 1 << 1,    /* in format 3, which otherwise counts whole percent */
	QUIRK_RENOIR = 1 << 2,
};

struct metric {
	const char *name; /* the kernel's; NULL for a summary of several fields */
	const char *description;
	enum common quantity;
	struct format format; /* reads it from a table of any version */
	enum derivation derivation;
};

/*
 * The next metric that tables of this version number hold, from `*cursor`, which starts as 0. Of
 * several for one quantity, the best comes first.
 */
bool metrics_next(unsigned number, unsigned quirks, size_t *cursor, struct metric *ret);
