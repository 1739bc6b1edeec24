#version 450
// SPDX-License-Identifier: MIT

layout(push_constant) uniform Load { uint iterations; };
layout(location = 0) out vec4 color;

void main()
{
	float shade = gl_FragCoord.x;

	for (uint i = 0; i < iterations; i++)
		shade = fract(shade * 1.618 + gl_FragCoord.y);
	color = vec4(shade, 0.25, 0.5, 0.5);
}
