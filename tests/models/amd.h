/* SPDX-License-Identifier: MIT */
/* The AMD hardware that the GPA and RADV drivers share. */
#pragma once

#include "tests/models/gpu.h"
#include "tests/models/model.h"

#define BLOCK(name) VK_GPA_PERF_BLOCK_##name##_AMD
#define ALL_STAGES 0x7f

/* chips.c */
struct chip {
	const char *name;
	uint32_t device_id, revision, engines, compute_units;
	const VkGpaPerfBlockPropertiesAMD *blocks;
	uint32_t block_count;
};

const struct chip *chip(void);
/* NULL if the chip has no such block. */
const VkGpaPerfBlockPropertiesAMD *chip_block(VkGpaPerfBlockAMD type);
/* Q_COUNT for an event that nothing in the model causes. */
enum quantity chip_event(VkGpaPerfBlockAMD block, uint32_t event);
/* How much of the chip's total one instance of a block sees. */
uint64_t chip_share(const VkGpaPerfCounterAMD *counter, enum quantity quantity, uint64_t total);
/* What the counter's register holds, which may have overflowed. */
uint64_t chip_read(const VkGpaPerfCounterAMD *counter, const struct counts *counts);
void chip_identify(VkPhysicalDeviceProperties *properties);
void chip_describe(VkBaseOutStructure *item, VkDriverId driver, const char *driver_name);

/* work.c */
extern const struct hook work_hooks[];

/* bank.c. All but bank_set_clock() are called with the GPU locked. */
struct bank_setup {
	bool tracing, counts_blits;
	VkGpaSqShaderStageFlagsAMD stages;
};

uint64_t bank_now(void);
void bank_add(const struct counts *work);
void bank_begin(struct batch *batch, struct bank_setup setup);
struct counts bank_end(struct batch *batch);
void bank_finish(struct batch *batch, const struct op *op);
VkResult bank_set_clock(struct device *device, VkGpaDeviceClockModeAMD mode);

/* gpa-limits.c */
struct selection {
	VkGpaPerfCounterAMD *items;
	uint32_t count;
};

/* Fills `ret` with the counters that the driver would program, which the caller frees. */
VkResult gpa_select(const VkGpaSampleBeginInfoAMD *info, struct selection *ret);

/* gpa-trace.c */
struct blob {
	void *data;
	size_t size;
};

/* An RGP file of the bank's history, from the start of the sample. */
struct blob gpa_trace(const struct selection *counters, uint32_t interval, uint64_t ring_size);
