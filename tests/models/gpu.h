/* SPDX-License-Identifier: MIT */
/* The one GPU that all processes under a model share: a mapped file, and locks on that file. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "counters/vulkan-ext.h"

#define CYCLES_PER_NS 2
#define HISTORY_LENGTH 2048

/* What the hardware can count, summed over the chip. */
enum quantity {
	Q_CYCLES,
	Q_BUSY,
	Q_GEOMETRY_BUSY,
	Q_PIXEL_BUSY,
	Q_COMPUTE_BUSY,
	Q_TEXTURE_BUSY,
	Q_L0_STALLED,
	Q_DEPTH_BUSY,
	Q_PRIMITIVES_IN,
	Q_PRIMITIVES_OUT,
	Q_Z_PASSED,
	Q_Z_FAILED,
	Q_WAVES,
	Q_THREADS,
	Q_VALU,
	Q_VALU_CYCLES,
	Q_SALU,
	Q_SMEM,
	Q_LDS,
	Q_LDS_CONFLICTS,
	Q_LOADS,
	Q_STORES,
	Q_L0_REQUESTS,
	Q_L0_MISSES,
	Q_L1_MISSES,
	Q_L2_REQUESTS,
	Q_L2_MISSES,
	Q_READ_32,
	Q_READ_64,
	Q_READ_96,
	Q_READ_128,
	Q_READ_256,
	Q_READ_128_PACKED,
	Q_READ_256_PACKED,
	Q_WRITES,
	Q_WRITE_32,
	Q_WRITE_64,
	Q_WRITE_128,
	Q_WRITE_256,
	Q_WRITE_128_PACKED,
	Q_WRITE_256_PACKED,
	Q_DRAM_UNITS,
	Q_COUNT,
};

struct counts {
	uint64_t of[Q_COUNT];
};

struct moment {
	uint64_t cycle;
	struct counts counts; /* Since the sample began. */
};

/* The counter bank: there is one, and whoever programs it last has it. */
struct bank {
	bool counting, tracing, counts_blits;
	VkGpaSqShaderStageFlagsAMD stages;
	uint64_t sampler;      /* The device that last programmed it. */
	uint64_t in_use_until; /* Unless that device sees its work finish first. */
	struct counts counts;
	uint32_t history_length;
	struct moment history[HISTORY_LENGTH];
};

struct gpu {
	_Atomic uint64_t lock;
	_Atomic uint32_t variants; /* Set for a while by `with-model --set`. */
	uint64_t devices;
	uint64_t cycle;
	VkGpaDeviceClockModeAMD clock_mode; /* Only meaningful while CLAIM_CLOCK is held. */
	int32_t clock_owner;
	uint64_t clock_changes, samples, traces, overlaps, serialized;
	_Atomic uint32_t sessions; /* Created, and not yet destroyed. */
	struct bank bank;
};

/* The kernel drops a claim with its file descriptor, and so with its process. */
enum claim {
	CLAIM_CLOCK,
	CLAIM_RUNNING, /* A sample has ended, but its submission has not been seen to finish. */
	CLAIM_SAMPLE,  /* A sample is open. */
};

extern struct gpu *gpu;

int gpu_map(void);
/* Returns a descriptor of its own for one holder of claims. */
int gpu_open(void);
bool gpu_claim(int fd, enum claim claim);
void gpu_unclaim(int fd, enum claim claim);
bool gpu_is_claimed(enum claim claim);
VkGpaDeviceClockModeAMD gpu_clock_mode(void);

void gpu_lock(void);
void gpu_unlock(void);
