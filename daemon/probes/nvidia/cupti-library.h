/* SPDX-License-Identifier: MIT */
/* CUPTI, loaded at run time so that the probe also starts on a machine without it. */
#pragma once

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "daemon/probes/nvidia/driver.h"

/* These work from a chip's name alone. */
#define CUPTI_HOST_FUNCTIONS(X)                                                                    \
	X(cuptiGetResultString)                                                                    \
	X(cuptiProfilerHostInitialize)                                                             \
	X(cuptiProfilerHostDeinitialize)                                                           \
	X(cuptiProfilerHostGetBaseMetrics)                                                         \
	X(cuptiProfilerHostGetMetricProperties)                                                    \
	X(cuptiProfilerHostConfigAddMetrics)                                                       \
	X(cuptiProfilerHostGetConfigImageSize)                                                     \
	X(cuptiProfilerHostGetConfigImage)                                                         \
	X(cuptiProfilerHostGetNumOfPasses)

#define CUPTI_TARGET_FUNCTIONS(X)                                                                  \
	X(cuptiProfilerInitialize)                                                                 \
	X(cuptiDeviceGetChipName)                                                                  \
	X(cuptiPmSamplingEnable)                                                                   \
	X(cuptiPmSamplingDisable)                                                                  \
	X(cuptiPmSamplingSetConfig)                                                                \
	X(cuptiPmSamplingStart)                                                                    \
	X(cuptiPmSamplingStop)                                                                     \
	X(cuptiPmSamplingGetCounterDataSize)                                                       \
	X(cuptiPmSamplingCounterDataImageInitialize)                                               \
	X(cuptiPmSamplingDecodeData)                                                               \
	X(cuptiPmSamplingGetCounterDataInfo)                                                       \
	X(cuptiPmSamplingCounterDataGetSampleInfo)                                                 \
	X(cuptiProfilerHostEvaluateToGpuValues)

#define CUDA_FUNCTIONS(X) X(cuInit) X(cuDeviceGetByPCIBusId)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declared name. */
#define CUPTI_MEMBER(name) __typeof__(name) *name;

extern struct cupti_library {
	CUPTI_HOST_FUNCTIONS(CUPTI_MEMBER)
	CUPTI_TARGET_FUNCTIONS(CUPTI_MEMBER)
	CUDA_FUNCTIONS(CUPTI_MEMBER)
} cupti;

/* Declares the one argument of a call. */
#define CUPTI_PARAMS(type, name, ...)                                                              \
	CUpti_##type##_Params name = { .structSize = CUpti_##type##_Params_STRUCT_SIZE,            \
				       __VA_ARGS__ }

/* Returns 0, -EBUSY, -ENOBUFS, -EOPNOTSUPP or -EIO, and logs any cause but the first. */
#define CUPTI_CALL(function, params) cupti_check(#function, cupti.function(params))
int cupti_check(const char *function, CUptiResult result);

struct chip {
	size_t index; /* CUDA's */
	const char *name;
};

bool cupti_load(void);

/* Starts the driver, which wakes every GPU. */
int cupti_find_chip(const struct pci_gpu *gpu, struct chip *ret);

/* Some metrics, compiled into what the hardware is programmed with. */
struct config {
	CUpti_Profiler_Host_Object *host;
	uint8_t *image;
	size_t image_size;
};

/*
 * With no metrics, it only makes `host`. Returns 0, -ENOENT for an unknown metric, -E2BIG if they
 * need several passes, or another negative errno. Release it in either case.
 */
int config_init(struct config *config, const char *chip, const char **metrics, size_t count);
void config_release(struct config *config);

/* What config_init() would return. It takes a few milliseconds. */
int config_try(const char *chip, const char **metrics, size_t count);
