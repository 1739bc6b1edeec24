/* SPDX-License-Identifier: MIT */
/* polkit as the core's authority. Any error, and an absent polkit, means no. */
#pragma once

#include "daemon/bus/connection.h"
#include "daemon/front.h"

struct authority *polkit_new(sd_bus *sd);
/* Open questions are answered with no. */
void polkit_free(struct authority *authority);
