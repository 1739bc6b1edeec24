/* SPDX-License-Identifier: MIT */
/* The commands that begin and end render passes, with objects or without, brought to one form. */
#pragma once

#include "layer/command-buffer.h"

/* For a secondary command buffer that lies wholly inside a pass. */
void render_pass_continue(struct command_buffer *buffer,
			  const VkCommandBufferInheritanceInfo *inherited);
