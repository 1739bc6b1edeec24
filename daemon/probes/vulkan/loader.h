/* SPDX-License-Identifier: MIT */
#pragma once

/*
 * Sets the environment so that the Vulkan loader leaves out our own layer, and the drivers of GPUs
 * that `sysfs` shows asleep. Call it before any thread starts.
 */
void vulkan_prepare_loader(const char *sysfs);
