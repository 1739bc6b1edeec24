/* SPDX-License-Identifier: MIT */
/* The lane that turns one GPU's samples into an unbroken stream of readings. */
#pragma once

#include "daemon/probes/nvidia/cupti-library.h"

/* `chip` is zero if the GPU has not been asked yet. */
struct lane *stream_add_lane(struct feed *feed, const struct pci_gpu *gpu, const struct chip *chip);
