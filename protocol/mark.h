/* SPDX-License-Identifier: MIT */
/* How libgpuc hands a program's marks to the layer in the same process, so no frame comes twice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum mark {
	MARK_BEGIN_FRAME, /* from now on, only marks end frames */
	MARK_END_FRAME,   /* the counts replace the layer's own, unless `views` is 0 */
};

/* Exported by the layer. False if it has no VkDevice to apply the mark to. */
bool gpuc_layer_mark(enum mark mark, uint32_t views, uint32_t ui_views);
