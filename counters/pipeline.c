/* SPDX-License-Identifier: MIT */
#include "counters/pipeline.h"

#define STATISTIC(name_, description_)                                                             \
	{                                                                                          \
		.name = "pipeline." name_, .description = (description_),                          \
		.unit = GPUC_UNIT_GENERIC, .scope = GPUC_SCOPE_FRAME, .combine = GPUC_COMBINE_SUM  \
	}

const struct counter_info pipeline_counters[PIPELINE_COUNTER_COUNT] = {
	STATISTIC("vertices", "Vertices read by input assembly"),
	STATISTIC("primitives", "Primitives read by input assembly"),
	STATISTIC("vertex_invocations", "Vertex shader invocations"),
	STATISTIC("geometry_invocations", "Geometry shader invocations"),
	STATISTIC("geometry_primitives", "Primitives made by geometry shaders"),
	STATISTIC("clipping_invocations", "Primitives that reached clipping"),
	STATISTIC("clipping_primitives", "Primitives that left clipping"),
	STATISTIC("fragment_invocations", "Fragment shader invocations"),
	STATISTIC("tessellation_patches", "Patches read by tessellation control shaders"),
	STATISTIC("tessellation_invocations", "Tessellation evaluation shader invocations"),
	STATISTIC("compute_invocations", "Compute shader invocations"),
};
