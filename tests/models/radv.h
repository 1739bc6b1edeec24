/* SPDX-License-Identifier: MIT */
/* VK_KHR_performance_query as RADV implements it on gfx11. */
#pragma once

#include "tests/models/amd.h"

extern const struct hook radv_query_hooks[];

/* Returns 0, with a broken rule, for a set that is not valid. */
uint32_t radv_count_passes(const VkQueryPoolPerformanceCreateInfoKHR *info);
double radv_value(uint32_t counter, const struct counts *counts);
