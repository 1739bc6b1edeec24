/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdio.h>

#include "cli/recordings/gallery.h"

void heatmap_print(const struct heatmap *heatmap);

/* Returns 0, or -1 once it has told the user why not. */
int heatmap_write_png(const struct heatmap *heatmap, FILE *stream);
