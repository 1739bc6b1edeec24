/* SPDX-License-Identifier: MIT */
#pragma once

struct feed;

/* Merges what all sessions want of a feed, and tells it if that has changed. */
void plan_update(struct feed *feed);
