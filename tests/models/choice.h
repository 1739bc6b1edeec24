/* SPDX-License-Identifier: MIT */
/* Which model runs, as `NAME:variant,variant`, and how tests/with-model tells the layer. */
#pragma once

#include <stdint.h>

#define MODEL_LAYER "VK_LAYER_GPUC_driver_model"
#define MODEL_VARIABLE "GPUC_MODEL"
#define MODEL_GPU_VARIABLE "GPUC_MODEL_GPU"   /* The file that holds the shared GPU. */
#define MODEL_LOGS_VARIABLE "GPUC_MODEL_LOGS" /* Colon-separated files that list broken rules. */

enum model {
	MODEL_NAVI21,
	MODEL_NAVI31,
	MODEL_NAVI48,
	MODEL_RADV,
	MODEL_MALI,
	MODEL_COUNT,
};

/* docs/testing.md describes each. */
enum variant {
	VARIANT_BUSY,
	VARIANT_HOT,
	VARIANT_LOST,
	VARIANT_NO_SPLIT,
	VARIANT_NO_VMID,
	VARIANT_OVERLAP,
	VARIANT_PCI,
	VARIANT_REFUSES,
	VARIANT_SHORT,
	VARIANT_ABSURD,
	VARIANT_MERGED,
	VARIANT_NO_MEMORY,
	VARIANT_ODD_ALIGNMENT,
	VARIANT_ONE_COUNTER,
	VARIANT_OTHER_IDS,
	VARIANT_ROTATED,
	VARIANT_WIDE_STRIDE,
	VARIANT_ZEROS,
	VARIANT_COUNT,
};

#define BIT(number) (UINT32_C(1) << (number))

struct choice {
	enum model model;
	uint32_t variants;
};

/* Both return -EINVAL after saying on stderr what is wrong. */
int choice_parse(const char *text, struct choice *ret);
int variants_parse(const char *list, enum model model, uint32_t *ret);
