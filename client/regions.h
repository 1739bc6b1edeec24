/* SPDX-License-Identifier: MIT */
#pragma once

#include "protocol/json.h"
#include "protocol/message.h"

struct gpuc_regions {
	struct regions wire;
};

void json_regions(struct json *json, const struct regions *regions);
