#version 450
// SPDX-License-Identifier: MIT
// A triangle from the top left corner, in the layer that its instance names.
#extension GL_ARB_shader_viewport_layer_array : require

layout(push_constant) uniform Triangle { float side; }; // The viewport's is 2.

void main()
{
	gl_Position = vec4(side * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) - 1, 0.5, 1);
	gl_Layer = gl_InstanceIndex;
}
