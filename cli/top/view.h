/* SPDX-License-Identifier: MIT */
#pragma once

#include "cli/top/model.h"

/* Fits the model to the screen. Graphs shrink first, then go, and the numbers stay longest. */
void view_draw(struct model *model);
