#version 450
// SPDX-License-Identifier: MIT

layout(local_size_x = 64) in;

void main()
{
}
