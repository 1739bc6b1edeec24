/* SPDX-License-Identifier: MIT */
/*
 * Per-region counters through VK_ARM_performance_counters_by_region. A sample of capture.h is one
 * render pass here: begin it just before the pass, and end it just after. Once it has finished,
 * decode it before collecting it.
 */
#pragma once

#include "counters/capture.h"

/* Why no sample should be taken of this pass, if there is a reason. */
enum gpuc_skip arm_check_pass(const struct capture_render_pass *pass);

/* Takes one layer's sizes and values. */
typedef void arm_grid_sink(void *data, const struct regions *regions);

/*
 * Works out the sample's totals, and hands its grids to `sink` unless that is NULL. One thread may
 * do so at a time. `first` is as for capture_plan(). Returns why there are no grids, if there is a
 * reason.
 */
enum gpuc_skip arm_decode(const struct capture_sample *sample, uint32_t first, arm_grid_sink *sink,
			  void *data);

/* Whether a decoded sample has totals. It can have them without a grid. */
bool arm_has_totals(const struct capture_sample *sample);
