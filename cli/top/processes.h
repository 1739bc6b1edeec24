/* SPDX-License-Identifier: MIT */
/* The table of processes, which drops columns as it narrows. */
#pragma once

#include "cli/top/model.h"
#include "cli/top/screen.h"

void draw_processes(struct area area, const struct model *model);
const char *order_name(enum order order);
